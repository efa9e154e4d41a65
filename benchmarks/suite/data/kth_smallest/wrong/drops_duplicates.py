def kth_smallest(nums: list[int], k: int) -> int:
    while True:
        pivot = sorted([nums[0], nums[len(nums) // 2], nums[-1]])[1]
        smaller = [value for value in nums if value < pivot]
        larger = [value for value in nums if value > pivot]
        if k <= len(smaller):
            nums = smaller
        elif k == len(smaller) + 1:
            return pivot
        else:
            k -= len(smaller) + 1
            nums = larger
