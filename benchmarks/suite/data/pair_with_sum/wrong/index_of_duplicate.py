def findPair(nums, target):
    ordered = sorted(nums)
    left, right = 0, len(ordered) - 1
    while left < right:
        total = ordered[left] + ordered[right]
        if total == target:
            return sorted([nums.index(ordered[left]), nums.index(ordered[right])])
        if total < target:
            left += 1
        else:
            right -= 1
    return []
