from functools import cache


def least_discord(alto, tenor):
    @cache
    def rest(i, j):
        options = []
        for x, y in ((i + 1, j), (i, j + 1), (i + 1, j + 1)):
            if x < len(alto) and y < len(tenor):
                options.append(rest(x, y))
        return abs(alto[i] - tenor[j]) + min(options, default=0)

    return rest(0, 0)
