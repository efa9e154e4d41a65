def total_drawdown(levels, k):
    peak = 0
    total = 0
    for i, level in enumerate(levels):
        if level >= levels[peak]:
            peak = i
        elif peak <= i - k:
            peak = max(range(i, i - k, -1), key=levels.__getitem__)
        total += levels[peak] - level
    return total
