from collections import Counter


def count_bus_clashes(starts, period):
    return sum(c * (c - 1) // 2 for c in Counter(s % period for s in starts).values())
