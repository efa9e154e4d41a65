def best_finish(points):
    n = len(points)
    best = list(points)
    for i in range(n - 3, -1, -1):
        best[i] += max(best[i + 2:i + 4])
    return best[0]
