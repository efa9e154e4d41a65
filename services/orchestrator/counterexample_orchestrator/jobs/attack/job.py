"""An attack, step by step."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_SEARCHING, Event, RunEnded
from counterexample_orchestrator.engine.claims import UNCONFIRMED
from counterexample_orchestrator.engine.programs import notes, passing, vetting
from counterexample_orchestrator.engine.programs.context import Claim, SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.engine.programs.recheck import Arena
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.engine.strength.meter import StrengthMeter
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.jobs.attack import size_limits
from counterexample_orchestrator.jobs.attack.preparation import ModelOptions, Preparation, Prepared
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.oracles.legality import Legality
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.reporter import open_books
from counterexample_orchestrator.runs import evidence
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.memory import OutOfMemory
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.runs.watchdog import Overrun
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
    from counterexample_orchestrator.oracles.fast_oracles import FastOracles


@dataclass(frozen=True)
class AttackJob:
    spec: Spec
    backend: Backend
    budget: Budget
    seed: int
    trust_code: bool
    skip_examples: bool
    options: ModelOptions | None = None
    suggestions: Sequence[str] = ()
    afresh: bool = False
    skip_mutation: bool = False
    skip_families: Sequence[str] = ()

    def __call__(self, run: Run) -> RunEnded:
        if self.options and self.options.submission.problem:
            size_limits.check_statement(self.options.submission.problem.text)
        size_limits.check(self.spec)
        counts = InputCounts(self.budget.max_runs)
        with open_books(run, self.budget, counts) as (reporter, caller), ExitStack() as stack:
            run.record(Event(understood=messages.spec_message(self.spec)))
            backend, (spec, opinions, model_steps, validator) = (
                self.backend.paid_by(caller.account),
                Prepared(self.spec),
            )
            if self.options:
                recall = (lambda _: None) if self.afresh or self.options.is_replayed else run.kept_replies.recall
                preparation = Preparation(self.options, spec, caller, self.budget, reporter, recall)
                spec, opinions, model_steps, validator = preparation.carry_out(backend, self.trust_code, stack)
                size_limits.check(spec)  # a model may have read more constraints
            for remark in spec.remarks:
                reporter.note(remark)
            for suggestion in self.suggestions:
                reporter.suggest(suggestion)
            arena = Arena(run, backend, self.trust_code, self.budget, opinions)
            if spec.tools.generator or (spec.tools.validator and not validator):
                from counterexample_orchestrator.oracles.users_programs import engage

                spec, program, generated = engage(spec, backend, self.trust_code, self.seed, reporter, stack)
                arena, validator = arena._replace(generated=generated), validator or program
            arena = arena._replace(legality=Legality(validator, model_steps.writer.validator if model_steps else None))
            try:
                with (
                    arena.context(spec, self.budget, counts, reporter) as context,
                    Profiler(backend, context, traces="guided" not in self.skip_families) as profiler,
                ):
                    ended, claim = self._attack(arena, context, profiler, model_steps)
            except reference.OracleUnreliable as reason:
                ended, claim = (
                    RunEnded(verdict=pb.VERDICT_ORACLE_UNRELIABLE, explanation=messages.text(str(reason))),
                    None,
                )
            self.budget.stop()
            if model_steps:
                _keep_replies(run, model_steps, ended)
            if claim and not claim.earlier:
                run.counterexamples.remember(*self._identity, claim.failure.args)
            if claim and model_steps:
                try:
                    self._follow_up(arena, context, claim, model_steps)
                except (Overrun, OutOfMemory) as limit:  # the finding stands without it
                    reporter.setback("No fix was found", str(limit) or "the orchestrator ran out of memory")
        ended.state = pb.RUN_STATE_FINISHED
        ended.stats.CopyFrom(reporter.stats())
        return ended

    def _follow_up(self, arena: Arena, context: SearchContext, claim: Claim, model_steps: "ModelSteps") -> None:
        """The explanation is written while the fix is, and does not wait for the fix to be attacked."""
        explain_once = cache(partial(model_steps.explain, model_steps.begin_explaining(context.finding(claim))))
        if self.options and self.options.fixes:
            from counterexample_orchestrator.jobs.attack.fixing import fix

            fix(arena, context, claim, model_steps, self.options, self.seed, before_attacking=explain_once)
        explain_once()

    @cached_property
    def _identity(self) -> tuple[str, str]:
        """Of the problem and of the solution. Without a statement, the reference is what stays the same."""
        spec, statement = self.spec, self.options and self.options.submission.problem
        described = statement or (spec.reference and spec.reference.file)
        words = described.text if described else f"{spec.solution.file.name} {spec.solution.function.name}"
        return digest(" ".join(words.split()), str(len(spec.parameters))), digest(spec.solution.file.text)

    def _earlier(self, run: Run, spec: Spec) -> list[Args]:
        return [] if self.afresh else list(filter(spec.allowed.contains, run.counterexamples.recall(*self._identity)))

    def _attack(
        self, arena: Arena, context: SearchContext, profiler: Profiler, model_steps: "ModelSteps | None"
    ) -> tuple[RunEnded, Claim | None]:
        examples = vetting.vet_examples(context, self.skip_examples, model_steps.writer.dissent if model_steps else ())

        context.budget.start()
        context.reporter.step(STEP_SEARCHING)
        awaited = model_steps.generators(context.spec, self.seed) if model_steps else ()
        designed, earlier = vetting.vet_generators(context, self.seed), self._earlier(arena.run, context.spec)
        generated, probes = arena.generated(), profiler.probes
        plan = Plan(
            context.spec, examples, self.seed, designed, awaited, earlier, generated, probes, self.skip_families
        )
        meter = StrengthMeter(context, profiler, self.seed, mutates=not self.skip_mutation)
        fast_oracles = model_steps and _fast_oracles(context, model_steps, self.seed)

        def review(search: ProgramSearch, cycle: int) -> None:
            if fast_oracles:
                fast_oracles.use_fast_oracle(search)
            meter.review(search, cycle)

        search = ProgramSearch(context, plan, profiler, review)
        ended = RunEnded(
            stop_reason=search.run(), answers_checked=bool(context.pair.oracle) or context.spec.calling.is_interactive
        )
        context.budget.stop()

        undecided = context.judge.opinions and context.judge.opinions.undecided
        if search.claim:
            _announce(context, search.claim)
            ended.verdict = pb.VERDICT_ORDER_DEPENDENT if search.claim.earlier else pb.VERDICT_COUNTEREXAMPLE
            if undecided and not context.pair.oracle:
                context.reporter.note(f"This finding needed no oracle, and {undecided[1]}.")
        elif search.suspect and not (undecided and undecided[0] == pb.VERDICT_ORACLE_UNRELIABLE):
            ended.verdict, ended.explanation = pb.VERDICT_INCONCLUSIVE, _announce_suspect(context, search.suspect)
            if undecided:
                context.reporter.note(f"Besides, {undecided[1]}.")
        elif (trouble := context.judge.interactor_trouble) and context.judge.troubled_runs > context.counts.inputs / 2:
            ended.verdict, ended.answers_checked = pb.VERDICT_ORACLE_UNRELIABLE, False
            ended.explanation = messages.text(f"on most inputs, such as {trouble}. Correct it, or its input's format")
        elif undecided:
            ended.verdict, ended.explanation, ended.answers_checked = undecided[0], messages.text(undecided[1]), False
        elif context.counts.inputs:
            _note_weak_evidence(context, search)
            conclusion = evidence.conclude(passing.work_of(context, search, ended.stop_reason))
            ended.verdict, ended.explanation = conclusion.verdict, messages.text(conclusion.reason)
            if conclusion.is_pass:
                strength = meter.strength(search, ended.stop_reason == pb.STOP_REASON_EXHAUSTED)
                context.reporter.record(Event(assessed=strength))
        elif plan.has_given_inputs or (ended.stop_reason == pb.STOP_REASON_MAX_SECONDS and plan.is_young):
            ended.verdict, ended.answers_checked = pb.VERDICT_INCONCLUSIVE, False
            flag = "--max-wall-seconds" if context.budget.is_past_wall else "--max-seconds"
            out_of_time = ended.stop_reason == pb.STOP_REASON_MAX_SECONDS
            ended.explanation = "no input was run; " + (f"raise {flag}" if out_of_time else "all were skipped")
        else:
            listed = "; ".join(each.quote or each.expression for each in context.spec.allowed.constraints)
            raise InvalidInput(
                "no input was found that meets all the constraints, so they may contradict each other: "
                f"{listed[:1000]}. If they do not, add an example that meets them"
            )
        return ended, search.claim


def _keep_replies(run: Run, model_steps: "ModelSteps", ended: RunEnded) -> None:
    """An oracle that proved unreliable is written anew next time."""
    accepted = dict(model_steps.asker.accepted)
    if ended.verdict == pb.VERDICT_ORACLE_UNRELIABLE:
        run.kept_replies.forget(accepted.keys())
    else:
        run.kept_replies.keep({key: call for key, call in accepted.items() if not call.was_kept})


def _fast_oracles(context: SearchContext, model_steps: "ModelSteps", seed: int) -> "FastOracles":
    from counterexample_orchestrator.oracles.fast_oracles import FastOracles

    return FastOracles(context, model_steps, seed)


def _announce(context: SearchContext, claim: Claim) -> None:
    context.reporter.record(Event(found=context.finding(claim)))
    _, _, actual, expected, _ = claim.failure
    freely = context.spec.comparison._replace(any_order=True)
    is_reordered = expected and isinstance(actual, Answer) and freely.same(expected.value, actual.value)
    if is_reordered and not context.spec.calling.stdin:
        context.reporter.suggest(notes.ONLY_THE_ORDER)
    if claim.failure.kind == "wrong_answer" and context.pair.rests_on_fast_oracle(claim.failure.trial.request):
        context.reporter.note(notes.BY_FAST_ORACLES)
    if claim.growth:
        context.reporter.record(Event(grew=claim.growth))


def _announce_suspect(context: SearchContext, failure: Failure) -> str:
    assert failure.doubt
    sentences = map(messages.text, failure.doubt.sentences(context.spec, failure.args))
    reason, opinions = failure.doubt.reason, context.judge.opinions
    if failure.doubt is UNCONFIRMED and opinions and opinions.missing:
        reason += f" ({opinions.missing[1]})"
    suspect = pb.Suspect(finding=context.finding(Claim(failure)), reason=messages.text(reason), sentences=sentences)
    context.reporter.record(Event(suspect=suspect))
    return messages.text(f"{notes.summary(context.spec, failure)}; but {suspect.reason}")


def _note_weak_evidence(context: SearchContext, search: ProgramSearch) -> None:
    counts = context.counts
    if context.pair.oracle and not search.saw_informative_answer:
        context.reporter.note(notes.NOTHING_TO_COMPARE)
    if context.judge.interactor_trouble:
        context.reporter.note(
            f"Some inputs say nothing about the solution, such as {context.judge.interactor_trouble}."
        )
    if (rejected := context.judge.legality.first_rejected) is not None:
        context.reporter.note(notes.rejected_by_the_validator(context.spec, rejected))
    if context.spec.calling.is_opaque:
        context.reporter.note(notes.ONLY_GENERATED)
    if counts.oracle_silent > counts.inputs / 2:
        context.reporter.note(notes.mostly_unanswered(counts.oracle_silent, counts.inputs))
