class FreightTrain:
    def __init__(self, first):
        self.cars = [first]

    def attachFront(self, weight):
        self.cars.insert(0, weight)

    def attachBack(self, weight):
        self.cars.append(weight)

    def detachFront(self):
        return self.cars.pop(0)

    def detachBack(self):
        return self.cars.pop()

    def weightAt(self, index):
        return self.cars[index]
