import heapq


class HelpDesk:
    def __init__(self):
        self.heap = []
        self.deadlines = {}
        self.closed = set()

    def open(self, ticketId, deadline):
        self.deadlines[ticketId] = deadline
        heapq.heappush(self.heap, (deadline, ticketId))

    def close(self, ticketId):
        self.closed.add((self.deadlines.pop(ticketId), ticketId))

    def urgent(self):
        while self.heap and self.heap[0] in self.closed:
            self.closed.remove(heapq.heappop(self.heap))
        return self.heap[0][1] if self.heap else -1
