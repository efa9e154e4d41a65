def longest_absence(tags):
    size = 20011
    table = [None] * size
    best = 0
    for day, tag in enumerate(tags):
        slot = tag % size
        node = table[slot]
        while node is not None and node[0] != tag:
            node = node[2]
        if node is None:
            table[slot] = [tag, day, table[slot]]
        else:
            best = max(best, day - node[1])
            node[1] = day
    return best
