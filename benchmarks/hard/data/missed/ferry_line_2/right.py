class FerryLine:
    def __init__(self):
        self.cars = []
        self.head = 0

    def arrive(self, plate):
        self.cars.append(plate)

    def board(self):
        self.head += 1
        return self.cars[self.head - 1]

    def look(self, index):
        return self.cars[self.head + index]
