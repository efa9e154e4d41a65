def stamp_a_banner(banner, stamps):
    n = len(banner)
    ways = [0] * n + [1]
    for i in range(n - 1, -1, -1):
        ways[i] = sum(ways[i + len(s)] for s in stamps if banner.startswith(s, i)) % (10**9 + 7)
    return ways[0]
