def stretches(changes):
    seen, total, count = {"0": 1}, 0, 0
    for change in changes:
        total += change
        count += seen.get(str(total), 0)
        seen[str(total)] = seen.get(str(total), 0) + 1
    return count
