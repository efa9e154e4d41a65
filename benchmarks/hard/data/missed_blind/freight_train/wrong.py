class FreightTrain:
    def __init__(self, first):
        self.slots = [first] + [0] * 7
        self.head = 0
        self.size = 1

    def _grow(self):
        if self.size == len(self.slots):
            self.slots = self.slots[self.head:] + self.slots[:self.head] + [0] * self.size
            self.head = 0

    def _shrink(self):
        room = len(self.slots)
        if room > 8 and self.size <= room // 4:
            kept = self.slots[self.head:self.head + self.size]
            self.slots = kept + [0] * (room // 2 - len(kept))
            self.head = 0

    def attachFront(self, weight):
        self._grow()
        self.head = (self.head - 1) % len(self.slots)
        self.slots[self.head] = weight
        self.size += 1

    def attachBack(self, weight):
        self._grow()
        self.slots[(self.head + self.size) % len(self.slots)] = weight
        self.size += 1

    def detachFront(self):
        weight = self.weightAt(0)
        self.head = (self.head + 1) % len(self.slots)
        self.size -= 1
        self._shrink()
        return weight

    def detachBack(self):
        weight = self.weightAt(self.size - 1)
        self.size -= 1
        self._shrink()
        return weight

    def weightAt(self, index):
        return self.slots[(self.head + index) % len(self.slots)]
