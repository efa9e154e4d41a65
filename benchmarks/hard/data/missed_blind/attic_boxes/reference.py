class Attic:
    def __init__(self, n):
        self.holder = {}

    def pack(self, box, into):
        self.holder[box] = into

    def unpack(self, box):
        del self.holder[box]

    def depth(self, box):
        count = 0
        while box in self.holder:
            box = self.holder[box]
            count += 1
        return count
