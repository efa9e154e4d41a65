from collections import deque


def total_drawdown(levels, k):
    peaks = deque()
    total = 0
    for i, level in enumerate(levels):
        while peaks and level >= levels[peaks[-1]]:
            peaks.pop()
        peaks.append(i)
        if peaks[0] <= i - k:
            peaks.popleft()
        total += levels[peaks[0]] - level
    return total
