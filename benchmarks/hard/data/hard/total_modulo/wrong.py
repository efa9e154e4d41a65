MOD = 10**9 + 7


def total_score(scores):
    total = 0
    for score in scores:
        total += score
        if total > MOD:
            total -= MOD
    return total
