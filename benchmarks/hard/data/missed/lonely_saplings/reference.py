def lonely_saplings(xs, ys):
    points = set(zip(xs, ys))
    return sum(
        all(p not in points for p in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)))
        for x, y in zip(xs, ys)
    )
