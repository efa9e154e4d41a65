class Attic:
    def __init__(self, n):
        self.holder = [-1] * n

    def pack(self, box, into):
        self.holder[box] = into

    def unpack(self, box):
        self.holder[box] = -1

    def depth(self, box):
        count = 0
        while self.holder[box] >= 0:
            box = self.holder[box]
            count += 1
        return count
