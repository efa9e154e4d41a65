from itertools import combinations


def cheapest_pair(prices, least):
    return min((a + b for a, b in combinations(prices, 2) if a + b >= least), default=-1)
