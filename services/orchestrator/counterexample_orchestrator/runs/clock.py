"""Time as a budget counts it: work that was done, and never time spent waiting for a core."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial

CpuClock = Callable[[], float]


def cpu_clock() -> CpuClock:
    """The calling thread's CPU time, for any thread to read. macOS offers only the whole process's."""
    if hasattr(time, "pthread_getcpuclockid"):
        return partial(time.clock_gettime, time.pthread_getcpuclockid(threading.get_ident()))
    return time.process_time


class Meter:
    """The seconds of work done for one run: by its own threads here, and by its programs in the sandbox."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._settled = 0.0
        self._threads: dict[int, tuple[CpuClock, float]] = {}
        self._waits = 0

    @property
    def seconds(self) -> float:
        with self._lock:
            return self._settled + sum(clock() - first for clock, first in self._threads.values())

    @property
    def is_waiting(self) -> bool:
        """Whether the run waits for another service, and so needs no core for now."""
        return self._waits > 0

    def add(self, seconds: float) -> None:
        with self._lock:
            self._settled += seconds

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Counts the calling thread's CPU time, and makes this the thread's meter."""
        clock, thread, token = cpu_clock(), threading.get_ident(), _current.set(self)
        with self._lock:
            self._threads[thread] = clock, clock()
        try:
            yield
        finally:
            with self._lock:
                self._settled += clock() - self._threads.pop(thread)[1]
            _current.reset(token)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """For a service that does not report its work, so that the whole wait has to count."""
        started = time.monotonic()
        with self._lock:
            self._waits += 1
        try:
            yield
        finally:
            with self._lock:
                self._waits -= 1
                self._settled += time.monotonic() - started


_current = ContextVar[Meter | None]("meter", default=None)


def current_meter() -> Meter:
    """Outside a run, one that nothing reads."""
    return _current.get() or Meter()


class Stopwatch:
    """Shows the time that has passed, or the work that the run has done meanwhile if that is less.

    On an idle machine some part of a run is always at work, so this is the wall clock. Outside a run it always is.
    """

    def __init__(self) -> None:
        self._meter = _current.get()
        # The readings at the start, moved on by each pause, and those at which the present pause began.
        # They are one value, so that the watchdog's thread never sees half of a change.
        self._marks: tuple[tuple[float, float], tuple[float, float] | None] = self._read(), None

    @property
    def seconds(self) -> float:
        (first_wall, first_work), paused_at = self._marks
        wall, work = paused_at or self._read()
        return min(wall - first_wall, work - first_work)

    @property
    def is_paused(self) -> bool:
        return self._marks[1] is not None

    def pause(self) -> None:
        self._marks = self._marks[0], self._marks[1] or self._read()

    def resume(self) -> None:
        (first_wall, first_work), paused_at = self._marks
        if paused_at:
            wall, work = self._read()
            self._marks = (first_wall + wall - paused_at[0], first_work + work - paused_at[1]), None

    def _read(self) -> tuple[float, float]:
        now = time.monotonic()
        return now, self._meter.seconds if self._meter else now
