class HelpDesk:
    def __init__(self):
        self.deadlines = {}

    def open(self, ticketId, deadline):
        self.deadlines[ticketId] = deadline

    def close(self, ticketId):
        del self.deadlines[ticketId]

    def urgent(self):
        return min(self.deadlines, key=lambda t: (self.deadlines[t], t), default=-1)
