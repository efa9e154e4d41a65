"""An attack, step by step."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from counterexample.errors import InvalidInput
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_LOADING, STEP_SEARCHING, Event, RunEnded
from counterexample_orchestrator.attack import messages, notes, oracle
from counterexample_orchestrator.attack.case import Case, Claim
from counterexample_orchestrator.attack.duel import Duel
from counterexample_orchestrator.attack.hunt import Hunt
from counterexample_orchestrator.attack.judge import Judge
from counterexample_orchestrator.attack.preparation import Help, Preparation
from counterexample_orchestrator.attack.reporter import Reporter
from counterexample_orchestrator.attack.tally import Tally
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import Answer, Fault
from counterexample_orchestrator.models.provider import Caller
from counterexample_orchestrator.problem.examples import UNSTATED
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.values import Args, Value
from counterexample_orchestrator.runs.budget import Budget, OutOfTime
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.search import order
from counterexample_orchestrator.search.conform import simplest
from counterexample_orchestrator.search.fitting import fit
from counterexample_orchestrator.search.plan import Plan, Stream

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.attack.counsel import Counsel

# For a call still in progress at the end. One that is given up stays charged at its worst case.
_GRACE_SECONDS = 3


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

    def __call__(self, run: Run) -> RunEnded:
        tally, account = Tally(self.budget.max_runs), run.open_account(self.budget.max_nano_usd)
        reporter, caller = Reporter(run, self.budget, tally, account), Caller(run, account)
        backend = self.backend.paid_by(account)
        run.record(Event(understood=messages.spec_message(self.spec)))
        with ExitStack() as stack:
            stack.callback(reporter.close_account)
            stack.callback(lambda: caller.hang_up(0 if run.cancelled.is_set() else _GRACE_SECONDS))
            spec, counsel = self.spec, None
            if self.help:
                preparation = Preparation(self.help, spec, caller, self.budget, reporter)
                spec, counsel = preparation.carry_out(backend, self.trust_code, stack)
            for remark in spec.remarks:
                reporter.note(remark)
            for suggestion in self.suggestions:
                reporter.suggest(suggestion)
            duel = stack.enter_context(Duel(backend, spec, self.trust_code, reporter.watch))
            judge = Judge(spec, duel.solution.code.lost_names, counsel.authors.panel if counsel else None)
            try:
                ended = self._attack(Case(spec, duel, judge, self.budget, tally, reporter), counsel)
            except oracle.OracleUnreliable as reason:
                ended = RunEnded(verdict=pb.VERDICT_ORACLE_UNRELIABLE, explanation=messages.text(str(reason)))
        ended.state = pb.RUN_STATE_FINISHED
        ended.stats.CopyFrom(reporter.stats())
        return ended

    def _attack(self, case: Case, counsel: "Counsel | None") -> RunEnded:
        case.reporter.step(STEP_LOADING)
        case.duel.load()
        examples = self._vet_examples(case, counsel.authors.dissent if counsel else [])

        case.budget.start()
        case.reporter.step(STEP_SEARCHING)
        awaited = counsel.generators(case.spec, self.seed) if counsel else ()
        plan = Plan(case.spec, examples, self.seed, self._vet_generators(case), awaited)
        hunt = Hunt(case, plan)
        ended = RunEnded(stop_reason=hunt.run(), answers_checked=bool(case.duel.oracle))

        if hunt.claim:
            finding = _finding(case, hunt.claim)
            case.reporter.record(Event(found=finding))
            ended.verdict = pb.VERDICT_ORDER_DEPENDENT if hunt.claim.earlier else pb.VERDICT_COUNTEREXAMPLE
            if counsel:
                with case.budget.paused():
                    counsel.explain(finding)
        elif impasse := case.judge.panel and case.judge.panel.impasse:
            ended.verdict, ended.explanation, ended.answers_checked = impasse[0], messages.text(impasse[1]), False
        elif case.tally.inputs:
            _note_weak_evidence(case, hunt)
            ended.verdict = pb.VERDICT_SURVIVED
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
        return ended

    def _vet_examples(self, case: Case, dissent: list[tuple[Args, Value]]) -> list[Args]:
        """Returns the inputs of the examples that are to be run."""
        spec, duel = case.spec, case.duel
        examples = [example for example in spec.examples if spec.allowed.contains(example.args)]
        if self.skip_examples:
            case.tally.barred.update(duel.encode(example.args) for example in examples)
            examples = []
        smallest = min((example.args for example in examples), key=order.rank, default=None)
        smallest = fit(tuple(map(simplest, spec.shaped.domains)), spec.shaped) if smallest is None else smallest
        if smallest is not None and duel.encode(smallest) not in case.tally.barred:
            duel.calibrate(smallest)
        if oracle.uses_comma_operator(spec, duel, case.judge, examples):
            case.reporter.note(notes.COMMA_OPERATOR)
            examples = [example._replace(expected=example.expected[-1]) for example in examples]
        is_untested = duel.oracle and not spec.oracle_is_proposed
        # A model may have misread an example, and its reading must not discredit the user's reference.
        stated = [] if spec.examples_are_proposed else [each for each in examples if each.expected is not UNSTATED]
        for example, conflict in oracle.odd_examples(spec, duel, case.judge, stated) if is_untested else ():
            case.reporter.note(f"An example was dropped: {conflict}.")
            case.tally.barred.add(duel.encode(example.args))
        case.judge.stated_answers = {duel.encode(each.args): each.expected for each in stated}
        for args, answer in [] if duel.oracle else dissent:
            # Where a failed oracle and the solution both contradict an example, it may be the example that is wrong.
            actual = (
                outcomes.read(duel.replay([request]))
                if (request := duel.encode(args)) not in case.tally.barred
                else None
            )
            if isinstance(actual, Answer) and spec.comparison.same(answer, actual.value):
                case.tally.barred.add(request)
        return [example.args for example in examples]

    def _vet_generators(self, case: Case) -> list[Stream]:
        if not case.spec.generators:
            return []
        from counterexample_orchestrator.search.families.designed import Designed  # it loads pydantic

        usable: list[Stream] = []
        with suppress(OutOfTime):  # the search then ends at once, and says so
            for family in (Designed(generator, case.spec) for generator in case.spec.generators):
                case.reporter.watch()
                if problem := family.problem(self.seed):
                    case.reporter.note(f"The generator {family.generator.name!r} was dropped: {problem}.")
                else:
                    usable.append(family.inputs)
        return usable


def _finding(case: Case, claim: Claim) -> pb.Finding:
    actual = claim.failure.actual
    line_text = case.judge.line_text(actual.line) if isinstance(actual, Fault) else ""
    return messages.finding_message(case.spec, claim.failure, line_text, claim.earlier)


def _note_weak_evidence(case: Case, hunt: Hunt) -> None:
    tally = case.tally
    if case.duel.oracle and not hunt.saw_informative_answer:
        case.reporter.note(notes.NOTHING_TO_COMPARE)
    if tally.oracle_silent > tally.inputs / 2:
        case.reporter.note(notes.mostly_unanswered(tally.oracle_silent, tally.inputs))
