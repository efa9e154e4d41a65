class FerryLine:
    def __init__(self):
        self.slots = [0] * 8
        self.head = 0
        self.size = 0

    def arrive(self, plate):
        if self.size == len(self.slots):
            self.slots = self.slots[self.head:] + self.slots[:self.head] + [0] * self.size
            self.head = 0
        self.slots[(self.head + self.size) % len(self.slots)] = plate
        self.size += 1

    def board(self):
        plate = self.slots[self.head]
        self.head = (self.head + 1) % len(self.slots)
        self.size -= 1
        if len(self.slots) > 8 and self.size * 4 <= len(self.slots):
            kept = self.slots[self.head:self.head + self.size]
            self.slots = kept + [0] * (len(self.slots) // 2 - len(kept))
            self.head = 0
        return plate

    def look(self, index):
        return self.slots[(self.head + index) % len(self.slots)]
