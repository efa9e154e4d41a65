def cheapest_toll_route(tolls):
    n = len(tolls)
    memo = [0] * n

    def best(i):
        if i >= n:
            return 0
        if memo[i]:
            return memo[i]
        memo[i] = tolls[i] + min(best(i + 1), best(i + 2), best(i + 3))
        return memo[i]

    return min(best(0), best(1), best(2))
