def cheapest_fares(fares, k):
    return sum(sorted(fares)[:k])
