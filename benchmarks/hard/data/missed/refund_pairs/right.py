from collections import defaultdict


def refund_pairs(amounts):
    waiting = defaultdict(list)
    total = 0
    for i, x in enumerate(amounts):
        if waiting[-x]:
            total += i - waiting[-x].pop()
        else:
            waiting[x].append(i)
    return total
