import heapq


class HelpDesk:
    def __init__(self):
        self.heap = []
        self.deadlines = {}

    def open(self, ticketId, deadline):
        self.deadlines[ticketId] = deadline
        heapq.heappush(self.heap, (deadline, ticketId))

    def close(self, ticketId):
        del self.deadlines[ticketId]

    def urgent(self):
        while self.heap and self.deadlines.get(self.heap[0][1]) != self.heap[0][0]:
            heapq.heappop(self.heap)
        return self.heap[0][1] if self.heap else -1
