from itertools import accumulate


def best_streak(gains: list[int]) -> int:
    return max(max(accumulate(gains[start:])) for start in range(len(gains)))
