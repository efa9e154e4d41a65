"""How many small deliberate slips in the solution the inputs would have caught."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

from counterexample.errors import InvalidInput
from counterexample.v1 import strength_pb2 as pb
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.passed_sample import PassedSample
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.execution import mutating, outcomes
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer, RawOutcome, is_answer
from counterexample_orchestrator.execution.pool import cores
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.execution.variants import Source
from counterexample_orchestrator.languages.surveys import Change, Span
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs import watchdog

_MOST_MUTANTS = 40
# Most are caught by the first few inputs.
_FIRST_BATCH, _LATER_BATCHES = 30, 400
_CALL_SECONDS, _PER_BYTE = 0.15, 2e-6
# To be caught by its time, a mutant must also be this much slower than the solution, or this far past the limit.
_TIMES_SLOWER, _PAST_THE_LIMIT = 10, 1.5
_LONGEST_LINE = 160


class MutationScore:
    def __init__(self, profiler: Profiler, context: SearchContext, source: Source, seed: int) -> None:
        changes = source.survey.changes
        # In no order of place, so that those for which there is time are a fair sample.
        self.changes = Random(seed).sample(changes, min(len(changes), _MOST_MUTANTS))
        self.do_not_build = False
        self._profiler = profiler
        self._backend = profiler.backend
        self._context = context
        self._source = source
        self._mutants = mutating.Mutants(source, self.changes)
        self._asking = threading.Lock()  # a checker has one process, and so has the stopwatch
        # By request: how long a mutant may take, where one has overrun the usual time.
        self._allowances: dict[bytes, float] = {}
        self._caught: set[Change] = set()
        # For each that has survived so far: how many of the record's small and large inputs.
        self._survived: dict[Change, tuple[int, int]] = {}

    def score(self, passed_sample: PassedSample, seconds: float) -> None:
        """Runs the mutants not yet caught on the inputs that they have not met. Compiling them is not on this clock."""
        with self._context.budget.paused():
            self.do_not_build = self.do_not_build or not (self._builds() or self._builds_with_fewer())
        if self.do_not_build or self._context.budget.is_past_wall:
            return
        with watchdog.within(seconds), ThreadPoolExecutor(cores()) as pool:
            # One survivor could use up the time on large inputs, so all meet the small ones first.
            for large in ([], passed_sample.large):
                waiting = (change for change in self.changes if change not in self._caught)
                newest_first = sorted(waiting, key=self._survived.__contains__)
                list(
                    pool.map(watchdog.shared(partial(self._try, small=passed_sample.small, large=large)), newest_first)
                )

    def unfinished(self, passed_sample: PassedSample) -> int:
        """Counts the surviving mutants that have not met every input of the sample."""
        return sum(met != (len(passed_sample.small), len(passed_sample.large)) for met in self._survived.values())

    def message(self) -> pb.Mutation:
        survivors = map(self._described, sorted(self._survived, key=_place))
        return pb.Mutation(
            mutants=len(self._caught) + len(self._survived), caught=len(self._caught), survivors=survivors
        )

    def _builds(self) -> bool:
        try:
            if self.changes:
                self._mutants.code(self.changes[0], self._backend, self._context.reporter.watch)
        except InvalidInput:
            return False
        return True

    def _builds_with_fewer(self) -> bool:
        """One slip that breaks a type rule fails the build for all."""
        fewer = [change for change in self.changes if self._source.instrumenter.is_well_typed(change)]
        if not 0 < len(fewer) < len(self.changes):
            return False
        self.changes, self._mutants = fewer, mutating.Mutants(self._source, fewer)
        return self._builds()

    def _try(self, change: Change, small: Sequence[Trial], large: Sequence[Trial]) -> None:
        met_small, met_large = self._survived.get(change, (0, 0))
        met = len(small), max(met_large, len(large))
        small, large = _checked(small[met_small:]), _checked(large[met_large:])
        rest = (small[at : at + _LATER_BATCHES] for at in range(_FIRST_BATCH, len(small), _LATER_BATCHES))
        batches = filter(None, (small[:_FIRST_BATCH], *rest, *([trial] for trial in large)))
        watch = self._context.reporter.watch
        watch()
        with Runner(self._backend, self._mutants.code(change, self._backend, watch), watch) as runner:
            if any(self._is_caught(runner, batch) for batch in batches):
                self._caught.add(change)
                self._survived.pop(change, None)
            else:
                self._survived[change] = met

    def _is_caught(self, runner: Runner, batch: Sequence[Trial]) -> bool:
        requests, hurried = [trial.request for trial in batch], []
        usual = _CALL_SECONDS + _PER_BYTE * max(map(len, requests))
        seconds = max(usual, *(self._allowances.get(request, 0) for request in requests))
        try:
            for trial, raw in zip(batch, runner.submit(requests, seconds), strict=True):
                if isinstance(raw, Fault) and raw.resource == "time" and self._allowance(trial) > seconds:
                    hurried.append(trial)
                elif raw != trial.actual and self._is_wrong(trial, raw):
                    return True
        except InvalidInput:  # it fails as it loads
            return True
        return bool(hurried) and self._is_caught(runner, hurried)

    def _allowance(self, trial: Trial) -> float:
        """An input on which the solution itself is slow must not seem to catch every mutant."""
        most = _PAST_THE_LIMIT * self._context.spec.time_limit
        with self._asking:
            if trial.request not in self._allowances:
                own = self._profiler.time(trial.args, most)
                self._allowances[trial.request] = most if own is None else min(most, _TIMES_SLOWER * own)
            return self._allowances[trial.request]

    def _is_wrong(self, trial: Trial, raw: RawOutcome) -> bool:
        mutated, right = outcomes.read(raw), outcomes.read(trial.actual)
        if not (isinstance(mutated, Answer) and isinstance(right, Answer)):
            return True
        with self._asking:
            return self._context.judge.is_wrong_beside(trial.args, right.value, mutated.value)

    def _described(self, change: Change) -> pb.Mutant:
        source, token = self._source.survey.source, change.token
        end = source.find(b"\n", token.end)
        line = Span(source.rfind(b"\n", 0, token.start) + 1, len(source) if end < 0 else end, token.line)
        texts = source[line.start : line.end], mutating.changed(source, change, line)
        before, after = (messages.text(" ".join(text.decode().split())[:_LONGEST_LINE]) for text in texts)
        return pb.Mutant(line=token.line, before=before, after=after)


def _place(change: Change) -> Span:
    return change.token


def _checked(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if is_answer(trial.expected)]
