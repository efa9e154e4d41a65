def findPair(nums, target):
    position = {}
    for j, value in enumerate(nums):
        if target - value in position:
            return [position[target - value], j]
        position[value] = j
    return []
