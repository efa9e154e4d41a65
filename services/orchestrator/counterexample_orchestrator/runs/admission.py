"""How many runs work at once. The rest stay in the queue, where their clocks have not started."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from counterexample_orchestrator.runs import memory
from counterexample_orchestrator.runs.clock import Meter

# When no run has begun for this long, one more may, so that a few long runs cannot shut out all others.
_PATIENCE_SECONDS = 15
_WORTH_RELEASING = 64 << 20


class Admission:
    def __init__(self, most_working: int, now: Callable[[], float] = time.monotonic) -> None:
        """Raises InvalidInput for a bad setting."""
        self._most_working = most_working
        self._most_bytes = memory.limit()
        # What was resident when no run was in progress, and when memory was last given back.
        self._idle_bytes = self._tidy_bytes = memory.resident()
        self._now = now
        self._admitted: set[Meter] = set()
        self._admitted_at = now()
        self._lock = threading.RLock()

    @property
    def has_room(self) -> bool:
        """A run that waits for a model or a remote back end needs no core, and is not counted."""
        with self._lock:
            if self._admitted and self._is_half_full:
                return False
            working = sum(not meter.is_waiting for meter in self._admitted)
            return working < self._most_working or self._now() - self._admitted_at > _PATIENCE_SECONDS

    @contextmanager
    def turn(self) -> Iterator[Meter | None]:
        """Gives the run's meter, or None if there is no room."""
        with self._lock:
            if not self._admitted:
                self._idle_bytes = memory.resident()
            if meter := Meter() if self.has_room else None:
                self._admitted.add(meter)
                self._admitted_at = self._now()
        try:
            yield meter
        finally:
            if meter:
                if memory.resident() > self._tidy_bytes + _WORTH_RELEASING:
                    memory.release()
                    self._tidy_bytes = memory.resident()
                with self._lock:
                    self._admitted.remove(meter)

    @property
    def _is_half_full(self) -> bool:
        room = max(self._most_bytes - self._idle_bytes, self._most_bytes / 4)
        return memory.resident() > self._idle_bytes + room / 2
