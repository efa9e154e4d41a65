def best_average(temps: list[int], k: int) -> float:
    prefix = [0]
    for value in temps:
        prefix.append(prefix[-1] + value)
    best = prefix[k]
    for start in range(1, len(temps) - k):
        best = max(best, prefix[start + k] - prefix[start])
    return best / k
