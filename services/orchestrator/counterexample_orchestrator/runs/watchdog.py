"""Holds all of the orchestrator's own work to a run's clock, its cancel and the memory limit.

A check is a function that raises when the work must stop. A thread that waits for a program calls `checkpoint`, and
so runs the checks itself. For one that only computes, the watchdog's thread runs them and raises the exception in
it. No loop therefore needs a check of its own.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial, wraps
from typing import ParamSpec, TypeVar

from counterexample.errors import InvalidInput
from counterexample_orchestrator.runs import memory
from counterexample_orchestrator.runs.clock import Meter, Stopwatch, cpu_clock
from counterexample_orchestrator.runs.interrupting import interrupt

Check = Callable[[], None]
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_TICK_SECONDS = 0.05
# For a thread that was last found in code that may not be broken into.
_RETRY_SECONDS = 0.005
# A thread first gets this long to reach a checkpoint, where stopping loses no work. Memory cannot wait.
_GRACE_SECONDS = 0.25
# For the exception to be handled. If it was swallowed, it is raised again.
_REPEAT_SECONDS = 1.0
# For a stopped run's memory to be given back, before another is blamed for it.
_FREEING_SECONDS = 0.5
_READING_SECONDS = 10


class Overrun(Exception):
    """The whole run has to end. The message says which limit it has passed."""


class _Guard:
    """One thread's checks."""

    def __init__(self, meter: Meter, checks: Sequence[Check], most_unchecked: Callable[[], float]) -> None:
        self.meter = meter
        self.checks = tuple(checks)
        self.most_unchecked = most_unchecked
        self.thread = threading.get_ident()
        self.cpu = cpu_clock()
        self.checked_at = self.sampled_at = self.cpu()
        self.is_out_of_memory = False
        # Only an exception's class can be raised in another thread, so its message waits here.
        self.raised: Exception | None = None
        self.raise_at: float | None = None

    def check(self) -> None:
        if self.is_out_of_memory:
            raise memory.OutOfMemory
        for check in self.checks:
            check()
        if self.cpu() - self.checked_at > (most := self.most_unchecked()):
            raise Overrun(f"Counterexample's own work went on for {most:g} s without running any code, and was stopped")


_guards: dict[int, _Guard] = {}
_changed = threading.Condition()


def guarded(
    work: Callable[[], _Result], meter: Meter, checks: Sequence[Check], most_unchecked: Callable[[], float]
) -> _Result:
    """`most_unchecked` gives the CPU seconds that the thread may compute for between two checkpoints."""
    _start_watching()
    guard = _Guard(meter, checks, most_unchecked)
    with meter.counting():
        with _changed:
            _guards[guard.thread] = guard
            _changed.notify()
        try:
            return work()
        except Exception as error:
            if guard.raised and type(error) is type(guard.raised):
                error.args = error.args or guard.raised.args
            raise
        finally:
            with _changed:
                del _guards[guard.thread]


def checkpoint() -> None:
    if guard := _guards.get(threading.get_ident()):
        guard.checked_at = guard.cpu()
        guard.check()


@contextmanager
def enforcing(check: Check) -> Iterator[None]:
    """Adds a check to the calling thread's. It may be called from the watchdog's thread."""
    guard = _guards.get(threading.get_ident())
    if not guard:
        yield
        return
    usual, guard.checks = guard.checks, (*guard.checks, check)
    try:
        yield
    finally:
        with _changed:  # so that its exception is never raised outside the block
            guard.checks, guard.raise_at = usual, None


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """The block is left early once it has worked for this long, and what follows it goes on."""
    stopwatch = Stopwatch()

    class Expired(Exception):
        pass

    def check() -> None:
        if stopwatch.seconds > seconds:
            raise Expired

    try:
        with enforcing(check):
            yield
    except Expired:
        pass


def shared(work: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """`work` for a pool's threads to call, under the checks that the calling thread has now."""
    if not (guard := _guards.get(threading.get_ident())):
        return work
    terms = guard.meter, guard.checks, guard.most_unchecked
    return lambda *args, **keywords: guarded(partial(work, *args, **keywords), *terms)


def reading(read: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """For a function that reads a request, before there is a run. Passing a limit then refuses the request."""

    @wraps(read)
    def limited(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if threading.get_ident() in _guards:
            return read(*args, **keywords)
        try:
            return guarded(partial(read, *args, **keywords), Meter(), (), lambda: _READING_SECONDS)
        except Overrun:
            passed = f"{_READING_SECONDS} s of CPU time"
        except (memory.OutOfMemory, MemoryError):
            passed = f"{memory.limit() >> 20:,} MiB of memory"
        memory.release()
        raise InvalidInput(f"reading these files takes more than the limit of {passed}")

    return limited


@cache
def _start_watching() -> None:
    memory.return_large_blocks()
    threading.Thread(target=_watch, args=(memory.limit(),), name="watchdog", daemon=True).start()


def _watch(most_bytes: int) -> None:
    shares, freed_by = memory.Shares(), 0.0
    while True:
        with _changed:
            if not _guards:
                _changed.wait_for(lambda: _guards)
                shares = memory.Shares()
            shares.update(_cpu_since_last_tick())
            if any(guard.is_out_of_memory for guard in _guards.values()):
                freed_by = time.monotonic() + _FREEING_SECONDS
            culprit = shares.culprit(most_bytes) if time.monotonic() > freed_by else None
            for guard in _guards.values():
                guard.is_out_of_memory |= guard.meter is culprit
                _enforce(guard)
            is_overdue = any(guard.raise_at and guard.raise_at < time.monotonic() for guard in _guards.values())
        time.sleep(_RETRY_SECONDS if is_overdue else _TICK_SECONDS)


def _cpu_since_last_tick() -> dict[Meter, float]:
    used: dict[Meter, float] = {}
    for guard in _guards.values():
        before, guard.sampled_at = guard.sampled_at, guard.cpu()
        used[guard.meter] = used.get(guard.meter, 0) + guard.sampled_at - before
    return used


def _enforce(guard: _Guard) -> None:
    try:
        guard.check()
    except Exception as error:
        now = time.monotonic()
        guard.raise_at = guard.raise_at or now + (0 if guard.is_out_of_memory else _GRACE_SECONDS)
        if now >= guard.raise_at:
            guard.raised = error.with_traceback(None)
            if interrupt(guard.thread, type(error), guarded.__code__):
                guard.raise_at = now + _REPEAT_SECONDS
    else:
        guard.raise_at = None
