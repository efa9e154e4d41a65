def refund_pairs(amounts):
    closed = set()
    total = 0
    for i, x in enumerate(amounts):
        for j in range(i - 1, -1, -1):
            if j not in closed and amounts[j] == -x:
                closed.update((i, j))
                total += i - j
                break
    return total
