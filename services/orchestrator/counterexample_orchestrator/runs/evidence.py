"""The one rule for a pass: it is given only when the work that it stands for was done.

A job that found no failure states its work as a `Work`, and `conclude` gives the verdict.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE, VERDICT_SURVIVED, Verdict

# The fewest that a pass stands for, unless the user asked for fewer or there are no more.
FEWEST_INPUTS = 100
FEWEST_INPUTS_FOR_A_FIX = 500
FEWEST_SCHEDULES = 50

_MOST_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class Count:
    """How many inputs, schedules or tests ran to their end and were judged."""

    unit: str  # a singular noun, such as "input"
    done: int
    due: int
    # Every one that exists was tried. That must be proven: time left over does not show it.
    is_exhausted: bool = False
    # What was counted, when a job has several counts, such as a function's name.
    subject: str = ""
    # What the user can do when too few were done, such as "raise --max-seconds".
    remedy: str = ""

    @property
    def is_enough(self) -> bool:
        """None is never enough, since an empty space shows nothing about the code."""
        return self.done > 0 and (self.is_exhausted or self.done >= self.due)


@dataclass(frozen=True, kw_only=True)
class Work:
    counts: Sequence[Count] = ()
    # Each is a clause about a failure that was seen, and neither confirmed nor explained.
    unsettled_failures: Sequence[str] = ()
    # Each is a clause about other work that was due and not done, such as a file that could not be read.
    omissions: Sequence[str] = ()
    # These hold names, such as "plan.py:11".
    unrun_lines: Sequence[str] = ()
    skipped_tests: Sequence[str] = ()
    skipped_functions: Sequence[str] = ()


class Conclusion(NamedTuple):
    verdict: Verdict.ValueType
    # Empty for a pass.
    reason: str = ""

    @property
    def is_pass(self) -> bool:
        return self.verdict != VERDICT_INCONCLUSIVE


def due_of(fewest: int, asked: int) -> int:
    """A user may ask for a shorter search. Up to half of that may go unjudged, as when a schedule is cut off."""
    return min(fewest, (asked + 1) // 2)


def conclude(work: Work, passing: Verdict.ValueType = VERDICT_SURVIVED) -> Conclusion:
    """The verdict of a job that confirmed no failure. `passing` is `survived` or `verified`."""
    reasons = [
        *_clipped(work.unsettled_failures),
        *_clipped(work.omissions),
        *_clipped([_too_few(count) for count in work.counts if not count.is_enough]),
        *_naming(work.unrun_lines, "no input ran the changed line", "no input ran the changed lines"),
        *_naming(work.skipped_tests, "this test did not run:", "these tests did not run:"),
        *_naming(work.skipped_functions, "this function was skipped:", "these functions were skipped:"),
    ]
    if not reasons and not work.counts:
        reasons = ["nothing was run"]
    return Conclusion(VERDICT_INCONCLUSIVE, "; ".join(reasons)) if reasons else Conclusion(passing)


def _too_few(count: Count) -> str:
    if count.done:
        units = f"{count.unit} was" if count.done == 1 else f"{count.unit}s were"
        reason = f"only {count.done:,} {units} checked, and a pass needs {count.due:,}"
    else:
        reason = f"no {count.unit} was checked"
    subject = f"for {count.subject}, " if count.subject else ""
    remedy = f"; {count.remedy}" if count.remedy else ""
    return f"{subject}{reason}{remedy}"


def _clipped(items: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(items))
    rest = len(distinct) - _MOST_NAMED
    return [*distinct[:_MOST_NAMED], f"and {rest:,} more"] if rest > 0 else distinct


def _naming(names: Sequence[str], one: str, several: str) -> list[str]:
    shown = _clipped(names)
    return [f"{one if len(shown) == 1 else several} {', '.join(shown)}"] if shown else []
