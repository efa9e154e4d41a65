from functools import cache


def best_haul(houses):
    @cache
    def best(at):
        if at >= len(houses):
            return 0
        return max(best(at + 1), houses[at] + best(at + 2))

    return best(0)
