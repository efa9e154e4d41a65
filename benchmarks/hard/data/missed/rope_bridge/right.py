def rope_bridge(n, missing):
    gaps = set(missing)
    memo = [None] * n

    def ways(at):
        if at >= n:
            return int(at == n)
        if at in gaps:
            return 0
        if memo[at] is None:
            memo[at] = (ways(at + 1) + ways(at + 2) + ways(at + 3)) % (10**9 + 7)
        return memo[at]

    return ways(0)
