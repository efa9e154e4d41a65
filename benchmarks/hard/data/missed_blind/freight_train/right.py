from collections import deque


class FreightTrain:
    def __init__(self, first):
        self.cars = deque([first])

    def attachFront(self, weight):
        self.cars.appendleft(weight)

    def attachBack(self, weight):
        self.cars.append(weight)

    def detachFront(self):
        return self.cars.popleft()

    def detachBack(self):
        return self.cars.pop()

    def weightAt(self, index):
        return self.cars[index]
