import heapq


class SilentAuction:
    def __init__(self, n):
        self.bids = {}
        self.heap = []

    def bid(self, bidder, amount):
        self.bids[bidder] = amount
        heapq.heappush(self.heap, (-amount, bidder))

    def withdraw(self, bidder):
        del self.bids[bidder]
        if len(self.heap) > 2 * len(self.bids) + 50:
            self.heap = [(-amount, b) for b, amount in self.bids.items()]

    def leader(self):
        while self.bids.get(self.heap[0][1]) != -self.heap[0][0]:
            heapq.heappop(self.heap)
        return self.heap[0][1]
