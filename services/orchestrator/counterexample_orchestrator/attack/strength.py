"""What a pass is worth: what the inputs reached, how large and how thorough they were, and what they would catch."""

import time
from contextlib import suppress

from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SCORING, STEP_SEARCHING
from counterexample_orchestrator.attack import messages
from counterexample_orchestrator.attack.case import Case
from counterexample_orchestrator.attack.hunt import Hunt
from counterexample_orchestrator.attack.instruments import Instruments
from counterexample_orchestrator.attack.mutation import Scoring
from counterexample_orchestrator.attack.record import Record
from counterexample_orchestrator.problem.surveys.model import Survey
from counterexample_orchestrator.search import boxes, sizes

_TRACING_SECONDS, _TRACED_AT_ONCE = 2.0, 300
# Each of the two rounds of scoring has this share of the search's time, within these bounds.
_SCORING_SHARE, _SCORING_SECONDS = 0.3, (2.0, 30.0)
_CYCLES_BEFORE_SCORING = 3
_MOST_LINES = 50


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
        if record.largest is not None and sizes.counts_members(case.spec.allowed.domains):
            strength.largest_size = record.largest_size
        if record.largest is not None:
            strength.largest_call = messages.text(case.spec.call_text(record.largest))
        if is_exhausted:
            strength.exhausted_range, strength.exhausted_inputs = "all that the constraints allow", case.tally.inputs
        elif case.tally.offered.is_exact and not case.spec.calling.is_opaque:
            with suppress(boxes.NoBox):
                box = boxes.largest(case.spec.fair, lambda args: record.was_run(case.duel.encode(args)))
                strength.exhausted_range, strength.exhausted_inputs = messages.text(box.description), box.inputs
        self._add_coverage(strength, record)
        self._add_mutation(strength, record)
        return strength

    def _add_coverage(self, strength: pb.Strength, record: Record) -> None:
        if not self._instruments.can_trace:
            strength.caveats.append("Coverage needs the `guided` family, our own sandbox, and no interactor.")
            return
        traced = self._instruments.solution
        traced.load()
        if not (traced.works and traced.source):
            why = "its traced copy does not build" if traced.source else "its language, or its size, rules that out"
            strength.caveats.append(f"The solution's coverage was not measured: {why}.")
            return
        survey, small = traced.source.survey, [each.request for each in record.small]
        batches = [small[at : at + _TRACED_AT_ONCE] for at in range(0, len(small), _TRACED_AT_ONCE)]
        batches += sorted(([each.request] for each in record.large), key=lambda batch: len(batch[0]))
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
            strength.caveats.append(f"Coverage is that of the {count:,} inputs that were traced.")

    def _add_mutation(self, strength: pb.Strength, record: Record) -> None:
        if not (scoring := self._score(record)):
            return
        mutation = scoring.message()
        if scoring.do_not_build:
            strength.caveats.append("No mutant was run: the copy that holds them does not build.")
        elif unscored := len(scoring.changes) - mutation.mutants:
            strength.caveats.append(f"There was no time to run {unscored} more of the mutants.")
        if mutation.mutants:
            strength.mutation.CopyFrom(mutation)

    def _score(self, record: Record) -> Scoring | None:
        from counterexample_orchestrator.execution.variants import source_of

        case = self._case
        if not self._scoring and self._mutates and (source := source_of(case.duel.solution.code)):
            self._scoring = Scoring(self._instruments.backend, case, source, self._seed)
        if self._scoring:
            case.reporter.step(STEP_SCORING)
            least, most = _SCORING_SECONDS
            self._scoring.score(record, max(least, min(most, _SCORING_SHARE * case.budget.max_seconds)))
        return self._scoring


def _coverage(survey: Survey, unseen: set[int], case: Case) -> pb.Coverage:
    def line(number: int, remark: str = "") -> pb.SourceLine:
        return pb.SourceLine(line=number, text=messages.text(case.judge.line_text(number)), remark=remark)

    first = len(survey.blocks)
    missed = {number for at, block in enumerate(survey.blocks) if at in unseen for number in block.lines}
    one_sided = []
    for at, span in enumerate(survey.conditions):
        never = [word for side, word in enumerate(("true", "false")) if first + 2 * at + side in unseen]
        if len(never) == 1:
            written = " ".join(survey.source[span.start : span.end].decode().split())[:200]
            one_sided.append(pb.SourceLine(line=span.line, text=messages.text(written), remark=f"never {never[0]}"))
    return pb.Coverage(
        branches=1 + 2 * len(survey.conditions),
        branches_taken=1 + sum(at not in unseen for at in range(first, survey.counters)),
        never_reached=map(line, sorted(missed)[:_MOST_LINES]),
        one_sided=sorted(one_sided, key=lambda each: each.line)[:_MOST_LINES],
    )
