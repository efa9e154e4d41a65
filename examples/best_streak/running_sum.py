def best_streak(gains: list[int]) -> int:
    best = current = gains[0]
    for gain in gains[1:]:
        current = current + gain if current > 0 else gain
        if current > best:
            best = current
    return best
