from itertools import accumulate, groupby
from math import comb


def stretches(changes):
    return sum(comb(len(list(run)), 2) for _, run in groupby(sorted(accumulate(changes, initial=0))))
