"""What every search of a function does with its calls: it counts them, and gives the differences to the loop."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from itertools import islice
from typing import NamedTuple

from counterexample.remedies import Remedy
from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.engine import loop
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.confirm import PROBE, Failure, FunctionTarget, Unsteady
from counterexample_orchestrator.jobs.review.comparing.coverage import Coverage
from counterexample_orchestrator.jobs.review.comparing.function_pair import (
    OF_A_WRONG_TYPE,
    CallResults,
    Difference,
    FunctionPair,
)
from counterexample_orchestrator.jobs.review.comparing.results import EFFECTS, Outcome
from counterexample_orchestrator.jobs.review.jails import CallLimits
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.runs.evidence import Count, Work, due_of
from counterexample_orchestrator.search.lanes import Family

_MOST_UNJUDGED = 200  # before a function that needs what the jail lacks is given up
_MOST_IN_VAIN = 1000  # before a guess at the types is given up
_SLOW_PROBE = 0.5
_MOSTLY = 0.9
_MOST_SUSPECTS = 6  # of one batch
_MOST_SAMPLES, _MORE_INPUTS = 12, 10
_REASONS = {
    "random": pb.SKIP_REASON_NOT_DETERMINISTIC,
    "network": pb.SKIP_REASON_NEEDS_NETWORK,
    "system": pb.SKIP_REASON_NEEDS_SYSTEM,
    "blocked": pb.SKIP_REASON_NEEDS_SYSTEM,
    "missing": pb.SKIP_REASON_NOT_LOADED,
    "renderer": pb.SKIP_REASON_NEEDS_RENDERER,
}


class Skipped(Exception):
    def __init__(self, reason: pb.SkipReason.ValueType, detail: str) -> None:
        self.reason = reason
        self.detail = detail


class Allowance(NamedTuple):
    inputs: int
    seconds: float
    seed: int


class SearchTerms(NamedTuple):
    pair: FunctionPair
    allowance: Allowance
    counts: InputCounts
    # This asks a second oracle.
    upholds: Callable[[CallResults], bool] | None = None
    coverage: Coverage | None = None


def is_judged(trial: CallResults) -> bool:
    """Both sides returned or raised."""
    return bool(trial.expected[0][0] != "?" != trial.actual[0][0])


def is_compared(trial: CallResults) -> bool:
    return bool(trial.expected[0][0] == "=" and trial.actual[0][0] != "?")


class Search(ABC):
    def __init__(self, terms: SearchTerms) -> None:
        self.pair, self._allowance, self._counts, _, self._coverage = terms
        self.inputs = self.compared = 0
        # Those of searching. Confirming and shrinking are not held against the other functions.
        self.seconds = 0.0
        # Inputs that the oracle failed on as on a value of the wrong type.
        self.misfits = 0
        # These are a few of the calls that were compared.
        self.samples: list[Texts] = []
        # Those that were judged, and those whose arguments the project's own types refused.
        self._judged = self._unbuilt = 0
        self._has_tried_all = self._ended_early = False
        self._target = FunctionTarget(self.pair, terms.upholds)
        self._probe = PROBE
        self._unjudged = Counter[str]()
        self._first: dict[str, Outcome] = {}
        self._remark = ""

    def run(self) -> Claim[Failure] | None:
        """Raises Skipped."""
        try:
            claim = self._search()
        except Unsteady as error:
            raise Skipped(pb.SKIP_REASON_NOT_DETERMINISTIC, str(error)) from None
        if not (claim or self._ended_early):
            self._check_worth(is_over=True)
        return claim

    def extend(self, seconds: float) -> None:
        """Lets `run` go on from where it stopped."""
        self._allowance = Allowance(
            self._allowance.inputs * _MORE_INPUTS, self.seconds + seconds, self._allowance.seed + 1
        )

    def work(self, fewest: int) -> Work:
        """Returns the work of a search that gave no claim."""
        is_late = self.seconds > self._allowance.seconds
        count = Count(
            unit="input",
            done=self._judged,
            due=due_of(fewest, self._allowance.inputs),
            is_exhausted=self._has_tried_all and self._judged + self._unbuilt == self.inputs,
            remedy=Remedy.MORE_SECONDS if is_late else "",
        )
        return Work(counts=[count], unsettled_failures=[self._target.unsettled] if self._target.unsettled else [])

    @property
    def remarks(self) -> str:
        effects = [
            f"{count:,} more were not judged, since {self._first[state].message}"
            for state, count in self._unjudged.items()
            if state in EFFECTS
        ]
        return "; ".join(filter(None, [*effects[:1], self._target.remark or self._remark]))

    @property
    def is_promising(self) -> bool:
        """Says whether it was still finding new paths when it stopped."""
        return False

    def _search(self) -> Claim[Failure] | None:
        return loop.search(self._target, self._failures())

    @abstractmethod
    def _failures(self) -> Generator[Failure, None, None]:
        """Makes calls until the allowance is used up, and yields those that differ."""

    def _limits(self) -> CallLimits:
        return CallLimits(self._probe, within=min(1.0, max(0.25, self._allowance.seconds - self.seconds)))

    def _count(self, trials: Sequence[CallResults], family: Family) -> int:
        """Returns how many of the calls hung."""
        compared = [trial.texts for trial in trials if is_compared(trial)]
        causes = [self._note_unjudged(trial) for trial in trials if not is_compared(trial)]
        self._judged += sum(map(is_judged, trials))
        self._unbuilt += causes.count("unbuilt")
        self.inputs, self.compared = self.inputs + len(trials), self.compared + len(compared)
        self.samples += [*compared[:2], *compared[-1:]][: _MOST_SAMPLES - len(self.samples)]
        self._counts.count(family, len(trials), len(compared), len(causes))
        return sum(cause in ("slow", "blocked", "died") for cause in causes)

    def _failures_among(
        self, trials: Sequence[CallResults], failure_of: Callable[[CallResults, Difference], Failure | None]
    ) -> Generator[Failure, None, None]:
        """`trials` are the calls that one process made, in order."""
        differences = {at: found for at, trial in enumerate(trials) if (found := self.pair.difference(trial))}
        # A call that only seemed slow must not crowd out one that gave another answer.
        places = sorted(differences, key=lambda at: differences[at].actual.state == "slow")
        failures = ((at, failure) for at in places if (failure := failure_of(trials[at], differences[at])))
        worthwhile = ((at, failure) for at, failure in failures if self._target.is_worth_it(failure))
        for at, failure in islice(worthwhile, _MOST_SUSPECTS):
            stopwatch = Stopwatch()
            yield from self._target.attempts(failure, trials, at, self._probe)
            self.seconds += min(stopwatch.seconds, PROBE)  # Most of a long wait is for a model.
        if self.compared <= 1 and any(Outcome.read(trial.expected[0]).state == "slow" for trial in trials):
            self._probe = _SLOW_PROBE  # It may be slow on any input.

    def _note_unjudged(self, trial: CallResults) -> str:
        expected, actual = Outcome.read(trial.expected[0]), Outcome.read(trial.actual[0])
        cause = actual if actual.state in EFFECTS or expected.state == "returned" else expected
        self._unjudged[cause.state] += 1
        self.misfits += not OF_A_WRONG_TYPE.isdisjoint(expected.kinds)
        self._first.setdefault(cause.state, cause)
        if expected.is_deliberate and actual.state == "raised" and expected.kinds[0] not in actual.kinds:
            is_old = self.pair.is_against_old_version
            call = self.pair.call_text(trial.texts)
            self._remark = self._remark or (
                f"{call} now fails with {actual.kinds[0]}, not {expected.kinds[0]}" * is_old
            )
        return cause.state

    def _check_worth(self, *, is_over: bool) -> None:
        """Raises Skipped for a function on which next to nothing can be judged."""
        state = max(_REASONS, key=lambda reason: self._unjudged[reason])
        count = sum(self._unjudged[reason] for reason in _REASONS)
        if (is_over or count > _MOST_UNJUDGED) and count > _MOSTLY * (count + self.compared):
            raise Skipped(_REASONS[state], self._first[state].message or "it waits for something that never comes")
        is_over |= not self.compared and self.inputs > _MOST_IN_VAIN and self.pair.calling.is_guessed
        # A new function that fails on every input is for its oracle to judge.
        if is_over and not self.compared and not (self.pair.is_against_itself and "raised" in self._unjudged):
            if not self._unjudged:
                raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, "no input meets its requirements")
            state = self._unjudged.most_common(1)[0][0]
            who = "it" if state == "slow" else "its old version" if self.pair.is_against_old_version else "its oracle"
            what = "its arguments could not be built" if state == "unbuilt" else f"{who} answered no input"
            said = self._first[state].told(self.pair.calling.language)
            raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, f"{what}: {said}")
