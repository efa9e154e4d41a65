"""What a search keeps of the inputs that passed, so as to say afterwards what passing them is worth."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.search.lanes import Lane
from counterexample_orchestrator.search.stated_sizes import StatedSize
from counterexample_orchestrator.search.stretching import size_of
from counterexample_orchestrator.spec.values import Args, Value

_PER_BATCH, _PER_AIMED_BATCH = 30, 150
_MOST_KEPT, _MOST_AIMED = 1500, 2500
_THINNING = 8
_MOST_LARGE, _MOST_LARGE_BYTES = 12, 4 << 20
_SMALL_BYTES = 2000
_FLAT, _ROWS = {int, float, bool}, {list, tuple, str}

_Member = TypeVar("_Member")


class Largest:
    def __init__(self) -> None:
        self.args: Args | None = None
        self.size = 0

    def measure(self, inputs: Sequence[Args]) -> None:
        for args in _contenders(inputs):
            if (size := size_of(tuple(map(_without_gaps, args)))) > self.size or self.args is None:
                self.args, self.size = args, size


class PassedSample:
    def __init__(self, counts: InputCounts, stated: Sequence[StatedSize] = (), *, is_thin: bool) -> None:
        """`is_thin` says that each input takes a process, so fewer are kept."""
        self.small: list[Trial] = []
        self.large: list[Trial] = []
        # That the solution answered, and that the oracle did too.
        self.largest, self.largest_checked = Largest(), Largest()
        # For each stated size that has not been reached, how far the inputs that the solution answered have come.
        self.unreached = dict.fromkeys(stated, 0)
        self._counts = counts
        self._thinning = _THINNING if is_thin else 1
        self._aimed = 0
        self._not_run: set[int] = set()

    @property
    def has_run_all_offered(self) -> bool:
        return not self._not_run

    def measure(self, answered: Sequence[Args], checked: Sequence[Args]) -> None:
        """`checked` are those of them that the oracle answered too."""
        contenders = _contenders(answered)
        self.largest.measure(contenders)
        self.largest_checked.measure(contenders if len(checked) == len(answered) else checked)
        reached = ((size, max(before, size.largest_in(answered))) for size, before in self.unreached.items())
        self.unreached = {size: most for size, most in reached if most < size.most}

    def await_runs(self, requests: Iterable[bytes]) -> None:
        self._not_run.update(map(hash, requests))

    def note_runs(self, requests: Iterable[bytes]) -> None:
        self._not_run.difference_update(map(hash, requests))

    def was_run(self, request: bytes) -> bool:
        counts = self._counts
        return request in counts.offered and hash(request) not in self._not_run and request not in counts.barred

    def sample(self, passed: Sequence[_Member], lane: Lane) -> Sequence[_Member]:
        """An aimed lane puts its best first."""
        if _is_aimed(lane):
            return passed[: _PER_AIMED_BATCH // self._thinning]
        return passed[:: 1 + len(passed) * self._thinning // _PER_BATCH] if lane.family != "examples" else passed

    def keep(self, sample: Sequence[Trial], lane: Lane) -> None:
        small = [trial for trial in sample if len(trial.request) <= _SMALL_BYTES]
        if _is_aimed(lane) and self._aimed < _MOST_AIMED // self._thinning:
            self._aimed += len(small)
            self.small += small
        elif len(self.small) - self._aimed < _MOST_KEPT // self._thinning:
            self.small += small
        for trial in (trial for trial in sample if len(trial.request) > _SMALL_BYTES and lane.is_large):
            if (
                len(self.large) < _MOST_LARGE
                and sum(len(kept.request) for kept in (trial, *self.large)) < _MOST_LARGE_BYTES
            ):
                self.large.append(trial)


def _contenders(inputs: Sequence[Args]) -> list[Args]:
    """Returns, for each parameter, the input in which it is largest.

    Measuring every input whole would slow the search.
    """
    contenders = []
    for values in zip(*inputs, strict=True):
        kinds = set(map(type, values))
        member_kinds = set(map(type, chain.from_iterable(values))) if kinds == {list} else kinds
        if kinds <= _FLAT:
            sizes = list(map(abs, values))
        elif kinds == {str} or member_kinds <= _FLAT:
            sizes = list(map(len, values))
        elif kinds == {list} and member_kinds <= _ROWS:
            sizes = [sum(map(len, rows), len(rows)) for rows in values]
        else:
            sizes = [size_of((_without_gaps(value),)) for value in values]
        contenders.append(inputs[sizes.index(max(sizes))])
    return contenders or list(inputs[:1])


def _without_gaps(value: Value) -> Value:
    """A tree's missing children are not members."""
    return [member for member in value if member is not None] if type(value) is list and None in value else value


def _is_aimed(lane: Lane) -> bool:
    return lane.family == "guided"
