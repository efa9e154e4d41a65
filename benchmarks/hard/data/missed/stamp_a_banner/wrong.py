def stamp_a_banner(banner, stamps):
    MOD = 10**9 + 7
    if not set(banner) <= set("".join(stamps)):
        return 0
    n = len(banner)
    memo = [0] * n

    def ways(i):
        if i == n:
            return 1
        if memo[i]:
            return memo[i]
        total = 0
        for stamp in stamps:
            if banner.startswith(stamp, i):
                total += ways(i + len(stamp))
        memo[i] = total % MOD
        return memo[i]

    return ways(0)
