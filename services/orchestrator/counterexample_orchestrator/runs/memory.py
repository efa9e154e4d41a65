"""The orchestrator's own memory, and which run answers for it."""

import ctypes
import gc
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from counterexample import settings
from counterexample_orchestrator.runs.clock import Meter

if TYPE_CHECKING:
    import psutil

_DEFAULT_MIB = 900
_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES = -3, 1 << 20
# A run that has taken less than this share of the limit is not what filled it.
_LEAST_SHARE = 1 / 16


class OutOfMemory(Exception):
    """The run is the largest in an orchestrator that is past its limit."""


def limit() -> int:
    """In bytes. Raises InvalidInput for a bad setting."""
    return int(settings.number("ORCHESTRATOR_MEMORY_MIB", _DEFAULT_MIB, 200, 1 << 20)) << 20


def resident() -> int:
    """In bytes. Reading /proc spares each command psutil's import."""
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except FileNotFoundError:
        return int(_own_process().memory_info().rss)


def return_large_blocks() -> None:
    """By default glibc comes to keep freed blocks of up to 32 MiB, in each thread, and large inputs leave many."""
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK_BYTES)


def release() -> None:
    """Gives back what ended runs have left, or it would count against the next."""
    gc.collect()
    with suppress(AttributeError):  # only glibc has it
        ctypes.CDLL(None).malloc_trim(0)


class Shares:
    """Runs share one heap, so each change in its size is put down to those that computed meanwhile."""

    def __init__(self) -> None:
        self._resident = resident()
        self._taken: dict[Meter, float] = {}

    def update(self, cpu_seconds: Mapping[Meter, float]) -> None:
        """`cpu_seconds` has every run in progress, with its CPU time since the last update."""
        before, self._resident = self._resident, resident()
        per_second = (self._resident - before) / (sum(cpu_seconds.values()) or 1)
        self._taken = {run: max(0, self._taken.get(run, 0) + per_second * cpu) for run, cpu in cpu_seconds.items()}

    def culprit(self, most_bytes: int) -> Meter | None:
        if self._resident <= most_bytes or not self._taken:
            return None
        largest = max(self._taken, key=self._taken.__getitem__)
        return largest if self._taken[largest] > _LEAST_SHARE * most_bytes else None


@cache
def _own_process() -> "psutil.Process":
    import psutil

    return psutil.Process()
