from collections import Counter
from math import comb


def equalPairs(socks):
    return sum(comb(count, 2) for count in Counter(socks).values())
