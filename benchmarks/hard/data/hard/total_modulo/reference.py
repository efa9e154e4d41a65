def total_score(scores):
    return sum(scores) % (10**9 + 7)
