def best_finish(points):
    NONE = -999999
    n = len(points)
    best = [NONE] * n
    best[0] = points[0]
    for i in range(n):
        if best[i] == NONE:
            continue
        for j in (i + 2, i + 3):
            if j < n and (best[j] == NONE or best[i] + points[j] > best[j]):
                best[j] = best[i] + points[j]
    return max((b for b in best[-2:] if b != NONE), default=NONE)
