def closePairs(heights: list[int], gap: int) -> int:
    ordered, pairs, low = sorted(heights), 0, 0
    for high, height in enumerate(ordered):
        while height - ordered[low] > gap:
            low += 1
        pairs += high - low
    return pairs
