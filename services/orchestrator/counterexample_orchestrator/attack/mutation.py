"""How many small deliberate slips in the solution the inputs would have caught."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from random import Random

from counterexample.errors import InvalidInput
from counterexample.v1 import strength_pb2 as pb
from counterexample_orchestrator.attack import messages
from counterexample_orchestrator.attack.case import Case
from counterexample_orchestrator.attack.duel import Trial
from counterexample_orchestrator.attack.record import Record
from counterexample_orchestrator.execution import mutating, outcomes
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.crews import cores
from counterexample_orchestrator.execution.outcomes import Answer, RawOutcome, is_answer
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.execution.variants import Source
from counterexample_orchestrator.problem.surveys.model import Change, Span

_MOST_MUTANTS = 40
# Most are caught by the first few inputs.
_FIRST_BATCH, _LATER_BATCHES = 30, 400
_CALL_SECONDS, _PER_BYTE = 0.15, 2e-6
_LONGEST_LINE = 160


class Scoring:
    def __init__(self, backend: Backend, case: Case, source: Source, seed: int) -> None:
        changes = source.survey.changes
        self.changes = sorted(Random(seed).sample(changes, min(len(changes), _MOST_MUTANTS)), key=_place)
        self.do_not_build = False
        self._backend = backend
        self._case = case
        self._source = source
        self._mutants = mutating.Mutants(source, self.changes)
        self._asking = threading.Lock()  # a checker has one process
        self._caught: set[Change] = set()
        # For each that has survived so far: how many of the record's small and large inputs.
        self._survived: dict[Change, tuple[int, int]] = {}

    def score(self, record: Record, seconds: float) -> None:
        """Those not yet caught meet the inputs that they have not met. Compiling them is not on this clock."""
        waiting = [each for each in self.changes if each not in self._caught]
        try:
            if waiting and not self.do_not_build:
                self._mutants.code(waiting[0], self._backend, self._case.reporter.watch)
        except InvalidInput:
            self.do_not_build = True
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(cores()) as pool:
            waiting.sort(key=self._survived.__contains__)
            list(pool.map(lambda change: self._try(change, record, deadline), [] if self.do_not_build else waiting))

    @property
    def doubtful_blocks(self) -> list[int]:
        """Those that hold a survivor."""
        starts = [(block.first.start, at) for at, block in enumerate(self._source.survey.blocks)]
        holders = (
            max((each for each in starts if each[0] <= change.token.start), default=None) for change in self._survived
        )
        return sorted({holder[1] for holder in holders if holder})

    def message(self) -> pb.Mutation:
        survivors = map(self._described, sorted(self._survived, key=_place))
        return pb.Mutation(
            mutants=len(self._caught) + len(self._survived), caught=len(self._caught), survivors=survivors
        )

    def _try(self, change: Change, record: Record, deadline: float) -> None:
        met_small, met_large = self._survived.get(change, (0, 0))
        small, large = (_checked(each) for each in (record.small[met_small:], record.large[met_large:]))
        rest = (small[at : at + _LATER_BATCHES] for at in range(_FIRST_BATCH, len(small), _LATER_BATCHES))
        watch = self._case.reporter.watch
        with Runner(self._backend, self._mutants.code(change, self._backend, watch), watch) as runner:
            for batch in filter(None, (small[:_FIRST_BATCH], *rest, *([each] for each in large))):
                if time.monotonic() > deadline:
                    return
                if self._is_caught(runner, batch):
                    self._caught.add(change)
                    self._survived.pop(change, None)
                    return
        self._survived[change] = len(record.small), len(record.large)

    def _is_caught(self, runner: Runner, batch: Sequence[Trial]) -> bool:
        requests = [each.request for each in batch]
        try:
            results = runner.submit(requests, _CALL_SECONDS + _PER_BYTE * max(map(len, requests)))
            return any(
                raw != trial.actual and self._is_wrong(trial, raw) for trial, raw in zip(batch, results, strict=True)
            )
        except InvalidInput:  # it fails as it loads
            return True

    def _is_wrong(self, trial: Trial, raw: RawOutcome) -> bool:
        mutated, right, judge = outcomes.read(raw), outcomes.read(trial.actual), self._case.judge
        if not (isinstance(mutated, Answer) and isinstance(right, Answer)):
            return True
        if not judge.differ(right.value, mutated.value):
            return False
        with self._asking:
            return not (judge.panel and judge.panel.allows(trial.args, mutated.value, right.value))

    def _described(self, change: Change) -> pb.Mutant:
        source, token = self._source.survey.source, change.token
        end = source.find(b"\n", token.end)
        line = Span(source.rfind(b"\n", 0, token.start) + 1, len(source) if end < 0 else end, token.line)
        texts = source[line.start : line.end], mutating.changed(source, change, line)
        before, after = (messages.text(" ".join(each.decode().split())[:_LONGEST_LINE]) for each in texts)
        return pb.Mutant(line=token.line, before=before, after=after)


def _place(change: Change) -> Span:
    return change.token


def _checked(trials: Sequence[Trial]) -> list[Trial]:
    return [each for each in trials if is_answer(each.expected)]
