"""Setting up a search: the run's own, or one more for a rule."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from counterexample.v1.events_pb2 import STEP_LOADING
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.attack.case import Case, Claim
from counterexample_orchestrator.jobs.attack.duel import Duel, Trial
from counterexample_orchestrator.jobs.attack.judge import Judge
from counterexample_orchestrator.jobs.attack.legality import Legality
from counterexample_orchestrator.jobs.attack.reporter import Aside, Reporter
from counterexample_orchestrator.jobs.attack.tally import Tally
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.jobs.attack.panel import Panel

_MOST_OF_A_TRAIL = 30


class Arena(NamedTuple):
    run: Run
    backend: Backend
    trust_code: bool
    budget: Budget
    panel: "Panel | None" = None
    legality: Legality | None = None
    # The inputs of the user's generator.
    generated: Callable[[], Iterator[Args] | None] = lambda: None

    @contextmanager
    def case(self, spec: Spec, budget: Budget, tally: Tally, reporter: Reporter) -> Iterator[Case]:
        """With both programs loaded in new jails. Raises InvalidInput if one fails as it loads."""
        with Duel(self.backend, spec, self.trust_code, reporter.watch) as duel:
            reporter.step(STEP_LOADING)
            duel.appoint(self.panel.deputy if self.panel else None)
            duel.load()
            yield Case(
                spec,
                duel,
                Judge(spec, duel.solution.code.lost_names, self.panel, self.legality, duel.rests_on_the_deputy),
                budget,
                tally,
                reporter,
            )

    @contextmanager
    def aside(self, spec: Spec, most_inputs: int) -> Iterator[Case]:
        """With a budget of its own, which nothing before it can have used up."""
        budget, tally = self.budget.afresh(), Tally(most_inputs, shrinks_freely=True)
        with self.case(spec, budget, tally, Aside(self.run, budget, tally)) as case:
            yield case


def fails_again(case: Case, args: Args, earlier: Sequence[Args] = ()) -> Claim | None:
    failure = case.judge.examine(case.duel.alone(args, list(map(case.duel.encode, earlier))))
    return Claim(failure, tuple(earlier)) if failure and not failure.doubt and case.judge.is_backed(failure) else None


def first_to_fail(case: Case, inputs: Sequence[Args]) -> Claim | None:
    """They are tried together, and a suspect alone."""
    requests = list(map(case.duel.encode, inputs))
    results = list(case.duel.probe(requests))
    trials = (Trial(args, request, *pair) for args, request, pair in zip(inputs, requests, results, strict=True))
    return next(filter(None, (fails_again(case, each.args) for each in trials if case.judge.examine(each))), None)


def still_stands(case: Case, claim: Claim) -> Claim | None:
    """Also on the inputs that it was shrunk from, which no model has seen. Those of a slow call are slow to try."""
    unseen = () if claim.failure.resource else claim.trail[:_MOST_OF_A_TRAIL]
    return fails_again(case, claim.failure.args, claim.earlier) or first_to_fail(case, unseen[::-1])


def told(case: Case, claim: Claim) -> tuple[str, str]:
    """The call that fails, and what was measured."""
    finding = case.finding(claim)
    sample = "; ".join(each.text for each in (*finding.earlier_calls, finding.call))
    evidence = [
        f"expected {finding.expected}, got {finding.actual}" if finding.HasField("expected") else finding.actual
    ]
    evidence += [f"first difference at {finding.difference}"] if finding.difference else []
    evidence += [f"{case.spec.solution.file.name}:{finding.line}: {finding.line_text}"] if finding.line else []
    evidence += [finding.transcript] if finding.transcript else []
    evidence += ["it passes alone, and fails after the calls before it"] if claim.earlier else []
    return sample, "\n".join(evidence)
