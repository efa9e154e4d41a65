"""An attack, step by step."""

from contextlib import suppress
from dataclasses import dataclass

from counterexample.errors import InvalidInput
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_LOADING, STEP_SEARCHING, Event, RunEnded
from counterexample_orchestrator.attack import messages, notes, oracle
from counterexample_orchestrator.attack.case import Case, Claim
from counterexample_orchestrator.attack.duel import Duel
from counterexample_orchestrator.attack.hunt import Hunt
from counterexample_orchestrator.attack.judge import Judge
from counterexample_orchestrator.attack.reporter import Reporter
from counterexample_orchestrator.attack.tally import Tally
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import Fault
from counterexample_orchestrator.problem.examples import UNSTATED
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.values import Args
from counterexample_orchestrator.runs.budget import Budget, OutOfTime
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.search import order
from counterexample_orchestrator.search.conform import simplest
from counterexample_orchestrator.search.fitting import fit
from counterexample_orchestrator.search.plan import Plan, Stream


@dataclass(frozen=True)
class AttackJob:
    spec: Spec
    backend: Backend
    budget: Budget
    seed: int
    trust_code: bool
    skip_examples: bool

    def __call__(self, run: Run) -> RunEnded:
        tally = Tally(self.budget.max_runs)
        reporter = Reporter(run, self.budget, tally)
        run.record(Event(understood=messages.spec_message(self.spec)))
        for remark in self.spec.remarks:
            reporter.note(remark)
        with Duel(self.backend, self.spec, self.trust_code, reporter.watch) as duel:
            case = Case(self.spec, duel, Judge(self.spec, duel.solution.code.lost_names), self.budget, tally, reporter)
            try:
                ended = self._attack(case, run)
            except oracle.OracleUnreliable as reason:
                ended = RunEnded(verdict=pb.VERDICT_ORACLE_UNRELIABLE, explanation=messages.text(str(reason)))
        ended.state = pb.RUN_STATE_FINISHED
        ended.stats.CopyFrom(reporter.stats())
        return ended

    def _attack(self, case: Case, run: Run) -> RunEnded:
        case.reporter.step(STEP_LOADING)
        case.duel.load()
        examples = self._vet_examples(case)

        case.budget.start()
        case.reporter.step(STEP_SEARCHING)
        designed = self._vet_generators(case)
        plan = Plan(self.spec, examples, self.seed, designed)
        hunt = Hunt(case, plan)
        ended = RunEnded(stop_reason=hunt.run(), answers_checked=bool(case.duel.oracle))

        if hunt.claim:
            run.record(Event(found=_finding(case, hunt.claim)))
            ended.verdict = pb.VERDICT_ORDER_DEPENDENT if hunt.claim.earlier else pb.VERDICT_COUNTEREXAMPLE
        elif case.tally.inputs:
            _note_weak_evidence(case, hunt)
            ended.verdict = pb.VERDICT_SURVIVED
        elif plan.has_given_inputs or (ended.stop_reason == pb.STOP_REASON_MAX_SECONDS and plan.is_young):
            ended.verdict, ended.answers_checked = pb.VERDICT_INCONCLUSIVE, False
            out_of_time = ended.stop_reason == pb.STOP_REASON_MAX_SECONDS
            ended.explanation = "no input was run; " + ("raise --max-seconds" if out_of_time else "all were skipped")
        else:
            listed = "; ".join(each.quote or each.expression for each in self.spec.allowed.constraints)
            raise InvalidInput(
                "no input was found that meets all the constraints, so they may contradict each other: "
                f"{listed[:1000]}. If they do not, add an example that meets them"
            )
        return ended

    def _vet_examples(self, case: Case) -> list[Args]:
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
        for example, conflict in oracle.odd_examples(spec, duel, case.judge, examples) if duel.oracle else ():
            case.reporter.note(f"An example was dropped: {conflict}.")
            case.tally.barred.add(duel.encode(example.args))
        case.judge.stated_answers = {duel.encode(e.args): e.expected for e in examples if e.expected is not UNSTATED}
        return [example.args for example in examples]

    def _vet_generators(self, case: Case) -> list[Stream]:
        if not self.spec.generators:
            return []
        from counterexample_orchestrator.search.families.designed import Designed  # it loads pydantic

        usable: list[Stream] = []
        with suppress(OutOfTime):  # the search then ends at once, and says so
            for family in (Designed(generator, self.spec) for generator in self.spec.generators):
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
