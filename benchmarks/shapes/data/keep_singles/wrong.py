class Solution:
    def keepSingles(self, nums: List[int]) -> int:
        k = 0
        for i, value in enumerate(nums):
            if value != nums[i - 1] and (i + 1 == len(nums) or value != nums[i + 1]):
                nums[k] = value
                k += 1
        return k
