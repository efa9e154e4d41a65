from collections import Counter


def is_legal(nums, target):
    if type(nums) is not list or not 2 <= len(nums) <= 10**5:
        return False
    if not all(type(value) is int and abs(value) <= 10**9 for value in [*nums, target]):
        return False
    seen, pairs = Counter(), 0
    for value in nums:
        pairs += seen[target - value]
        seen[value] += 1
    return pairs == 1


def is_right(nums, target, answer):
    if not isinstance(answer, list | tuple) or len(answer) != 2 or any(type(index) is not int for index in answer):
        return False
    i, j = answer
    return 0 <= i < j < len(nums) and nums[i] + nums[j] == target
