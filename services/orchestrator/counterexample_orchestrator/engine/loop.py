"""The one loop: search, confirm, shrink, confirm again.

A search runs many inputs in a process that it keeps, under short time limits. That is fast, and it means that a call
which fails there proves nothing yet: it may have been hurried, or spoiled by the calls before it. So each failure goes
through these steps, and the first to come out of them ends the search.

1. It is made again alone, in a fresh process. If it passes there, the calls before it may be the cause.
2. Its input is shrunk. A simpler input is kept only if it fails in the same way, or shrinking would slide from the bug
   to some other failure, often on an illegal input.
3. Shrinking is as hurried as the search was, so what it found is made again too, the simplest first.
4. The target says whether that may be claimed. A false alarm is worse than a miss, so when in doubt the search goes on.

The loop knows nothing of processes, languages or models. Those belong to its targets: `programs/` for an attack and
for a project's properties, and `jobs/review/comparing/confirm.py` for a changed function.
`tests/unit/engine/test_loop.py` has a whole target in thirty lines.
"""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from typing import Generic, NamedTuple, Protocol, TypeVar

from counterexample.v1.strength_pb2 import Growth
from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.spec.values import Args


class Failure(Protocol):
    """A call that went wrong."""

    @property
    def signature(self) -> tuple[object, ...]:
        """Failures with one signature are taken for one bug."""

    @property
    def standing(self) -> Standing:
        """This is the most that could be said of the failure, were it confirmed."""


F = TypeVar("F", bound=Failure)
Call = TypeVar("Call")


class Claim(NamedTuple, Generic[F]):
    """A confirmed failure that nothing casts doubt on."""

    failure: F
    # These calls must be made first, in the same process, where the failure depends on order.
    earlier: tuple[Args, ...] = ()
    # These larger inputs failed on the way to it. A fix must pass them too.
    trail: tuple[Args, ...] = ()
    # This is how the time grows, where the code is slow and does not hang.
    growth: Growth | None = None


class Trail(Generic[F]):
    """The failures that shrinking has met, each simpler than the last. Only the first is confirmed."""

    def __init__(self, start: F) -> None:
        self.start = start
        self.steps = [start]

    @property
    def best(self) -> F:
        return self.steps[-1]

    def admits(self, failure: F) -> bool:
        return is_same_bug(failure, self.best)

    def add(self, failure: F) -> None:
        self.steps.append(failure)


class Target(Protocol[F]):
    """The code under test, with whatever says that it is wrong."""

    def confirm(self, failure: F) -> F | None:
        """Makes the call alone, in a fresh process. Returns None if it passes there."""

    def after_earlier_calls(self, failure: F) -> Claim[F] | None:
        """Looks for the calls after which this one fails, though it passes alone."""

    def shrink(self, trail: Trail[F]) -> Iterable[F]:
        """Extends the trail, and returns the steps that are worth confirming: the simplest first, the start last."""

    def recheck(self, failure: F, trail: Trail[F]) -> F | None:
        """Makes one of those steps again, as strictly as a claim needs."""

    def claim(self, failure: F, trail: Trail[F]) -> Claim[F] | None:
        """Returns None for a failure that is real and yet in doubt, such as one on an input that may be illegal."""


def search(target: Target[F], failures: Generator[F, None, None]) -> Claim[F] | None:
    """Returns the first claim. `failures` runs inputs only as it is read, and is resumed if one came to nothing."""
    with closing(failures):
        for failure in failures:
            if claim := investigate(target, failure):
                return claim
    return None


def investigate(target: Target[F], failure: F) -> Claim[F] | None:
    confirmed = target.confirm(failure)
    if confirmed is None:
        return target.after_earlier_calls(failure)
    trail = Trail(confirmed)
    for step in target.shrink(trail):
        again = target.recheck(step, trail)
        if again is not None and is_same_bug(again, confirmed):
            return target.claim(again, trail)
    return None


def is_same_bug(failure: Failure, original: Failure) -> bool:
    """A simpler input may clear a doubt, and must never raise one."""
    return failure.signature == original.signature and failure.standing <= original.standing


def fewest_earlier_calls(calls: list[Call], fails_after: Callable[[list[Call]], object]) -> list[Call]:
    """Drops ever shorter runs of the calls after which a later one fails, so long as it still does."""
    size = len(calls) // 2
    while size:
        start = 0
        while start < len(calls) > 1:
            if fails_after(rest := calls[:start] + calls[start + size :]):
                calls = rest
            else:
                start += size
        size = min(size // 2, len(calls) // 2)
    return calls
