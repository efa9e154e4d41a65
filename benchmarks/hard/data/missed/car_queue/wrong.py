class FerryLine:
    def __init__(self):
        self.cars = []
        self.place = {}
        self.head = 0

    def join(self, car):
        if car not in self.place:
            self.place[car] = len(self.cars)
            self.cars.append(car)

    def board(self):
        if self.head == len(self.cars):
            return -1
        car = self.cars[self.head]
        del self.place[car]
        self.head += 1
        if self.head > 100 and self.head * 2 > len(self.cars):
            self.cars = self.cars[self.head :]
            self.head = 0
        return car

    def ahead(self, car):
        return self.place[car] - self.head if car in self.place else -1
