def lonely_buoys(buoys):
    return sum(all(abs(x - a) + abs(y - b) != 1 for a, b in buoys) for x, y in buoys)
