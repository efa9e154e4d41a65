"""What a run may use."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from counterexample.errors import InvalidInput
from counterexample.v1 import orchestrator_pb2

DEFAULT_SECONDS = 10.0
_MOST_SECONDS = 3600


class OutOfTime(Exception):
    pass


class Budget:
    def __init__(self, terms: orchestrator_pb2.Budget) -> None:
        self.max_seconds = terms.max_seconds if terms.HasField("max_seconds") else DEFAULT_SECONDS
        self.max_runs = terms.max_runs if terms.HasField("max_runs") else 2**64
        if not 0 < self.max_seconds <= _MOST_SECONDS:
            raise InvalidInput(f"--max-seconds must be above 0 and at most {_MOST_SECONDS}, not {self.max_seconds:g}")
        if self.max_runs < 1:
            raise InvalidInput("--max-runs must be at least 1")
        self._started_at: float | None = None
        self._deadline = math.inf

    def start(self) -> None:
        self._started_at = time.monotonic()
        self._deadline = self._started_at + self.max_seconds

    @property
    def seconds_used(self) -> float:
        return 0.0 if self._started_at is None else time.monotonic() - self._started_at

    def check(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    @contextmanager
    def overtime(self, seconds: float = math.inf) -> Iterator[None]:
        """For finishing with a failure that was seen in time: at least this long, whatever is left."""
        usual, self._deadline = self._deadline, max(self._deadline, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._deadline = usual
