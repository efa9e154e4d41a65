import heapq


def total_drawdown(levels, k):
    heap = []
    total = 0
    for i, level in enumerate(levels):
        heapq.heappush(heap, (-level, i))
        while heap[0][1] <= i - k:
            heapq.heappop(heap)
        total += -heap[0][0] - level
    return total
