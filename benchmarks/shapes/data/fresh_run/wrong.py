class Solution:
    def longestFreshRun(self, songs: List[int]) -> int:
        last = {}
        start = best = 0
        for i, song in enumerate(songs):
            if song in last:
                start = last[song] + 1
            last[song] = i
            best = max(best, i - start + 1)
        return best
