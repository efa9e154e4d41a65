"""The search: batches of new inputs go to both programs, and each suspect goes to the investigator."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from counterexample.v1 import report_pb2 as pb
from counterexample_orchestrator.engine.programs.confirm import Investigator
from counterexample_orchestrator.engine.programs.context import Claim, SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.passed_sample import PassedSample
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.timing import Timing
from counterexample_orchestrator.execution.outcomes import Fault, RawOutcome, is_answer
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.oracles.program_pair import Trial, gave_out
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.budget import OutOfTime
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS_FOR_A_FIX
from counterexample_orchestrator.search.lanes import Batch, Family
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.search.stated_sizes import stated_sizes
from counterexample_orchestrator.spec.values import Args

# A batch is given up after this many calls that overran, died or could not be confirmed.
_MOST_STRIKES = 3
_SLOW_CLAIMS_PER_CYCLE = 3
_MOST_SLOW_NOTES = 2
# Past the budget, for the stated maximum size if its turn had not come.
_TOP_SECONDS = 1
_SMALL_BYTES = 100  # the brute force stays in charge of these, however slow on some
_MOST_UNCHECKED, _MOST_UNCHECKED_BYTES = 20, 8 << 20
# The guide keeps hundreds of inputs and many variants of each, which larger ones would fill the memory with.
_MOST_LEARNT_BYTES = 50_000
_UNINFORMATIVE = (b"=null", b'={"u"', b'={"o"')

_log = logging.getLogger(__name__)


class _Found(Exception):
    def __init__(self, claim: Claim) -> None:
        self.claim = claim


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
        review: Callable[["ProgramSearch", int], None] = lambda *_: None,
    ) -> None:
        """`review` is called as each cycle after the first begins, with its number."""
        self.plan = plan
        self.passed_sample = PassedSample(
            context.counts, stated_sizes(context.spec), is_thin=bool(context.spec.calling.stdin)
        )
        self._review = review
        self.claim: Claim | None = None
        self.saw_informative_answer = False
        self.has_tried_every_family = False
        # The largest calls that the solution answered and that were too much for the oracle.
        self.unchecked: list[Trial] = []
        self.least_unchecked_bytes = sys.maxsize
        # Calls that ran too long at a size that nothing allows.
        self.unjudged = 0
        self._context = context
        timing = Timing(context, profiler, plan.feedback_lanes.growth) if profiler and profiler.are_available else None
        self._investigator = Investigator(context, timing, self._note_slow_pass)
        self._upcoming: _Work | None = None
        self._slow: list[Failure] = []
        self._held: list[Failure] = []
        self._has_tried_the_top = False
        self._slow_families: dict[bytes, Family] = {}
        self._family: Family = "examples"
        # Of the batch in hand: each place at which the solution gave an answer that stands, with both outcomes.
        self._passed: list[tuple[int, RawOutcome, RawOutcome | None]] = []
        self._slow_notes = 0
        self._skipped_any = False
        self._left_over: list[_Work] = []
        self._first_unanswered: Trial | None = None
        self._oracle_answered = False

    @property
    def saw_unrepeatable_failure(self) -> bool:
        return self._investigator.unrepeatable > 0

    @property
    def suspect(self) -> Failure | None:
        return self._investigator.suspect

    @property
    def has_run_every_input(self) -> bool:
        return (
            self.plan.is_exhausted and self._context.counts.offered.is_exact and self.passed_sample.has_run_all_offered
        )

    def run(self) -> pb.StopReason.ValueType:
        try:
            try:
                with watchdog.enforcing(self._context.budget.check):
                    reason = self._search()
                    self._settle_slow(_SLOW_CLAIMS_PER_CYCLE)
                self.has_tried_every_family |= reason != pb.STOP_REASON_MAX_RUNS
            except OutOfTime:
                reason = pb.STOP_REASON_MAX_SECONDS
                self._try_the_top()
                self._slow = [suspect for suspect in self._slow if not suspect.is_note]
                self._settle_slow(1)
        except _Found as found:
            self.claim = found.claim
            return pb.STOP_REASON_FOUND
        self._check_oracle_speaks()
        return reason

    def try_again(self, trials: Sequence[Trial]) -> None:
        """Now that there is an oracle that can answer them."""
        self.unchecked, self._family = [], "growth"
        for args, request, *_ in sorted(trials, key=lambda each: len(each.request)):
            trial = Trial(args, request, *next(self._context.pair.probe([request], is_large=True)))
            self._context.counts.count("growth", 0, is_answer(trial.expected), -is_answer(trial.expected))
            suspect = self._context.judge.examine(trial)
            if suspect and not suspect.resource and self._investigator.is_worth_it(suspect):
                self._investigate(suspect)

    def _search(self) -> pb.StopReason.ValueType:
        counts = self._context.counts
        queue = self._work()
        work, cycle = next(queue, None), 0
        while work:
            if not work.requests:
                work = next(queue, None)
                continue
            if work.batch.cycle > cycle:
                cycle = work.batch.cycle
                self._check_oracle_speaks()
                self._settle_slow(_SLOW_CLAIMS_PER_CYCLE)
                self.has_tried_every_family = True
                self._context.pair.spread(solution_too=self.plan.feedback_lanes.calls_are_costly)
                self._review(self, cycle)
            if counts.runs_left <= 0:
                return pb.STOP_REASON_MAX_RUNS
            self._family = work.batch.lane.family
            results = self._context.pair.probe(work.requests[: counts.runs_left], is_large=work.batch.lane.is_large)
            is_last = len(work.requests) > counts.runs_left
            self._upcoming = None if is_last else next(queue, None)  # made while the programs run
            if self._upcoming and self._is_sure_to_follow(work, self._upcoming):
                self._context.pair.send_ahead(self._upcoming.requests)
            self._judge_batch(work, results)
            work = self._upcoming
        if self.plan.is_exhausted and counts.inputs < FEWEST_INPUTS_FOR_A_FIX:
            self._catch_up()
        is_complete = self.plan.is_exhausted and counts.offered.is_exact and not (self._skipped_any or counts.barred)
        if counts.runs_left <= 0 and not is_complete:
            return pb.STOP_REASON_MAX_RUNS
        return pb.STOP_REASON_EXHAUSTED if is_complete else pb.STOP_REASON_NO_NEW_INPUTS

    def _catch_up(self) -> None:
        """In a small space a pass needs every input, so those left over from slow batches are run one at a time."""
        for batch, requests, inputs in self._left_over[:]:
            for request, args in zip(requests, inputs, strict=True):
                if self._context.counts.runs_left > 0:
                    results = self._context.pair.probe([request], is_patient=True)
                    self._judge_batch(_Work(batch, [request], [args]), results)

    def _try_the_top(self) -> None:
        context = self._context
        if (
            self._has_tried_the_top
            or not context.counts.inputs
            or context.counts.runs_left <= 0
            or context.budget.is_past_wall
        ):
            return
        with suppress(OutOfTime), context.budget.overtime(_TOP_SECONDS), watchdog.enforcing(context.budget.check):
            if (batch := next(self.plan.top_batches(), None)) and batch.inputs:
                requests = context.pair.encode_all(batch.inputs)
                self._judge_batch(_Work(batch, requests, batch.inputs), context.pair.probe(requests, is_large=True))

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
            encoded = zip(self._context.pair.encode_all(batch.inputs), batch.inputs, strict=True)
            fresh = {
                request: args
                for request, args in encoded
                if counts.offered.add(request) and request not in counts.barred
            }
            self.plan.credit(batch, len(fresh))
            self.passed_sample.await_runs(fresh)
            yield _Work(batch, list(fresh), list(fresh.values()))

    def _judge_batch(self, work: _Work, results: Iterator[tuple[RawOutcome, RawOutcome | None]]) -> None:
        self._passed = []
        self._has_tried_the_top |= work.batch.lane.is_early
        try:
            self._judge_results(work, results)
        finally:  # what passed before the time ran out counts too
            self._take_stock(work)

    def _judge_results(self, work: _Work, results: Iterator[tuple[RawOutcome, RawOutcome | None]]) -> None:
        context, lane, done, strikes = self._context, work.batch.lane, 0, 0
        while done < len(work.requests) and strikes < _MOST_STRIKES:
            result = next(results, None)
            if result is None:  # the budget of runs is used up
                break
            agreed, odd = self._agreements(work, done, chain([result], results))
            done += agreed
            if odd is None:
                break
            done += 1
            strikes += isinstance(odd.actual, Fault) or (isinstance(odd.expected, Fault) and not lane.is_large)
            if is_answer(odd.actual) and gave_out(odd.expected):
                self._keep_unchecked(odd)
            if lane.is_the_users:
                context.judge.legality.vouch_for(odd.request)
            with context.budget.overtime():  # a checker or a validator may have to run
                suspect = context.judge.examine(odd)
            if not suspect and isinstance(odd.actual, bytes) and is_answer(odd.actual):
                self._passed.append((done - 1, odd.actual, odd.expected))
            self.unjudged += bool(suspect and suspect.kind == "timeout" and suspect.is_note)
            if not suspect or not self._investigator.is_worth_it(suspect):
                continue
            if lane.is_early and suspect.kind != "timeout":
                self._held.append(suspect)
                self._slow_families[odd.request] = lane.family
                continue
            # A designed input was made to be slow, so it does not wait for larger ones that may be slower.
            is_due = (
                lane.is_designed or self.plan.feedback_lanes.growth.is_at_the_top(suspect.args)
            ) and not suspect.is_note
            is_due &= not lane.is_early
            if suspect.kind == "timeout" and not is_due and not context.spec.is_example_sized(suspect.args):
                self._slow.append(suspect)
                self._slow_families[odd.request] = lane.family
                continue
            self._investigate(suspect, work.requests[done:])
            strikes += not suspect.doubt and not isinstance(odd.actual, Fault)
            results = context.pair.probe(work.requests[done:][: max(0, context.counts.runs_left)])
        if strikes >= _MOST_STRIKES or (strikes and strikes == len(work.requests)):
            self.plan.rest(work.batch)
        self._skipped_any |= bool(strikes) or done < len(work.requests)
        if done < len(work.requests) and context.counts.inputs < FEWEST_INPUTS_FOR_A_FIX:
            self._left_over.append(_Work(work.batch, work.requests[done:], work.inputs[done:]))
        self.passed_sample.note_runs(work.requests[:done])
        _log.debug(
            "cycle %d, %s: ran %d of %d inputs of up to %d bytes, with %d strikes",
            *(work.batch.cycle, lane.family, done, len(work.requests), max(map(len, work.requests)), strikes),
        )

    def _keep_unchecked(self, trial: Trial) -> None:
        self.least_unchecked_bytes = min(self.least_unchecked_bytes, max(len(trial.request), _SMALL_BYTES))
        kept, room = list[Trial](), _MOST_UNCHECKED_BYTES
        for each in sorted([*self.unchecked, trial], key=lambda each: -len(each.request)):
            if len(each.request) <= room or not kept:
                kept.append(each)
                room = max(room - len(each.request), _MOST_UNCHECKED_BYTES // 100)
        self.unchecked = kept[:_MOST_UNCHECKED]

    def _take_stock(self, work: _Work) -> None:
        lane, has_oracle = work.batch.lane, bool(self._context.pair.oracle)
        useful = [each for each in self._passed if is_answer(each[2])] if has_oracle else self._passed
        chosen = self.passed_sample.sample(useful or self._passed, lane)
        sample = [Trial(work.inputs[at], work.requests[at], actual, expected) for at, actual, expected in chosen]
        self.passed_sample.keep(sample, lane)
        self.passed_sample.measure([work.inputs[at] for at, *_ in self._passed], [work.inputs[at] for at, *_ in useful])
        telling = [trial.args for trial in sample if useful and len(trial.request) <= _MOST_LEARNT_BYTES]
        self.plan.reward(work.batch, len(useful), telling)

    def _note_slow_pass(self, trial: Trial) -> None:
        """It overran the search's short limit, and then answered within the whole one."""
        self.passed_sample.measure(
            [trial.args], [trial.args] if is_answer(trial.expected) or not self._context.pair.oracle else []
        )

    def _agreements(
        self, work: _Work, start: int, results: Iterator[tuple[RawOutcome, RawOutcome | None]]
    ) -> tuple[int, Trial | None]:
        """Counts its way past the calls that plainly passed, and returns their number and the next one, if any."""
        counts, stated, disputed = (
            self._context.counts,
            self._context.judge.stated_answers,
            self._context.judge.disputed,
        )
        at, inputs, compared, silent = start, 0, 0, 0
        try:
            for actual, expected in results:
                request = work.requests[at]
                answered, vouched = is_answer(actual), is_answer(expected)
                if request not in counts.shrunk:
                    inputs += 1
                    compared += answered and (vouched or request in stated)
                    silent += not vouched and expected is not None
                if vouched:
                    self._note_answer(expected)
                agrees = actual == expected or (expected is None and request not in stated)
                if not (answered and agrees) or request in disputed:
                    trial = Trial(work.inputs[at], request, actual, expected)
                    self._first_unanswered = self._first_unanswered or (None if vouched else trial)
                    return at - start, trial
                self._passed.append((at, actual, expected))
                at += 1
            return at - start, None
        finally:
            counts.count(work.batch.lane.family, inputs, compared, silent)

    def _note_answer(self, answer: RawOutcome | None) -> None:
        if not self.saw_informative_answer:
            self._oracle_answered = True
            self.saw_informative_answer = isinstance(answer, bytes) and not answer.startswith(_UNINFORMATIVE)

    def _investigate(self, suspect: Failure, rest_of_batch: Iterable[bytes] = ()) -> None:
        self._context.counts.waiting = {*rest_of_batch, *(self._upcoming.requests if self._upcoming else ())}
        if claim := self._investigator.investigate(suspect):
            self._context.counts.found_by = self._slow_families.get(suspect.trial.request, self._family)
            raise _Found(claim)

    def _settle_slow(self, most: int) -> None:
        """Large inputs that overran the probe wait until now: each costs up to the whole time limit.

        The largest goes first, since it breaks the limit by the widest margin, and so on any machine.
        """
        while self._held:
            self._investigate(self._held.pop())
        slow = sorted(self._slow, key=lambda suspect: (len(suspect.trial.request), suspect.trial.request))
        self._slow = []
        for suspect in [each for each in reversed(slow) if not each.is_note][:most]:
            if self._investigator.is_worth_it(suspect):
                self._investigate(suspect)
            if not self._context.budget.seconds_left:  # each of the others is smaller, and would take as long again
                return
        doubted = [each for each in slow if each.is_note]
        # For a note, the smallest is the more telling.
        for suspect in doubted[:1] + doubted[1:][-1:]:
            if self._slow_notes < _MOST_SLOW_NOTES and self._investigator.is_worth_it(suspect):
                self._slow_notes += 1
                self._investigate(suspect)

    def _check_oracle_speaks(self) -> None:
        if self._context.pair.oracle and self._first_unanswered and not self._oracle_answered:
            raise reference.answers_nothing(self._context.spec, self._first_unanswered, self._context.counts.inputs)
