def lonely_buoys(buoys):
    def key(x, y):
        return (x, y)

    taken = {key(x, y) for x, y in buoys}
    steps = ((1, 0), (-1, 0), (0, 1), (0, -1))
    return sum(all(key(x + a, y + b) not in taken for a, b in steps) for x, y in buoys)
