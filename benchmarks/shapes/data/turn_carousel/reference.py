class Solution:
    def turn(self, seats: List[int], k: int) -> None:
        seats[:] = [seats[(i + k) % len(seats)] for i in range(len(seats))]
