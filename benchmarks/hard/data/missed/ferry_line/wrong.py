class FerryLine:
    def __init__(self):
        self.buf = [0] * 128
        self.head = 0
        self.size = 0

    def arrive(self, plate):
        if self.size == len(self.buf):
            self.buf = self.buf + [0] * self.size
        self.buf[(self.head + self.size) % len(self.buf)] = plate
        self.size += 1

    def board(self):
        plate = self.buf[self.head]
        self.head = (self.head + 1) % len(self.buf)
        self.size -= 1
        return plate

    def peek(self, place):
        return self.buf[(self.head + place) % len(self.buf)]
