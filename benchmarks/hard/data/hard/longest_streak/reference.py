def longest_streak(nums):
    ending_at = {}
    for value in sorted(nums):
        ending_at[value] = ending_at.get(value - 1, 0) + 1
    return max(ending_at.values(), default=0)
