def best_average(temps: list[int], k: int) -> float:
    best = window = sum(temps[:k])
    for i in range(k, len(temps)):
        window += temps[i] - temps[i - k]
        best = max(best, window)
    return best / k
