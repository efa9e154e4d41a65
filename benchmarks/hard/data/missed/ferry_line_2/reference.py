class FerryLine:
    def __init__(self):
        self.cars = []

    def arrive(self, plate):
        self.cars.append(plate)

    def board(self):
        return self.cars.pop(0)

    def look(self, index):
        return self.cars[index]
