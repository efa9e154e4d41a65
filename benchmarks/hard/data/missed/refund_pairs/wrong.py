from collections import defaultdict


def refund_pairs(amounts):
    waiting = defaultdict(int)
    closed = set()
    total = 0
    for i, x in enumerate(amounts):
        if waiting[-x]:
            j = i - 1
            while amounts[j] != -x or j in closed:
                j -= 1
            closed.update((i, j))
            waiting[-x] -= 1
            total += i - j
        else:
            waiting[x] += 1
    return total
