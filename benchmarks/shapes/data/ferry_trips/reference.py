class Solution:
    def countTrips(self, queues: List[int], capacity: int) -> int:
        return sum(-(-people // capacity) for people in queues)
