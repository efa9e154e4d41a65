class Solution:
    def longestFreshRun(self, songs: List[int]) -> int:
        window, heard, best = deque(), Counter(), 0
        for song in songs:
            window.append(song)
            heard[song] += 1
            while heard[song] > 1:
                heard[window.popleft()] -= 1
            best = max(best, len(window))
        return best
