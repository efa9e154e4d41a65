from functools import cache


def stamp_a_banner(banner, stamps):
    @cache
    def ways(rest):
        if not rest:
            return 1
        return sum(ways(rest[len(s):]) for s in stamps if rest.startswith(s))

    return ways(banner) % (10**9 + 7)
