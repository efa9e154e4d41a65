def buildOrder(n, rules):
    after = [[] for _ in range(n)]
    waiting = [0] * n
    for a, b in rules:
        after[a].append(b)
        waiting[b] += 1
    order = [module for module in range(n) if waiting[module] == 0]
    for module in order:
        for later in after[module]:
            waiting[later] -= 1
            if waiting[later] == 0:
                order.append(later)
    return order if len(order) == n else []
