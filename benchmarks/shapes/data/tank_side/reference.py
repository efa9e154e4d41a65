class Solution:
    def tankSide(self, volume: float) -> float:
        return volume ** (1 / 3)
