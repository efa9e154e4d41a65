import heapq


def kth_smallest(nums: list[int], k: int) -> int:
    heap = list(nums)
    heapq.heapify(heap)
    for _ in range(k - 1):
        heapq.heappop(heap)
    return heap[0]
