"""From a search that has ended to the attack's verdict."""

from collections.abc import Sequence
from dataclasses import replace

from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event, RunEnded
from counterexample_orchestrator.engine.claims import UNCONFIRMED
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs import notes, passing
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.jobs.attack import advice
from counterexample_orchestrator.oracles.comparing import same_in_any_order
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs import evidence


def conclude(
    context: SearchContext, search: ProgramSearch, stop: pb.StopReason.ValueType, omissions: Sequence[str] = ()
) -> RunEnded:
    """Reports what was found, and returns the ending. Raises InvalidInput if no input could be made at all."""
    judge, undecided = context.judge, context.judge.opinions.undecided

    def ending(verdict: pb.Verdict.ValueType, explanation: str = "", *, is_judged: bool = True) -> RunEnded:
        is_checked = is_judged and (bool(context.pair.oracle) or context.spec.calling.is_interactive)
        said = messages.text(explanation)
        return RunEnded(verdict=verdict, explanation=said, stop_reason=stop, answers_checked=is_checked)

    if search.claim:
        _announce(context, search.claim)
        if undecided and not context.pair.oracle:
            context.reporter.note(f"This finding needed no oracle, and {undecided.reason}.")
        return ending(pb.VERDICT_ORDER_DEPENDENT if search.claim.earlier else pb.VERDICT_COUNTEREXAMPLE)
    if search.suspect and not (undecided and undecided.verdict == pb.VERDICT_ORACLE_UNRELIABLE):
        explanation = _announce_suspect(context, search.suspect)
        if undecided:
            context.reporter.note(f"Besides, {undecided.reason}.")
        return ending(pb.VERDICT_INCONCLUSIVE, explanation)
    if judge.interactor_trouble and judge.troubled_runs > context.counts.inputs / 2:
        explanation = f"on most inputs, such as {judge.interactor_trouble}. Correct it, or its input's format"
        return ending(pb.VERDICT_ORACLE_UNRELIABLE, explanation, is_judged=False)
    if undecided:
        return ending(*undecided, is_judged=False)
    if not context.counts.inputs:
        return ending(pb.VERDICT_INCONCLUSIVE, _why_nothing_ran(context, search, stop), is_judged=False)
    _note_weak_evidence(context, search)
    return ending(*evidence.conclude(replace(passing.work_of(context, search, stop), omissions=omissions)))


def _why_nothing_ran(context: SearchContext, search: ProgramSearch, stop: pb.StopReason.ValueType) -> str:
    is_out_of_time = stop == pb.STOP_REASON_MAX_SECONDS
    if search.plan.has_given_inputs or (is_out_of_time and search.plan.is_young):
        remedy = Remedy.MORE_WALL_SECONDS if context.budget.is_past_wall else Remedy.MORE_SECONDS
        return "no input was run; " + (remedy if is_out_of_time else "all were skipped")
    listed = "; ".join(constraint.quote or constraint.expression for constraint in context.spec.allowed.constraints)
    raise InvalidInput(
        "no input was found that meets all the constraints, so they may contradict each other: "
        f"{listed[:1000]}. If they do not, add an example that meets them"
    )


def _announce(context: SearchContext, claim: Claim[Failure]) -> None:
    context.reporter.record(Event(found=context.finding(claim)))
    actual, expected = claim.failure.actual, claim.failure.expected
    is_reordered = (
        expected and isinstance(actual, Answer) and same_in_any_order(context.spec, expected.value, actual.value)
    )
    if is_reordered and not context.spec.calling.stdin:
        context.reporter.suggest(advice.ONLY_THE_ORDER)
    if complaint := claim.failure.complaint:
        context.reporter.note(f"Several answers can be right, and this one is wrong, since {complaint}.")
    if claim.failure.kind == "wrong_answer" and context.pair.rests_on_fast_oracle(claim.failure.trial.request):
        context.reporter.note(advice.BY_FAST_ORACLES)
    if context.counts.found_by == "collisions":
        context.reporter.note(advice.BY_COLLISIONS)
    if claim.growth:
        context.reporter.record(Event(grew=claim.growth))


def _announce_suspect(context: SearchContext, failure: Failure) -> str:
    assert failure.doubt
    sentences = map(messages.text, failure.doubt.sentences(context.spec, failure.args))
    if (undecided := context.judge.legality.first_undecided) is not None:
        context.reporter.note(advice.undecided_by_the_validator(context.spec, undecided))
    reason, opinions = failure.doubt.reason, context.judge.opinions
    if failure.doubt is UNCONFIRMED and opinions.missing:
        reason += f" ({opinions.missing.reason})"
    suspect = pb.Suspect(finding=context.finding(Claim(failure)), reason=messages.text(reason), sentences=sentences)
    suspect.likely_rules.extend(rule.expression for rule in context.spec.unlike_the_examples(failure.args))
    context.reporter.record(Event(suspect=suspect))
    return f"{notes.summary(context.spec, failure)}; but {suspect.reason}"


def _note_weak_evidence(context: SearchContext, search: ProgramSearch) -> None:
    counts = context.counts
    if context.pair.oracle and not search.agreements.saw_informative_answer:
        context.reporter.note(advice.NOTHING_TO_COMPARE)
    if context.judge.interactor_trouble:
        context.reporter.note(
            f"Some inputs say nothing about the solution, such as {context.judge.interactor_trouble}."
        )
    if (rejected := context.judge.legality.first_rejected) is not None:
        context.reporter.note(advice.rejected_by_the_validator(context.spec, rejected))
    if context.spec.calling.is_opaque:
        context.reporter.note(advice.ONLY_GENERATED)
    if counts.oracle_silent > counts.inputs / 2:
        context.reporter.note(advice.mostly_unanswered(counts.oracle_silent, counts.inputs))
