class Solution:
    def keepSingles(self, nums: List[int]) -> int:
        singles = [value for value, count in Counter(nums).items() if count == 1]
        nums[: len(singles)] = singles
        return len(singles)
