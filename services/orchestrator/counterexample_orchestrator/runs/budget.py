"""What a run may use."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from counterexample import money
from counterexample.errors import InvalidInput
from counterexample.v1 import orchestrator_pb2

DEFAULT_SECONDS = 10.0
_MOST_SECONDS = 3600
_DEFAULT_MODEL_CALLS = 20
_MOST_STRETCH = 6
_DEFAULT_WAITING_SECONDS, _MOST_WALL_SECONDS = 900, 86_400


class OutOfTime(Exception):
    pass


class Budget:
    def __init__(self, terms: orchestrator_pb2.Budget, slowness: int = 1) -> None:
        self.terms = terms
        # While this holds, the search goes on past its time, up to several times as long.
        self.runs_on: Callable[[], bool] = lambda: False
        self._slowness = slowness
        self.max_seconds = terms.max_seconds if terms.HasField("max_seconds") else DEFAULT_SECONDS * slowness
        self.max_runs = terms.max_runs if terms.HasField("max_runs") else 2**64
        if not 0 < self.max_seconds <= _MOST_SECONDS:
            raise InvalidInput(f"--max-seconds must be above 0 and at most {_MOST_SECONDS}, not {self.max_seconds:g}")
        if self.max_runs < 1:
            raise InvalidInput("--max-runs must be at least 1")
        self.max_model_calls = terms.max_model_calls if terms.HasField("max_model_calls") else _DEFAULT_MODEL_CALLS
        self.max_nano_usd = terms.max_nano_usd if terms.HasField("max_nano_usd") else money.DOLLAR
        usual_wall = self.max_seconds + _DEFAULT_WAITING_SECONDS
        self.max_wall_seconds = terms.max_wall_seconds if terms.HasField("max_wall_seconds") else usual_wall
        if not 0 < self.max_wall_seconds <= _MOST_WALL_SECONDS:
            raise InvalidInput(f"--max-wall-seconds must be above 0 and at most {_MOST_WALL_SECONDS}")
        if terms.HasField("max_attempts") and terms.max_attempts < 1:
            raise InvalidInput("--max-attempts must be at least 1")
        self._wall = time.monotonic() + self.max_wall_seconds
        self._paused_at: float | None = None
        self._started_at: float | None = None
        self._deadline = math.inf

    def start(self) -> None:
        self._started_at = time.monotonic()
        self._deadline = min(self._started_at + self.max_seconds, self._wall)

    @property
    def is_running(self) -> bool:
        return self._started_at is not None and not self._paused_at

    @property
    def is_past_wall(self) -> bool:
        return time.monotonic() > self._wall

    @property
    def seconds_used(self) -> float:
        return 0.0 if self._started_at is None else (self._paused_at or time.monotonic()) - self._started_at

    def check(self) -> None:
        if not self._paused_at and (now := time.monotonic()) > self._deadline:
            latest = min(self._deadline + (_MOST_STRETCH - 1) * self.max_seconds, self._wall)
            if now > latest or not self.runs_on():
                raise OutOfTime

    def stop(self) -> None:
        """The search is over. What follows has only the run's own limit."""
        self._paused_at = self._paused_at or time.monotonic()

    def afresh(self) -> "Budget":
        """For another search in the same run, on the same terms."""
        budget = copy(self)
        budget._started_at, budget._paused_at, budget._deadline = None, None, math.inf
        return budget

    @property
    def has_room_for_a_search(self) -> bool:
        return time.monotonic() + self.max_seconds < self._wall

    @contextmanager
    def overtime(self, seconds: float = math.inf) -> Iterator[None]:
        """For finishing with a failure that was seen in time: at least this long, whatever is left."""
        usual, self._deadline = self._deadline, max(self._deadline, time.monotonic() + seconds * self._slowness)
        try:
            yield
        finally:
            self._deadline = usual

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Waiting for a model, and testing its work, is no part of the search."""
        if self._paused_at or self._started_at is None:
            yield
            return
        self._paused_at = time.monotonic()
        try:
            yield
        finally:
            waited, self._paused_at = time.monotonic() - self._paused_at, None
            self._started_at += waited
            self._deadline = min(self._deadline + waited, self._wall)
