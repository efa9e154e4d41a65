def stretches(changes):
    seen, total, count = {0: 1}, 0, 0
    for change in changes:
        total += change
        count += seen.get(total, 0)
        seen[total] = seen.get(total, 0) + 1
    return count
