def kth_smallest(nums: list[int], k: int) -> int:
    while True:
        pivot = nums[0]
        smaller = [value for value in nums if value < pivot]
        larger = [value for value in nums if value > pivot]
        if k <= len(smaller):
            nums = smaller
        elif k <= len(nums) - len(larger):
            return pivot
        else:
            k -= len(nums) - len(larger)
            nums = larger
