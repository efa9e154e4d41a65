"""What a pass is worth: what the inputs reached, how large and how thorough they were, and what they would catch."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SCORING, STEP_SEARCHING
from counterexample_orchestrator.jobs.attack import messages
from counterexample_orchestrator.jobs.attack.case import Case
from counterexample_orchestrator.jobs.attack.hunt import Hunt
from counterexample_orchestrator.jobs.attack.instruments import Instruments
from counterexample_orchestrator.jobs.attack.mutation import Scoring
from counterexample_orchestrator.jobs.attack.record import Record
from counterexample_orchestrator.languages.instrumentation.model import Span, Survey
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.search import exhaustive_range, sizes
from counterexample_orchestrator.spec.values import Args

_TRACED_AT_ONCE = 300
# Scoring mutants in the course of the search has this share of its time, and at most so many seconds.
_SCORING_SHARE, _MOST_SCORING_SECONDS = 0.2, 30.0
# Each part of the assessment has this long after the search. The mutants also have what it left of its budget.
_BOX_SECONDS, _TRACING_SECONDS, _MUTATION_SECONDS = 0.4, 0.8, 1.5
_CYCLES_BEFORE_SCORING = 3
_MOST_LINES, _LONGEST_LINE = 50, 200


class Assessor:
    def __init__(self, case: Case, instruments: Instruments, seed: int, *, mutates: bool) -> None:
        self._case = case
        self._instruments = instruments
        self._seed = seed
        self._mutates = mutates and instruments.are_available and bool(case.duel.oracle)
        self._scoring: Scoring | None = None

    def review(self, hunt: Hunt, cycle: int) -> None:
        """Once in the course of the search, so that the mutants that survive can direct the rest of it."""
        if cycle < _CYCLES_BEFORE_SCORING or self._scoring or not self._mutates:
            return
        budget = self._case.budget
        seconds = min(_MOST_SCORING_SECONDS, _SCORING_SHARE * budget.max_seconds, budget.seconds_left)
        if scoring := self._score(hunt.record, seconds):
            hunt.plan.feedback_lanes.direct(scoring.doubtful_blocks)
        self._case.reporter.step(STEP_SEARCHING)

    def strength(self, hunt: Hunt, is_exhausted: bool) -> pb.Strength:
        case, record, strength = self._case, hunt.record, pb.Strength()
        case.reporter.step(STEP_SCORING)
        self._add_largest(strength, record)
        if not is_exhausted:
            strength.unreached.extend(
                pb.UnreachedSize(quantity=messages.text(size.quantity), stated=str(size.most), reached=str(reached))
                for size, reached in record.unreached.items()
            )
        if is_exhausted:
            strength.exhausted_range, strength.exhausted_inputs = "all that the constraints allow", case.tally.inputs
        elif case.tally.offered.is_exact and not case.spec.calling.is_opaque:
            with suppress(exhaustive_range.NoBox), watchdog.within(_BOX_SECONDS):
                self._add_box(strength, lambda args: record.was_run(case.duel.encode(args)))
        self._add_coverage(strength, hunt)
        self._add_mutation(strength, record)
        return strength

    def _add_largest(self, strength: pb.Strength, record: Record) -> None:
        spec, largest, checked = self._case.spec, record.largest, record.largest_checked
        if largest.args is None:
            return
        strength.largest_call = messages.text(spec.call_text(largest.args))
        if sizes.counts_members(spec.allowed.domains):
            strength.largest_size = largest.size
        if 0 < checked.size <= largest.size / 2:
            strength.caveats.append(
                f"The oracle answered up to size {checked.size:,}; larger inputs tested only crashes, time and memory."
            )

    def _add_box(self, strength: pb.Strength, was_run: Callable[[Args], bool]) -> None:
        spec = self._case.spec
        caveat = "The exhaustive range leaves out inputs that break what the examples suggest."
        for box in exhaustive_range.growing(spec.fair, was_run):  # each stands, should the time end before the next
            is_partial = any(spec.allowed.contains(args) and not was_run(args) for args in box.left_out)
            if is_partial and caveat not in strength.caveats:
                strength.caveats.append(caveat)
            strength.exhausted_range, strength.exhausted_inputs = messages.text(box.description), box.inputs

    def _add_coverage(self, strength: pb.Strength, hunt: Hunt) -> None:
        if not self._instruments.can_trace:
            strength.caveats.append("Coverage needs the `guided` family, our own sandbox, and no interactor.")
            return
        traced = self._instruments.solution
        traced.load()
        if not (traced.works and traced.source):
            why = "its traced copy does not build" if traced.source else "its language, or its size, rules that out"
            strength.caveats.append(f"The solution's coverage was not measured: {why}.")
            return
        survey = traced.source.survey
        unseen, count = set(range(survey.counters)), 0
        with watchdog.within(_TRACING_SECONDS + self._spare_seconds):
            for batch in self._worth_tracing(hunt):
                for trace in filter(None, traced.submit(batch) if unseen else ()):
                    unseen, count = {at for at in unseen if trace.path[at] == "0"}, count + 1
        if not count:
            strength.caveats.append("The solution's coverage was not measured: no traced call came to an end.")
            return
        strength.coverage.CopyFrom(_coverage(survey, unseen, self._case))
        if unseen and count < self._case.tally.inputs:
            strength.caveats.append(f"Coverage was measured on {count:,} of the {self._case.tally.inputs:,} inputs.")

    def _worth_tracing(self, hunt: Hunt) -> list[list[bytes]]:
        """In batches. The sample alone may lack the one input that reached a line."""
        record = hunt.record
        telling = filter(record.was_run, self._case.duel.encode_all(hunt.plan.feedback_lanes.discoveries))
        small = list(dict.fromkeys([*telling, *(each.request for each in record.small)]))
        largest = [] if record.largest.args is None else [self._case.duel.encode(record.largest.args)]
        large = {*largest, *(each.request for each in record.large)} - set(small)
        batches = [small[at : at + _TRACED_AT_ONCE] for at in range(0, len(small), _TRACED_AT_ONCE)]
        return batches + [[each] for each in sorted(large, key=lambda request: (len(request), request))]

    def _add_mutation(self, strength: pb.Strength, record: Record) -> None:
        if not (scoring := self._score(record, _MUTATION_SECONDS + self._spare_seconds)):
            return
        mutation = scoring.message()
        if scoring.do_not_build:
            strength.caveats.append("No mutant was run: the copy that holds them does not build.")
        elif unscored := len(scoring.changes) - mutation.mutants:
            strength.caveats.append(f"{unscored} of {len(scoring.changes)} slips were not tried; raise --max-seconds.")
        elif unfinished := scoring.unfinished(record):
            strength.caveats.append(f"{unfinished} of the slips not caught met only some inputs; raise --max-seconds.")
        if mutation.mutants:
            strength.mutation.CopyFrom(mutation)

    @property
    def _spare_seconds(self) -> float:
        """Half of what a search that ended early has left, for each of the two parts that can use it."""
        return min(_MOST_SCORING_SECONDS, self._case.budget.seconds_left / 2)

    def _score(self, record: Record, seconds: float) -> Scoring | None:
        from counterexample_orchestrator.execution.variants import source_of

        case = self._case
        if not self._scoring and self._mutates and (source := source_of(case.duel.solution.code)):
            self._scoring = Scoring(self._instruments, case, source, self._seed)
        if self._scoring:
            case.reporter.step(STEP_SCORING)
            self._scoring.score(record, seconds)
        return self._scoring


def _coverage(survey: Survey, unseen: set[int], case: Case) -> pb.Coverage:
    def written(span: Span) -> str:
        return messages.text(" ".join(survey.source[span.start : span.end].decode().split())[:_LONGEST_LINE])

    def unreached(statement: Span) -> pb.SourceLine:
        """Of `if x: return 1`, it may be only the second half."""
        text = written(statement) if survey.before(statement).strip() else case.judge.line_text(statement.line)
        return pb.SourceLine(line=statement.line, text=messages.text(text))

    first = len(survey.blocks)
    missed = sorted(each for at, block in enumerate(survey.blocks) if at in unseen for each in block.statements)
    first_on_each_line = [next(spans) for _, spans in groupby(missed, key=lambda span: span.line)]
    one_sided = []
    for at, span in enumerate(survey.conditions):
        never = [word for side, word in enumerate(("true", "false")) if first + 2 * at + side in unseen]
        if len(never) == 1:
            one_sided.append(pb.SourceLine(line=span.line, text=written(span), remark=f"never {never[0]}"))
    return pb.Coverage(
        branches=1 + 2 * len(survey.conditions),
        branches_taken=1 + sum(at not in unseen for at in range(first, survey.counters)),
        never_reached=map(unreached, first_on_each_line[:_MOST_LINES]),
        one_sided=sorted(one_sided, key=lambda each: each.line)[:_MOST_LINES],
    )
