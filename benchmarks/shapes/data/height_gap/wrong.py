class Solution:
    def findPosts(self, heights: List[int], gap: int) -> List[int]:
        where = {height: i for i, height in enumerate(heights)}
        for i, height in enumerate(heights):
            if height + gap in where:
                return [i, where[height + gap]]
        return []
