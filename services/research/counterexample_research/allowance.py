"""One request's credits and time, shared between its topics."""

import threading
import time
from typing import NamedTuple

_CREDITS_FOR_A_TOPIC = 2  # a search and an extract


class LookupFailed(Exception):
    """Its message is the topic's `problem`."""


class Spent(NamedTuple):
    used: int
    unknown: int


class Allowance:
    """A credit is unknown from before its call is sent until it is settled, so the totals are right at any moment."""

    def __init__(self, credits: int, topics: int, seconds: float) -> None:
        self._credits = credits
        self._used = self._unknown = 0
        self._claims = [_CREDITS_FOR_A_TOPIC] * topics  # what each topic may still ask for
        self._unfinished = set(range(topics))
        self._deadline = time.monotonic() + seconds
        self._changed = threading.Condition()

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - time.monotonic())

    @property
    def spent(self) -> Spent:
        with self._changed:
            return Spent(self._used, self._unknown)

    def take(self, topic: int) -> None:
        """Takes one credit. If an earlier topic might need it, waits to see whether it does."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._has_spare(topic) or min(self._unfinished) == topic or not self.seconds_left,
                self.seconds_left,
            )
            if not self.seconds_left:
                raise LookupFailed("the time for research ran out; try again")
            if not self._has_spare(topic):
                raise LookupFailed("the allowance of Tavily credits ran out; allow more to look this up")
            self._claims[topic] -= 1
            self._unknown += 1

    def settle(self, cost: int) -> None:
        """For a call that was answered."""
        with self._changed:
            self._unknown -= 1
            self._used += min(cost, self._free)
            self._changed.notify_all()

    def give_back(self, topic: int) -> None:
        """For a call that was refused. The topic keeps its claim, since it may try again."""
        with self._changed:
            self._unknown -= 1
            self._claims[topic] += 1
            self._changed.notify_all()

    def finish(self, topic: int) -> None:
        with self._changed:
            self._claims[topic] = 0
            self._unfinished.discard(topic)
            self._changed.notify_all()

    def pause(self, seconds: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self.seconds_left, seconds)

    def await_topics(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._unfinished or not self.seconds_left, self.seconds_left)

    def close(self) -> None:
        """Nothing can be taken afterwards."""
        with self._changed:
            self._deadline = time.monotonic()
            self._changed.notify_all()

    @property
    def _free(self) -> int:
        return self._credits - self._used - self._unknown

    def _has_spare(self, topic: int) -> bool:
        return self._free > sum(self._claims[:topic])
