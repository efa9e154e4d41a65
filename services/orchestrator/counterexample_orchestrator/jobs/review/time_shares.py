"""How a review's time is shared among its functions."""


class TimeShares:
    def __init__(self, seconds: float) -> None:
        self.left = seconds
        # This is what is left for the function whose turn it is.
        self.share = 0.0

    def begin_turn(self, waiting: int) -> None:
        """`waiting` functions come after this one, and get what it does not use."""
        self.share = self.left / (1 + waiting)

    def spend(self, seconds: float, allowed: float) -> None:
        """A search that overruns takes nothing from the other functions, nor all from its function's next search."""
        spent = min(seconds, allowed)
        self.left, self.share = max(0, self.left - spent), max(self.share - spent, allowed / 4)
