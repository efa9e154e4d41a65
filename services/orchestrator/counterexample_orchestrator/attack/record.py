"""What a search keeps of the inputs that passed, so as to say afterwards what passing them is worth."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from counterexample_orchestrator.attack.duel import Trial
from counterexample_orchestrator.attack.tally import Tally
from counterexample_orchestrator.problem.values import Args, Value
from counterexample_orchestrator.search.lanes import Lane
from counterexample_orchestrator.search.stretching import size_of

_PER_BATCH, _PER_AIMED_BATCH = 30, 150
_MOST_KEPT, _MOST_AIMED = 1500, 2500
_THINNING = 8
_MOST_LARGE, _MOST_LARGE_BYTES = 12, 4 << 20
_SMALL_BYTES = 2000

_Member = TypeVar("_Member")


class Largest:
    def __init__(self) -> None:
        self.args: Args | None = None
        self.request = b""
        self.size = 0

    def measure(self, args: Args, request: bytes) -> None:
        # A member takes at least a byte, and seldom more than twenty.
        if 20 * len(request) >= len(self.request) and (size := size_of(tuple(map(_without_gaps, args)))) > self.size:
            self.args, self.request, self.size = args, request, size


class Record:
    def __init__(self, tally: Tally, *, is_thin: bool) -> None:
        """`is_thin`: each input takes a process, so fewer are kept."""
        self.small: list[Trial] = []
        self.large: list[Trial] = []
        # That the solution answered, and that the oracle did too.
        self.largest, self.largest_checked = Largest(), Largest()
        self._tally = tally
        self._thinning = _THINNING if is_thin else 1
        self._aimed = 0
        self._not_run: set[int] = set()

    def await_runs(self, requests: Iterable[bytes]) -> None:
        self._not_run.update(map(hash, requests))

    def note_runs(self, requests: Iterable[bytes]) -> None:
        self._not_run.difference_update(map(hash, requests))

    def was_run(self, request: bytes) -> bool:
        tally = self._tally
        return request in tally.offered and hash(request) not in self._not_run and request not in tally.barred

    def sample(self, passed: Sequence[_Member], lane: Lane) -> Sequence[_Member]:
        """An aimed lane puts its best first."""
        if _is_aimed(lane):
            return passed[: _PER_AIMED_BATCH // self._thinning]
        return passed[:: 1 + len(passed) * self._thinning // _PER_BATCH] if lane.family != "examples" else passed

    def keep(self, sample: Sequence[Trial], lane: Lane) -> None:
        small = [each for each in sample if len(each.request) <= _SMALL_BYTES]
        if _is_aimed(lane) and self._aimed < _MOST_AIMED // self._thinning:
            self._aimed += len(small)
            self.small += small
        elif len(self.small) - self._aimed < _MOST_KEPT // self._thinning:
            self.small += small
        for trial in (each for each in sample if len(each.request) > _SMALL_BYTES and lane.is_large):
            if (
                len(self.large) < _MOST_LARGE
                and sum(len(each.request) for each in (trial, *self.large)) < _MOST_LARGE_BYTES
            ):
                self.large.append(trial)


def _without_gaps(value: Value) -> Value:
    """A tree's missing children are not members."""
    return [each for each in value if each is not None] if type(value) is list and None in value else value


def _is_aimed(lane: Lane) -> bool:
    return lane.family in ("guided", "directed")
