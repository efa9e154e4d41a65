def best_haul(houses):
    best = [0] * (len(houses) + 2)
    for at in reversed(range(len(houses))):
        best[at] = max(best[at + 1], houses[at] + best[at + 2])
    return best[0]
