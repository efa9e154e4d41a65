def rope_bridge(n, missing):
    ways = [1] + [0] * n
    for i in range(1, n + 1):
        if i == n or i not in missing:
            ways[i] = sum(ways[max(0, i - 3) : i])
    return ways[n] % (10**9 + 7)
