"""Time and peak memory of an attack whose every input must have 10^4, 10^5 or 10^6 elements."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.speed.startup import watch_memory

_SIZES = (10**4, 10**5, 10**6)
_INPUTS = 30
_SOURCE = "def total(a: list[int]) -> int:\n    return sum(a)\n"


class _Cost(NamedTuple):
    inputs: int
    search_seconds: float
    whole_seconds: float
    peak_bytes: int


def by_size() -> Iterator[str]:
    """A right solution and a fixed number of inputs, so that each size does the same work for each element."""
    floor = _attack(10)
    yield f"10 elements, the fixed cost: {_described(floor)}"
    for size in _SIZES:
        cost = _attack(size)
        nanoseconds = 1e9 * cost.search_seconds / (cost.inputs * size)
        extra = (cost.peak_bytes - floor.peak_bytes) / size
        yield f"{size:,} elements: {_described(cost)}"
        yield f"  for each element: {nanoseconds:,.0f} ns an input, and {extra:,.0f} bytes above the fixed cost"


def _described(cost: _Cost) -> str:
    seconds = f"{cost.search_seconds:.2f} s of search, {cost.whole_seconds:.2f} s in all"
    return f"{cost.inputs} inputs, {seconds}, peak {cost.peak_bytes / 1e6:.0f} MB over all processes"


def _attack(size: int) -> _Cost:
    command = [str(Path(sys.executable).with_name("counterexample")), "attack", "sum.py", "--reference", "sum.py"]
    command += ["--require", f"len(a) == {size}", "--require", "all(0 <= x <= 10**9 for x in a)"]
    command += ["--max-runs", str(_INPUTS), "--max-seconds", "600", "--json", "--trust-my-code", "--no-model"]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        Path(folder, "sum.py").write_text(_SOURCE)
        settings = os.environ | {"COUNTEREXAMPLE_HOME": folder, "COUNTEREXAMPLE_DATABASE_URL": ""}
        started = time.monotonic()
        process = psutil.Popen(command, cwd=folder, env=settings, stdout=output, stderr=subprocess.DEVNULL)
        peak, _ = watch_memory(process, every=0.02)
        elapsed = time.monotonic() - started
        output.seek(0)
        printed = output.read()
    if process.returncode:
        raise RuntimeError(f"the attack at {size:,} elements ended with {process.returncode}: {printed[:500]!r}")
    stats = json.loads(printed)["stats"]
    return _Cost(stats["inputs"], stats["seconds"], elapsed, peak)
