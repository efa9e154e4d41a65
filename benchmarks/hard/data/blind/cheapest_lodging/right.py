def cheapest_lodging(fees):
    INF = float("inf")
    n = len(fees)
    cost = [INF] * (n + 1)
    cost[0] = 0
    for i in range(1, n + 1):
        if fees[i - 1] > 0:
            cost[i] = min(INF, min(cost[max(0, i - 3):i]) + fees[i - 1])
    best = min(cost[-3:])
    return best if best < INF else -1
