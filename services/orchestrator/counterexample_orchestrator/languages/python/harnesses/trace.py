"""Runs in the jail, in a namespace of its own, before a traced program. execution/tracing.py describes the trace."""

from __future__ import annotations

import atexit
import builtins
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NUMBERS, INFINITY, LONGEST_TEXT = (int, float), float("inf"), 64
BUCKETS = "0123" + "4" * 4 + "5" * 8 + "6" * 16


def install(counters: int, comparisons: int, is_program: bool) -> None:
    counts, relations, gaps = [0] * counters, [0] * comparisons, [INFINITY] * comparisons
    lefts: list[Any] = [None] * comparisons
    closest = {}

    def hit(counter: int) -> None:
        counts[counter] += 1

    def test(counter: int, value: Any) -> Any:
        counts[counter if value else counter + 1] += 1
        return value

    def left(site: int, value: Any) -> Any:
        lefts[site] = value
        return value

    def right(site: int, value: Any) -> Any:
        other = lefts[site]
        if type(value) in NUMBERS and type(other) in NUMBERS:
            relations[site] |= 1 if other < value else 4 if other > value else 2
            if -1e38 < other < 1e38 and -1e38 < value < 1e38 and 0 < abs(other - value) < gaps[site]:
                gaps[site], closest[site] = abs(other - value), (site, other, value)
        elif type(value) is str and type(other) is str:
            relations[site] |= 2 if other == value else 1
            if other != value and len(other) <= LONGEST_TEXT >= len(value):
                closest[site] = site, other, value
        return value

    def take() -> str:
        path = [BUCKETS[count] if count < 32 else "7" for count in counts] + list(map(str, relations))
        trace = json.dumps(["".join(path), sum(counts), list(closest.values())], separators=(",", ":"))
        counts[:], relations[:], gaps[:] = [0] * counters, [0] * comparisons, [INFINITY] * comparisons
        closest.clear()
        return trace

    def print_trace() -> None:
        sys.stdout.flush()
        os.write(1, f"\ntrace:{take()}\n".encode())

    for function in (hit, test, left, right, take):
        setattr(builtins, f"counterexample_{function.__name__}", function)
    if is_program:
        atexit.register(print_trace)
