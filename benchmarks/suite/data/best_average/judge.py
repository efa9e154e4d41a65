import math
from itertools import accumulate


def is_legal(temps, k):
    return (
        type(temps) is list
        and type(k) is int
        and 1 <= k <= len(temps) <= 2 * 10**5
        and all(type(value) is int and abs(value) <= 10**4 for value in temps)
    )


def is_right(temps, k, answer):
    sums = [0, *accumulate(temps)]
    best = max(sums[end] - sums[end - k] for end in range(k, len(sums))) / k
    return type(answer) in (int, float) and math.isclose(answer, best, rel_tol=1e-6, abs_tol=1e-6)
