class Solution:
    def findPosts(self, heights: List[int], gap: int) -> List[int]:
        for i, j in permutations(range(len(heights)), 2):
            if heights[j] - heights[i] == gap:
                return [i, j]
        return []
