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
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.jobs.attack import messages, notes, oracle, passing, size_limits, vetting
from counterexample_orchestrator.jobs.attack.arena import Arena
from counterexample_orchestrator.jobs.attack.case import Case, Claim
from counterexample_orchestrator.jobs.attack.claims import UNCONFIRMED
from counterexample_orchestrator.jobs.attack.hunt import Hunt
from counterexample_orchestrator.jobs.attack.instruments import Instruments
from counterexample_orchestrator.jobs.attack.judge import Failure
from counterexample_orchestrator.jobs.attack.legality import Legality
from counterexample_orchestrator.jobs.attack.preparation import Help, Preparation, Prepared
from counterexample_orchestrator.jobs.attack.reporter import open_books
from counterexample_orchestrator.jobs.attack.strength import Assessor
from counterexample_orchestrator.jobs.attack.tally import Tally
from counterexample_orchestrator.runs import evidence
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.memory import OutOfMemory
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.runs.watchdog import Overrun
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.jobs.attack.counsel import Counsel
    from counterexample_orchestrator.jobs.attack.deputies import Deputies


@dataclass(frozen=True)
class AttackJob:
    spec: Spec
    backend: Backend
    budget: Budget
    seed: int
    trust_code: bool
    skip_examples: bool
    help: Help | None = None
    suggestions: Sequence[str] = ()
    afresh: bool = False
    skip_mutation: bool = False
    skip_families: Sequence[str] = ()

    def __call__(self, run: Run) -> RunEnded:
        if self.help and self.help.submission.problem:
            size_limits.check_statement(self.help.submission.problem.text)
        size_limits.check(self.spec)
        tally = Tally(self.budget.max_runs)
        with open_books(run, self.budget, tally) as (reporter, caller), ExitStack() as stack:
            run.record(Event(understood=messages.spec_message(self.spec)))
            backend, (spec, panel, counsel, validator) = self.backend.paid_by(caller.account), Prepared(self.spec)
            if self.help:
                recall = (lambda _: None) if self.afresh or self.help.is_replayed else run.kept_replies.recall
                preparation = Preparation(self.help, spec, caller, self.budget, reporter, recall)
                spec, panel, counsel, validator = preparation.carry_out(backend, self.trust_code, stack)
                size_limits.check(spec)  # a model may have read more constraints
            for remark in spec.remarks:
                reporter.note(remark)
            for suggestion in self.suggestions:
                reporter.suggest(suggestion)
            arena = Arena(run, backend, self.trust_code, self.budget, panel)
            if spec.tools.generator or (spec.tools.validator and not validator):
                from counterexample_orchestrator.jobs.attack.users_programs import engage

                spec, program, generated = engage(spec, backend, self.trust_code, self.seed, reporter, stack)
                arena, validator = arena._replace(generated=generated), validator or program
            arena = arena._replace(legality=Legality(validator, counsel.authors.validator if counsel else None))
            try:
                with (
                    arena.case(spec, self.budget, tally, reporter) as case,
                    Instruments(backend, case, traces="guided" not in self.skip_families) as instruments,
                ):
                    ended, claim = self._attack(arena, case, instruments, counsel)
            except oracle.OracleUnreliable as reason:
                ended, claim = (
                    RunEnded(verdict=pb.VERDICT_ORACLE_UNRELIABLE, explanation=messages.text(str(reason))),
                    None,
                )
            self.budget.stop()
            if counsel:
                _keep_replies(run, counsel, ended)
            if claim and not claim.earlier:
                run.counterexamples.remember(*self._identity, claim.failure.args)
            if claim and counsel:
                try:
                    self._follow_up(arena, case, claim, counsel)
                except (Overrun, OutOfMemory) as limit:  # the finding stands without it
                    reporter.setback("No fix was found", str(limit) or "the orchestrator ran out of memory")
        ended.state = pb.RUN_STATE_FINISHED
        ended.stats.CopyFrom(reporter.stats())
        return ended

    def _follow_up(self, arena: Arena, case: Case, claim: Claim, counsel: "Counsel") -> None:
        """The explanation is written while the fix is, and does not wait for the fix to be attacked."""
        explain_once = cache(partial(counsel.explain, counsel.begin_explaining(case.finding(claim))))
        if self.help and self.help.fixes:
            from counterexample_orchestrator.jobs.attack.fixing import fix

            fix(arena, case, claim, counsel, self.help, self.seed, before_attacking=explain_once)
        explain_once()

    @cached_property
    def _identity(self) -> tuple[str, str]:
        """Of the problem and of the solution. Without a statement, the reference is what stays the same."""
        spec, statement = self.spec, self.help and self.help.submission.problem
        described = statement or (spec.reference and spec.reference.file)
        words = described.text if described else f"{spec.solution.file.name} {spec.solution.function.name}"
        return digest(" ".join(words.split()), str(len(spec.parameters))), digest(spec.solution.file.text)

    def _earlier(self, run: Run, spec: Spec) -> list[Args]:
        return [] if self.afresh else list(filter(spec.allowed.contains, run.counterexamples.recall(*self._identity)))

    def _attack(
        self, arena: Arena, case: Case, instruments: Instruments, counsel: "Counsel | None"
    ) -> tuple[RunEnded, Claim | None]:
        examples = vetting.vet_examples(case, self.skip_examples, counsel.authors.dissent if counsel else ())

        case.budget.start()
        case.reporter.step(STEP_SEARCHING)
        awaited = counsel.generators(case.spec, self.seed) if counsel else ()
        designed, earlier = vetting.vet_generators(case, self.seed), self._earlier(arena.run, case.spec)
        generated, probes = arena.generated(), instruments.probes
        plan = Plan(case.spec, examples, self.seed, designed, awaited, earlier, generated, probes, self.skip_families)
        assessor = Assessor(case, instruments, self.seed, mutates=not self.skip_mutation)
        deputies = counsel and _deputies(case, counsel, self.seed)

        def review(hunt: Hunt, cycle: int) -> None:
            if deputies:
                deputies.appoint(hunt)
            assessor.review(hunt, cycle)

        hunt = Hunt(case, plan, instruments, review)
        ended = RunEnded(
            stop_reason=hunt.run(), answers_checked=bool(case.duel.oracle) or case.spec.calling.is_interactive
        )
        case.budget.stop()

        impasse = case.judge.panel and case.judge.panel.impasse
        if hunt.claim:
            _announce(case, hunt.claim)
            ended.verdict = pb.VERDICT_ORDER_DEPENDENT if hunt.claim.earlier else pb.VERDICT_COUNTEREXAMPLE
            if impasse and not case.duel.oracle:
                case.reporter.note(f"This finding needed no oracle, and {impasse[1]}.")
        elif hunt.suspect and not (impasse and impasse[0] == pb.VERDICT_ORACLE_UNRELIABLE):
            ended.verdict, ended.explanation = pb.VERDICT_INCONCLUSIVE, _announce_suspect(case, hunt.suspect)
            if impasse:
                case.reporter.note(f"Besides, {impasse[1]}.")
        elif (trouble := case.judge.interactor_trouble) and case.judge.troubled_runs > case.tally.inputs / 2:
            ended.verdict, ended.answers_checked = pb.VERDICT_ORACLE_UNRELIABLE, False
            ended.explanation = messages.text(f"on most inputs, such as {trouble}. Correct it, or its input's format")
        elif impasse:
            ended.verdict, ended.explanation, ended.answers_checked = impasse[0], messages.text(impasse[1]), False
        elif case.tally.inputs:
            _note_weak_evidence(case, hunt)
            conclusion = evidence.conclude(passing.work_of(case, hunt, ended.stop_reason))
            ended.verdict, ended.explanation = conclusion.verdict, messages.text(conclusion.reason)
            if conclusion.is_pass:
                strength = assessor.strength(hunt, ended.stop_reason == pb.STOP_REASON_EXHAUSTED)
                case.reporter.record(Event(assessed=strength))
        elif plan.has_given_inputs or (ended.stop_reason == pb.STOP_REASON_MAX_SECONDS and plan.is_young):
            ended.verdict, ended.answers_checked = pb.VERDICT_INCONCLUSIVE, False
            flag = "--max-wall-seconds" if case.budget.is_past_wall else "--max-seconds"
            out_of_time = ended.stop_reason == pb.STOP_REASON_MAX_SECONDS
            ended.explanation = "no input was run; " + (f"raise {flag}" if out_of_time else "all were skipped")
        else:
            listed = "; ".join(each.quote or each.expression for each in case.spec.allowed.constraints)
            raise InvalidInput(
                "no input was found that meets all the constraints, so they may contradict each other: "
                f"{listed[:1000]}. If they do not, add an example that meets them"
            )
        return ended, hunt.claim


def _keep_replies(run: Run, counsel: "Counsel", ended: RunEnded) -> None:
    """An oracle that proved unreliable is written anew next time."""
    accepted = dict(counsel.asker.accepted)
    if ended.verdict == pb.VERDICT_ORACLE_UNRELIABLE:
        run.kept_replies.forget(accepted.keys())
    else:
        run.kept_replies.keep({key: call for key, call in accepted.items() if not call.was_kept})


def _deputies(case: Case, counsel: "Counsel", seed: int) -> "Deputies":
    from counterexample_orchestrator.jobs.attack.deputies import Deputies

    return Deputies(case, counsel, seed)


def _announce(case: Case, claim: Claim) -> None:
    case.reporter.record(Event(found=case.finding(claim)))
    _, _, actual, expected, _ = claim.failure
    freely = case.spec.comparison._replace(any_order=True)
    is_reordered = expected and isinstance(actual, Answer) and freely.same(expected.value, actual.value)
    if is_reordered and not case.spec.calling.stdin:
        case.reporter.suggest(notes.ONLY_THE_ORDER)
    if claim.failure.kind == "wrong_answer" and case.duel.rests_on_the_deputy(claim.failure.trial.request):
        case.reporter.note(notes.BY_FAST_ORACLES)
    if claim.growth:
        case.reporter.record(Event(grew=claim.growth))


def _announce_suspect(case: Case, failure: Failure) -> str:
    assert failure.doubt
    sentences = map(messages.text, failure.doubt.sentences(case.spec, failure.args))
    reason, panel = failure.doubt.reason, case.judge.panel
    if failure.doubt is UNCONFIRMED and panel and panel.vacancy:
        reason += f" ({panel.vacancy[1]})"
    suspect = pb.Suspect(finding=case.finding(Claim(failure)), reason=messages.text(reason), sentences=sentences)
    case.reporter.record(Event(suspect=suspect))
    return messages.text(f"{notes.summary(case.spec, failure)}; but {suspect.reason}")


def _note_weak_evidence(case: Case, hunt: Hunt) -> None:
    tally = case.tally
    if case.duel.oracle and not hunt.saw_informative_answer:
        case.reporter.note(notes.NOTHING_TO_COMPARE)
    if case.judge.interactor_trouble:
        case.reporter.note(f"Some inputs say nothing about the solution, such as {case.judge.interactor_trouble}.")
    if (rejected := case.judge.legality.first_rejected) is not None:
        case.reporter.note(notes.rejected_by_the_validator(case.spec, rejected))
    if case.spec.calling.is_opaque:
        case.reporter.note(notes.ONLY_GENERATED)
    if tally.oracle_silent > tally.inputs / 2:
        case.reporter.note(notes.mostly_unanswered(tally.oracle_silent, tally.inputs))
