"""What a pass is worth: what the inputs reached, how large and how thorough they were, and what they would catch."""

import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SCORING, STEP_SEARCHING
from counterexample_orchestrator.attack import messages
from counterexample_orchestrator.attack.case import Case
from counterexample_orchestrator.attack.hunt import Hunt
from counterexample_orchestrator.attack.instruments import Instruments
from counterexample_orchestrator.attack.mutation import Scoring
from counterexample_orchestrator.attack.record import Record
from counterexample_orchestrator.problem.surveys.model import Span, Survey
from counterexample_orchestrator.problem.values import Args
from counterexample_orchestrator.search import boxes, sizes

_TRACING_SECONDS, _TRACED_AT_ONCE = 2.0, 300
# Each of the two rounds of scoring has this share of the search's time, within these bounds.
_SCORING_SHARE, _SCORING_SECONDS = 0.3, (2.0, 30.0)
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
        with self._case.budget.paused():
            if scoring := self._score(hunt.record):
                hunt.plan.seekers.direct(scoring.doubtful_blocks)
        self._case.reporter.step(STEP_SEARCHING)

    def strength(self, hunt: Hunt, is_exhausted: bool) -> pb.Strength:
        case, record, strength = self._case, hunt.record, pb.Strength()
        case.reporter.step(STEP_SCORING)
        self._add_largest(strength, record)
        if is_exhausted:
            strength.exhausted_range, strength.exhausted_inputs = "all that the constraints allow", case.tally.inputs
        elif case.tally.offered.is_exact and not case.spec.calling.is_opaque:
            with suppress(boxes.NoBox):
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
        box = boxes.largest(spec.fair, was_run)
        strength.exhausted_range, strength.exhausted_inputs = messages.text(box.description), box.inputs
        if any(spec.allowed.contains(args) and not was_run(args) for args in box.left_out):
            strength.caveats.append("The exhaustive range leaves out inputs that break what the examples suggest.")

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
        survey, batches = traced.source.survey, self._worth_tracing(hunt)
        unseen, deadline, count = set(range(survey.counters)), time.monotonic() + _TRACING_SECONDS, 0
        for batch in batches:
            if unseen and time.monotonic() < deadline:
                paths = [each.path for each in traced.submit(batch) if each]
                unseen, count = {at for at in unseen if all(path[at] == "0" for path in paths)}, count + len(paths)
        if not count:
            strength.caveats.append("The solution's coverage was not measured: no traced call came to an end.")
            return
        strength.coverage.CopyFrom(_coverage(survey, unseen, self._case))
        if unseen and count < self._case.tally.inputs:
            strength.caveats.append(f"Coverage was measured on {count:,} of the {self._case.tally.inputs:,} inputs.")

    def _worth_tracing(self, hunt: Hunt) -> list[list[bytes]]:
        """In batches. The sample alone may lack the one input that reached a line."""
        record = hunt.record
        telling = filter(record.was_run, self._case.duel.encode_all(hunt.plan.seekers.discoveries))
        small = list(dict.fromkeys([*telling, *(each.request for each in record.small)]))
        large = {record.largest.request, *(each.request for each in record.large)} - {b"", *small}
        batches = [small[at : at + _TRACED_AT_ONCE] for at in range(0, len(small), _TRACED_AT_ONCE)]
        return batches + [[each] for each in sorted(large, key=lambda request: (len(request), request))]

    def _add_mutation(self, strength: pb.Strength, record: Record) -> None:
        if not (scoring := self._score(record)):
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

    def _score(self, record: Record) -> Scoring | None:
        from counterexample_orchestrator.execution.variants import source_of

        case = self._case
        if not self._scoring and self._mutates and (source := source_of(case.duel.solution.code)):
            self._scoring = Scoring(self._instruments, case, source, self._seed)
        if self._scoring:
            case.reporter.step(STEP_SCORING)
            least, most = _SCORING_SECONDS
            self._scoring.score(record, max(least, min(most, _SCORING_SHARE * case.budget.max_seconds)))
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
