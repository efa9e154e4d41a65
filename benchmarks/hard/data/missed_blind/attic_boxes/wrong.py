class Attic:
    def __init__(self, n):
        self.holder = [-1] * n
        self.contents = [set() for _ in range(n)]
        self.known = {}

    def pack(self, box, into):
        self.holder[box] = into
        self.contents[into].add(box)
        self.known.clear()

    def unpack(self, box):
        self.contents[self.holder[box]].remove(box)
        self.holder[box] = -1
        self.known.pop(box, None)
        for inner in self.contents[box]:
            self.known.pop(inner, None)

    def depth(self, box):
        if box not in self.known:
            outer = self.holder[box]
            self.known[box] = 0 if outer < 0 else self.depth(outer) + 1
        return self.known[box]
