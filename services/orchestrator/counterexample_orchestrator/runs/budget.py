"""What a run may use."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy

from counterexample import money
from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample.v1 import orchestrator_pb2
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.runs.watchdog import Overrun

DEFAULT_SECONDS = 10.0
_MOST_SECONDS = 3600
_DEFAULT_MODEL_CALLS = 20
_MOST_STRETCH = 6
# Slow calls and the strength of a pass share this long after the search's time is up.
_GRACE_SECONDS = 3.4
_DEFAULT_WAITING_SECONDS, _MOST_WALL_SECONDS = 900, 86_400
# Past the wall limit, a job has this long to confirm a failure that it has seen and to report.
_WINDING_UP_SECONDS = 60
# The CPU time that the orchestrator may spend between two calls of any program: beyond a search's, and past the wall.
_UNCHECKED_SECONDS, _UNCHECKED_PAST_THE_WALL = 5, 3


class OutOfTime(Exception):
    pass


class Budget:
    """`max_seconds` counts work, as a Stopwatch does. `max_wall_seconds` counts the wall clock."""

    def __init__(self, terms: orchestrator_pb2.Budget, slowness: int = 1) -> None:
        self.terms = terms
        self._is_extended: Callable[[], bool] = lambda: False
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
        self._stopwatch: Stopwatch | None = None
        self._overtime_until = -math.inf
        self._due_at = self.max_seconds

    def extend_while(self, condition: Callable[[], bool]) -> None:
        """While it holds, the search goes on past its time, up to several times as long."""
        self._is_extended = condition

    def start(self) -> None:
        self._stopwatch = Stopwatch()

    @property
    def is_running(self) -> bool:
        return self._stopwatch is not None and not self._stopwatch.is_paused

    @property
    def is_past_wall(self) -> bool:
        return time.monotonic() > self._wall

    @property
    def seconds_used(self) -> float:
        return self._stopwatch.seconds if self._stopwatch else 0.0

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.max_seconds - self.seconds_used)

    @property
    def seconds_left_with_grace(self) -> float:
        return max(0.0, self._due_at + _GRACE_SECONDS * self._slowness - self.seconds_used)

    def check(self) -> None:
        """Raises OutOfTime if the search is to end."""
        if not self.is_running:
            return
        used, is_extended = self.seconds_used, self._is_extended()
        if is_extended:
            self._due_at = min(max(used, self.max_seconds), _MOST_STRETCH * self.max_seconds)
        if used >= self._overtime_until and (self.is_past_wall or used > self._due_at):
            raise OutOfTime

    def check_wall(self) -> None:
        """The backstop for a job that does not end by itself."""
        if time.monotonic() > self._wall + _WINDING_UP_SECONDS * self._slowness:
            raise Overrun(f"the run's {self.max_wall_seconds:g} s are up; {Remedy.MORE_WALL_SECONDS}")

    def most_unchecked_seconds(self) -> float:
        if self.is_past_wall:
            return _UNCHECKED_PAST_THE_WALL
        return max(self.max_seconds, DEFAULT_SECONDS) + _UNCHECKED_SECONDS

    def stop(self) -> None:
        """The search is over. What follows has only the run's own limit."""
        if self._stopwatch:
            self._stopwatch.pause()

    def afresh(self) -> "Budget":
        """For another search in the same run, on the same terms."""
        budget = copy(self)
        budget._stopwatch, budget._overtime_until, budget._due_at = None, -math.inf, self.max_seconds
        return budget

    @property
    def has_room_for_a_search(self) -> bool:
        return time.monotonic() + self.max_seconds < self._wall

    @contextmanager
    def overtime(self, seconds: float = math.inf) -> Iterator[None]:
        """For finishing with a failure that was seen in time: at least this long, whatever is left.

        The innermost holds, so shrinking has its limit within a confirmation that has none.
        """
        usual, self._overtime_until = self._overtime_until, self.seconds_used + seconds * self._slowness
        try:
            yield
        finally:
            self._overtime_until = usual

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Waiting for a model, and testing its work, is no part of the search."""
        stopwatch = self._stopwatch
        if not stopwatch or stopwatch.is_paused:
            yield
            return
        stopwatch.pause()
        try:
            yield
        finally:
            stopwatch.resume()
