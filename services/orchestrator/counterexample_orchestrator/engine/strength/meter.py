"""What a pass is worth: what the inputs reached, how large and how thorough they were, and what they would catch."""

from collections.abc import Callable
from contextlib import suppress
from itertools import groupby

from counterexample.remedies import Remedy
from counterexample.v1 import strength_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SCORING, STEP_SEARCHING
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.passed_sample import PassedSample
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.engine.strength.mutation import MutationScore
from counterexample_orchestrator.languages.surveys import Span, Survey
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.search import exhaustive_range, sizes
from counterexample_orchestrator.spec.values import Args

_TRACED_AT_ONCE = 300
# Scoring mutants in the course of the search has this share of its time, and at most so many seconds.
_SCORING_SHARE, _MOST_SCORING_SECONDS = 0.2, 30.0
# Each part of the assessment has this long after the search. The mutants also have what it left of its budget.
_BOX_SECONDS, _TRACING_SECONDS, _MUTATION_SECONDS = 0.4, 0.8, 1.5
_LEAST_SHARE = 0.05
_CYCLES_BEFORE_SCORING = 3
_MOST_LINES, _LONGEST_LINE = 50, 200


class StrengthMeter:
    def __init__(self, context: SearchContext, profiler: Profiler, seed: int, *, mutates: bool) -> None:
        self._context = context
        self._profiler = profiler
        self._seed = seed
        self._mutates = mutates and profiler.are_available and bool(context.pair.oracle)
        self._scoring: MutationScore | None = None

    def on_cycle(self, search: ProgramSearch, cycle: int) -> None:
        """Mutants are scored once in the course of the search, so that little of that work is left for after it."""
        if cycle < _CYCLES_BEFORE_SCORING or self._scoring or not self._mutates:
            return
        budget = self._context.budget
        seconds = min(_MOST_SCORING_SECONDS, _SCORING_SHARE * budget.max_seconds, budget.seconds_left)
        self._score(search.passed_sample, seconds)
        self._context.reporter.step(STEP_SEARCHING)

    def strength(self, search: ProgramSearch, is_exhausted: bool) -> pb.Strength:
        context, passed_sample, strength = self._context, search.passed_sample, pb.Strength()
        context.reporter.step(STEP_SCORING)
        self._add_largest(strength, passed_sample)
        if not is_exhausted:
            strength.unreached.extend(
                pb.UnreachedSize(quantity=messages.text(size.quantity), stated=str(size.most), reached=str(reached))
                for size, reached in passed_sample.unreached.items()
            )
        if is_exhausted:
            strength.exhausted_range, strength.exhausted_inputs = (
                "all that the constraints allow",
                context.counts.inputs,
            )
        elif context.counts.offered.is_exact and not context.spec.calling.is_opaque:
            with suppress(exhaustive_range.NoBox), watchdog.within(self._share * _BOX_SECONDS):
                self._add_box(strength, lambda args: passed_sample.was_run(context.pair.encode(args)))
        self._add_coverage(strength, search)
        self._add_mutation(strength, passed_sample)
        return strength

    def _add_largest(self, strength: pb.Strength, passed_sample: PassedSample) -> None:
        spec, largest, checked = self._context.spec, passed_sample.largest, passed_sample.largest_checked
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
        spec = self._context.spec
        caveat = "The exhaustive range leaves out inputs that break what the examples suggest."
        for box in exhaustive_range.growing(
            spec.claimable, was_run
        ):  # each stands, should the time end before the next
            is_partial = any(spec.allowed.contains(args) and not was_run(args) for args in box.left_out)
            if is_partial and caveat not in strength.caveats:
                strength.caveats.append(caveat)
            strength.exhausted_range, strength.exhausted_inputs = messages.text(box.description), box.inputs

    def _add_coverage(self, strength: pb.Strength, search: ProgramSearch) -> None:
        if not self._profiler.can_trace:
            strength.caveats.append("Coverage needs the `guided` family, our own sandbox, and no interactor.")
            return
        traced = self._profiler.solution
        traced.load()
        if not (traced.works and traced.source):
            why = "its traced copy does not build" if traced.source else "its language, or its size, rules that out"
            strength.caveats.append(f"The solution's coverage was not measured: {why}.")
            return
        survey = traced.source.survey
        unseen, count = set(range(survey.counters)), 0
        with watchdog.within(self._share * _TRACING_SECONDS + self._spare_seconds):
            for batch in self._worth_tracing(search):
                for trace in filter(None, traced.submit(batch) if unseen else ()):
                    unseen, count = {at for at in unseen if trace.path[at] == "0"}, count + 1
        if not count:
            strength.caveats.append("The solution's coverage was not measured: no traced call came to an end.")
            return
        strength.coverage.CopyFrom(_coverage(survey, unseen, self._context))
        if unseen and count < self._context.counts.inputs:
            strength.caveats.append(
                f"Coverage was measured on {count:,} of the {self._context.counts.inputs:,} inputs."
            )

    def _worth_tracing(self, search: ProgramSearch) -> list[list[bytes]]:
        """Returns the requests to trace, in batches. The sample alone may lack the one input that reached a line."""
        passed_sample = search.passed_sample
        telling = filter(passed_sample.was_run, self._context.pair.encode_all(search.plan.feedback_lanes.discoveries))
        small = list(dict.fromkeys([*telling, *(trial.request for trial in passed_sample.small)]))
        largest = [] if passed_sample.largest.args is None else [self._context.pair.encode(passed_sample.largest.args)]
        large = {*largest, *(trial.request for trial in passed_sample.large)} - set(small)
        batches = [small[at : at + _TRACED_AT_ONCE] for at in range(0, len(small), _TRACED_AT_ONCE)]
        return batches + [[single] for single in sorted(large, key=lambda request: (len(request), request))]

    def _add_mutation(self, strength: pb.Strength, passed_sample: PassedSample) -> None:
        if not (scoring := self._score(passed_sample, self._share * _MUTATION_SECONDS + self._spare_seconds)):
            return
        mutation = scoring.message()
        if scoring.do_not_build:
            strength.caveats.append("No mutant was run: the copy that holds them does not build.")
        elif unscored := len(scoring.changes) - mutation.mutants:
            strength.caveats.append(
                f"{unscored} of {len(scoring.changes)} slips were not tried; {Remedy.MORE_SECONDS}."
            )
        elif unfinished := scoring.unfinished(passed_sample):
            strength.caveats.append(
                f"{unfinished} of the slips not caught met only some inputs; {Remedy.MORE_SECONDS}."
            )
        if mutation.mutants:
            strength.mutation.CopyFrom(mutation)

    @property
    def _share(self) -> float:
        """The assessment is shorter where slow calls have used up the time after the budget."""
        whole = _BOX_SECONDS + _TRACING_SECONDS + _MUTATION_SECONDS
        return min(1.0, max(_LEAST_SHARE, self._context.budget.seconds_left_with_grace / whole))

    @property
    def _spare_seconds(self) -> float:
        """Coverage and mutation each get half of what a search that ended early has left."""
        return min(_MOST_SCORING_SECONDS, self._context.budget.seconds_left / 2)

    def _score(self, passed_sample: PassedSample, seconds: float) -> MutationScore | None:
        from counterexample_orchestrator.execution.variants import source_of

        context = self._context
        if not self._scoring and self._mutates and (source := source_of(context.pair.solution.code)):
            self._scoring = MutationScore(self._profiler, context, source, self._seed)
        if self._scoring:
            context.reporter.step(STEP_SCORING)
            self._scoring.score(passed_sample, seconds)
        return self._scoring


def _coverage(survey: Survey, unseen: set[int], context: SearchContext) -> pb.Coverage:
    def written(span: Span) -> str:
        return messages.text(" ".join(survey.source[span.start : span.end].decode().split())[:_LONGEST_LINE])

    def unreached(statement: Span) -> pb.SourceLine:
        """The statement may be only the second half of a line such as `if x: return 1`."""
        text = written(statement) if survey.before(statement).strip() else context.judge.line_text(statement.line)
        return pb.SourceLine(line=statement.line, text=messages.text(text))

    first = len(survey.blocks)
    missed = sorted(
        statement for at, block in enumerate(survey.blocks) if at in unseen for statement in block.statements
    )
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
        one_sided=sorted(one_sided, key=lambda condition: condition.line)[:_MOST_LINES],
    )
