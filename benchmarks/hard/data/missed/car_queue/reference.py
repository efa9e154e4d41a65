class FerryLine:
    def __init__(self):
        self.cars = []

    def join(self, car):
        if car not in self.cars:
            self.cars.append(car)

    def board(self):
        return self.cars.pop(0) if self.cars else -1

    def ahead(self, car):
        return self.cars.index(car) if car in self.cars else -1
