"""Searching a program: batches of new inputs go to it and to its oracle, and each failure goes to the loop."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from counterexample.v1 import report_pb2 as pb
from counterexample_orchestrator.engine import loop
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs.agreements import Agreements, Results
from counterexample_orchestrator.engine.programs.confirm import ProgramTarget
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.held_failures import HeldFailures
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.passed_sample import PassedSample
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.saturation import Progress, Saturation
from counterexample_orchestrator.engine.programs.timing import Timing
from counterexample_orchestrator.engine.programs.unchecked_calls import UncheckedCalls
from counterexample_orchestrator.execution.outcomes import is_answer
from counterexample_orchestrator.oracles.program_pair import Trial, gave_out
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.budget import OutOfTime
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS_FOR_A_FIX
from counterexample_orchestrator.search.lanes import Batch, Family, Lane
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.search.stated_sizes import stated_sizes
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # It loads pydantic.
    from counterexample_orchestrator.oracles.fast_oracles import FastOracles

# A batch is given up after this many calls that overran, died or could not be confirmed.
_MOST_STRIKES = 3
_SLOW_CLAIMS_PER_CYCLE = 3
_TOP_SECONDS = _SLOW_START_SECONDS = 1
_LAST_RESULTS_SECONDS, _EARLY_SHARE = 0.2, 0.2
_TRIALS_FOR_A_QUICK_FORM = 30
# The guide keeps hundreds of inputs and many variants of each, which larger ones would fill the memory with.
_MOST_LEARNT_BYTES = 50_000

_log = logging.getLogger(__name__)


_Failures = Generator[Failure, None, None]


class _Work(NamedTuple):
    batch: Batch
    requests: list[bytes]
    inputs: list[Args]


class ProgramSearch:
    def __init__(
        self,
        context: SearchContext,
        plan: Plan,
        profiler: Profiler | None = None,
        *,
        fast_oracles: "FastOracles | None" = None,
        on_cycle: Callable[["ProgramSearch", int], None] = lambda *_: None,
        may_stop_early: bool = False,
    ) -> None:
        """`on_cycle` is called as each cycle after the first begins, with its number."""
        self.plan = plan
        self.claim: Claim[Failure] | None = None
        self.passed_sample = PassedSample(
            context.counts, stated_sizes(context.spec), is_thin=bool(context.spec.calling.stdin)
        )
        self.unchecked = UncheckedCalls()
        # These calls ran too long at a size that nothing allows.
        self.unjudged = 0
        self.agreements = Agreements(context)
        self.has_tried_every_family = False
        self._context = context
        self._fast_oracles = fast_oracles
        self._on_cycle = on_cycle
        self._saturation = Saturation(bool(context.spec.calling.stdin)) if may_stop_early else None
        timing = Timing(context, profiler, plan.feedback_lanes.growth) if profiler and profiler.are_available else None
        self._target = ProgramTarget(context, timing, self._note_slow_pass)
        self._held = HeldFailures(context.budget, self._target.is_worth_it)
        self._stop_reason = pb.STOP_REASON_MAX_SECONDS
        # The first is the family of the batch in hand, and the second that of the failure in hand.
        self._family: Family = "examples"
        self._failing_family: Family = "examples"
        self._upcoming: _Work | None = None
        self._left_over: list[_Work] = []
        self._has_tried_the_top = self._has_sped_up = False
        self._skipped_any = False

    @property
    def saw_unrepeatable_failure(self) -> bool:
        return self._target.unrepeatable > 0

    @property
    def has_unconfirmed_slow_call(self) -> bool:
        return self._target.has_unconfirmed_slow_call

    @property
    def suspect(self) -> Failure | None:
        return self._target.suspect

    @property
    def has_run_every_input(self) -> bool:
        is_all_offered = self.plan.is_exhausted and self._context.counts.offered.is_exact
        return is_all_offered and self.passed_sample.has_run_all_offered

    def run(self) -> pb.StopReason.ValueType:
        try:
            with watchdog.enforcing(self._context.budget.check):
                self.claim = loop.search(self._target, self._failures())
            self.has_tried_every_family |= not self.claim and self._stop_reason != pb.STOP_REASON_MAX_RUNS
        except OutOfTime:
            self._stop_reason = pb.STOP_REASON_MAX_SECONDS
            self.claim = self.claim or self._try_the_top() or self._try_the_held()
        if self.claim:
            self._context.counts.credit(self._failing_family)
            return pb.STOP_REASON_FOUND
        self.agreements.check_oracle_speaks()
        return self._stop_reason

    def _failures(self) -> _Failures:
        self._stop_reason = yield from self._run_batches()
        yield from self._release(_SLOW_CLAIMS_PER_CYCLE)

    def _run_batches(self) -> Generator[Failure, None, pb.StopReason.ValueType]:
        counts, pair = self._context.counts, self._context.pair
        queue = self._work()
        work, cycle = next(queue, None), 0
        while work:
            if not work.requests:
                work = next(queue, None)
                continue
            if work.batch.cycle > cycle:
                cycle = work.batch.cycle
                yield from self._begin_cycle(cycle)
                if self._saturation and self._saturation.is_reached(self._progress(cycle)):
                    return pb.STOP_REASON_SATURATED
            if self._held.is_last_chance(self._context.spec):
                yield from self._release(1)
            if counts.runs_left <= 0:
                return pb.STOP_REASON_MAX_RUNS
            self._speed_up(cycle)
            if not (cycle or pair.is_slow_to_speed_up) and self._context.budget.seconds_used > _SLOW_START_SECONDS:
                pair.spread(solution_too=False)
            self.plan.pace(is_slow=pair.is_slow_function, is_early=self._is_early)
            self._family = work.batch.lane.family
            results = pair.probe(work.requests[: counts.runs_left], is_large=work.batch.lane.is_large, quickly=True)
            is_last = len(work.requests) > counts.runs_left
            try:
                self._upcoming = None if is_last else next(queue, None)  # It is made while the programs run.
            except OutOfTime:  # Making a large input took the time, and the results in hand still count.
                with self._context.budget.overtime(_LAST_RESULTS_SECONDS):
                    yield from self._judge_batch(work, results)
                raise
            if self._upcoming and self._is_sure_to_follow(work, self._upcoming):
                pair.send_ahead(self._upcoming.requests)
            yield from self._judge_batch(work, results)
            work = self._upcoming
        if self.plan.is_exhausted and counts.inputs < FEWEST_INPUTS_FOR_A_FIX:
            yield from self._catch_up()
        is_complete = self.plan.is_exhausted and counts.offered.is_exact and not (self._skipped_any or counts.barred)
        if counts.runs_left <= 0 and not is_complete:
            return pb.STOP_REASON_MAX_RUNS
        return pb.STOP_REASON_EXHAUSTED if is_complete else pb.STOP_REASON_NO_NEW_INPUTS

    @property
    def _is_early(self) -> bool:
        budget, pair = self._context.budget, self._context.pair
        return budget.seconds_used < _EARLY_SHARE * budget.max_seconds and not pair.is_slow_to_speed_up

    def _progress(self, cycle: int) -> Progress:
        counts, lanes = self._context.counts, self.plan.feedback_lanes
        is_in_doubt = self.suspect or self.unjudged
        has_loose_ends = bool(is_in_doubt or self.passed_sample.unreached or not lanes.has_taken_every_branch)
        checked = counts.answers_compared if self._context.pair.oracle else counts.inputs
        return Progress(cycle, checked, len(lanes.discoveries), has_loose_ends)

    def _speed_up(self, cycle: int) -> None:
        """Most wrong solutions fail in the first cycle, so a quick form that is slow to start waits for the second."""
        pair, passed = self._context.pair, self.passed_sample.small
        if passed and not self._has_sped_up and (cycle or not pair.is_slow_to_speed_up):
            self._has_sped_up = True
            with self._context.budget.paused():
                pair.build_quick_forms()
            if pair.speed_up(passed[:_TRIALS_FOR_A_QUICK_FORM]):
                self.plan.speed_up()

    def _begin_cycle(self, cycle: int) -> _Failures:
        self.agreements.check_oracle_speaks()
        yield from self._release(_SLOW_CLAIMS_PER_CYCLE)
        self.has_tried_every_family = True
        self._context.pair.spread(solution_too=self.plan.feedback_lanes.calls_are_costly)
        yield from self._check_with_a_fast_oracle()
        self._on_cycle(self, cycle)

    def _check_with_a_fast_oracle(self) -> _Failures:
        """The calls that were too much for the brute force are made again, if a model can write a faster oracle."""
        context, fast_oracles = self._context, self._fast_oracles
        if not (fast_oracles and (outgrown := fast_oracles.outgrown(self.unchecked.trials))):
            return
        outgrown.sort(key=lambda trial: len(trial.request))
        with context.budget.paused():
            if not fast_oracles.request(min(self.unchecked.least_bytes, len(outgrown[0].request))):
                return
        self.unchecked.clear()
        self._family = "growth"
        for args, request, *_ in outgrown:
            trial = Trial(args, request, *next(context.pair.probe([request], is_large=True)))
            context.counts.count("growth", 0, is_answer(trial.expected), -is_answer(trial.expected))
            failure = context.judge.examine(trial)
            if failure and not failure.resource and self._target.is_worth_it(failure):
                yield from self._hand_over(failure)

    def _catch_up(self) -> _Failures:
        """In a small space a pass needs every input, so those left over from slow batches are run one at a time."""
        for batch, requests, inputs in self._left_over[:]:
            for request, args in zip(requests, inputs, strict=True):
                if self._context.counts.runs_left > 0:
                    results = self._context.pair.probe([request], is_patient=True)
                    yield from self._judge_batch(_Work(batch, [request], [args]), results)

    def _try_the_top(self) -> Claim[Failure] | None:
        """The stated maximum size gets a moment past the budget, if its turn had not come."""
        pair, counts, budget = self._context.pair, self._context.counts, self._context.budget
        if self._has_tried_the_top or not counts.inputs or counts.runs_left <= 0 or budget.is_past_wall:
            return None
        if budget.seconds_left_with_grace < _TOP_SECONDS:
            return None
        with suppress(OutOfTime), budget.overtime(_TOP_SECONDS), watchdog.enforcing(budget.check):
            if (batch := next(self.plan.top_batches(), None)) and batch.inputs:
                work = _Work(batch, pair.encode_all(batch.inputs), batch.inputs)
                return loop.search(self._target, self._judge_batch(work, pair.probe(work.requests, is_large=True)))
        return None

    def _try_the_held(self) -> Claim[Failure] | None:
        """What failed in time is followed up after the time has run out."""
        self._held.drop_slow_notes()
        return loop.search(self._target, self._release(1))

    def _is_sure_to_follow(self, work: _Work, upcoming: _Work) -> bool:
        """Unless `work` fails, which in the first cycle it often does. Other work comes between cycles."""
        return (
            0 < work.batch.cycle == upcoming.batch.cycle
            and not (work.batch.lane.is_large or upcoming.batch.lane.is_large)
            and len(work.requests) + len(upcoming.requests) <= self._context.counts.runs_left
        )

    def _work(self) -> Iterator[_Work]:
        counts = self._context.counts
        for batch in self.plan:
            self._context.reporter.watch()
            fresh = dict(zip(self._context.pair.encode_all(batch.inputs), batch.inputs, strict=True))
            for request in (*counts.offered.add_all(fresh), *counts.barred):
                fresh.pop(request, None)
            self.plan.credit(batch, len(fresh))
            self.passed_sample.await_runs(fresh)
            yield _Work(batch, list(fresh), list(fresh.values()))

    def _judge_batch(self, work: _Work, results: Results) -> _Failures:
        self.agreements.begin_batch()
        self._has_tried_the_top |= work.batch.lane.is_early
        try:
            yield from self._judge_results(work, results)
        finally:  # What passed before the time ran out counts too.
            self._take_stock(work)

    def _judge_results(self, work: _Work, results: Results) -> _Failures:
        context, lane, done, strikes = self._context, work.batch.lane, 0, 0
        while done < len(work.requests) and strikes < _MOST_STRIKES:
            result = next(results, None)
            if result is None:  # The budget of runs is used up.
                break
            agreed, odd = self.agreements.skip(lane.family, work.inputs, work.requests, done, chain([result], results))
            done += agreed
            if odd is None:
                break
            done += 1
            was_costly = context.pair.was_costly(odd, is_large=lane.is_large)
            strikes += was_costly
            failure = self._examine(odd, done - 1, lane)
            if not failure or not self._target.is_worth_it(failure):
                continue
            if self._is_to_wait(failure, lane):
                self._held.hold(failure, lane.family)
                continue
            yield from self._hand_over(failure, work.requests[done:])
            strikes += not (failure.doubt or was_costly)
            results = context.pair.probe(work.requests[done:][: max(0, context.counts.runs_left)], quickly=True)
        self._end_batch(work, done, strikes)

    def _examine(self, trial: Trial, place: int, lane: Lane) -> Failure | None:
        context = self._context
        if is_answer(trial.actual) and gave_out(trial.expected):
            self.unchecked.add(trial)
        if lane.is_the_users:
            context.judge.legality.vouch_for(trial.request)
        with context.budget.overtime():  # A checker or a validator may have to run.
            failure = context.judge.examine(trial)
            if failure and self._target.is_worth_it(failure):
                again = context.pair.second_look(trial, is_large=lane.is_large)
                trial, failure = again, failure if again == trial else context.judge.examine(again)
        if not failure and isinstance(trial.actual, bytes) and is_answer(trial.actual):
            self.agreements.passed.append((place, trial.actual, trial.expected))
        self.unjudged += bool(failure and failure.kind == "timeout" and failure.is_note)
        return failure

    def _is_to_wait(self, failure: Failure, lane: Lane) -> bool:
        if failure.kind != "timeout":
            return lane.is_early
        # A designed input was made to be slow, so it does not wait for larger ones that may be slower.
        is_slowest = lane.is_designed or self.plan.feedback_lanes.growth.is_at_the_top(failure.args)
        is_due = is_slowest and not (failure.is_note or lane.is_early)
        return not (is_due or self._context.spec.is_example_sized(failure.args))

    def _end_batch(self, work: _Work, done: int, strikes: int) -> None:
        if strikes >= _MOST_STRIKES or (strikes and strikes == len(work.requests)):
            self.plan.rest(work.batch)
        self._skipped_any |= bool(strikes) or done < len(work.requests)
        if done < len(work.requests) and self._context.counts.inputs < FEWEST_INPUTS_FOR_A_FIX:
            self._left_over.append(_Work(work.batch, work.requests[done:], work.inputs[done:]))
        self.passed_sample.note_runs(work.requests[:done])
        _log.debug(
            "cycle %d, %s: ran %d of %d inputs of up to %d bytes, with %d strikes",
            *(
                work.batch.cycle,
                work.batch.lane.family,
                done,
                len(work.requests),
                max(map(len, work.requests)),
                strikes,
            ),
        )

    def _take_stock(self, work: _Work) -> None:
        lane, has_oracle, passed = work.batch.lane, bool(self._context.pair.oracle), self.agreements.passed
        useful = [call for call in passed if not has_oracle or call[1] == call[2] or is_answer(call[2])]
        chosen = self.passed_sample.sample(useful or passed, lane)
        sample = [Trial(work.inputs[at], work.requests[at], actual, expected) for at, actual, expected in chosen]
        self.passed_sample.keep(sample, lane)
        self.passed_sample.measure([work.inputs[at] for at, *_ in passed], [work.inputs[at] for at, *_ in useful])
        telling = [trial.args for trial in sample if useful and len(trial.request) <= _MOST_LEARNT_BYTES]
        self.plan.reward(work.batch, len(useful), telling)

    def _note_slow_pass(self, trial: Trial) -> None:
        """Counts a call that overran the search's short limit, and then answered within the whole one."""
        self.passed_sample.measure(
            [trial.args], [trial.args] if is_answer(trial.expected) or not self._context.pair.oracle else []
        )

    def _hand_over(self, failure: Failure, rest_of_batch: Iterable[bytes] = ()) -> _Failures:
        self._context.counts.interrupt([*rest_of_batch, *(self._upcoming.requests if self._upcoming else ())])
        self._failing_family = self._held.families.get(failure.trial.request, self._family)
        yield from self._target.attempts(failure)

    def _release(self, most_slow: int) -> _Failures:
        for failure in self._held.release(most_slow):
            yield from self._hand_over(failure)
