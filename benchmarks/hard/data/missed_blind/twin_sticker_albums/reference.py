from collections import Counter


def matching_days(mia, leo):
    return sum(Counter(mia[:k]) == Counter(leo[:k]) for k in range(1, len(mia) + 1))
