from bisect import bisect_left


def slowestPace(piles, hours):
    paces = range(1, max(piles) + 1)
    return paces[bisect_left(paces, True, key=lambda pace: sum(-(-pile // pace) for pile in piles) <= hours)]
