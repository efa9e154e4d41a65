def best_haul(houses):
    skipped = taken = 0
    for gift in houses:
        skipped, taken = max(skipped, taken), skipped + gift
    return max(skipped, taken)
