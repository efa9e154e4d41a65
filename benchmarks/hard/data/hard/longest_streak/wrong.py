def longest_streak(nums):
    present, best = set(nums), 0
    for value in nums:
        if value - 1 not in present:
            end = value
            while end in present:
                end += 1
            best = max(best, end - value)
    return best
