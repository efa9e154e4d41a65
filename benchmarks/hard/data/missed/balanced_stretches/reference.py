from collections import Counter
from itertools import accumulate


def balanced_stretches(changes):
    counts = Counter(accumulate(changes, initial=0))
    return sum(c * (c - 1) // 2 for c in counts.values()) % (10**9 + 7)
