def lonely_saplings(xs, ys):
    W = 100003
    keys = [x * W + y for x, y in zip(xs, ys)]
    taken = set(keys)
    lonely = 0
    for key in keys:
        if not any(key + d in taken for d in (1, -1, W, -W)):
            lonely += 1
    return lonely
