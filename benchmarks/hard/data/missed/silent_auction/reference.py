class SilentAuction:
    def __init__(self, n):
        self.bids = {}

    def bid(self, bidder, amount):
        self.bids[bidder] = amount

    def withdraw(self, bidder):
        del self.bids[bidder]

    def leader(self):
        return min(self.bids, key=lambda b: (-self.bids[b], b))
