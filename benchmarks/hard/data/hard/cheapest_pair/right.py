NONE = float("inf")


def cheapest_pair(prices, least):
    prices = sorted(prices)
    best, low, high = NONE, 0, len(prices) - 1
    while low < high:
        total = prices[low] + prices[high]
        if total >= least:
            best = min(best, total)
            high -= 1
        else:
            low += 1
    return -1 if best == NONE else best
