def shortest_splice(first, second):
    best = max(k for k in range(len(second) + 1) if first.endswith(second[:k]))
    return len(first) + len(second) - best
