"""Setting up a search: the run's own, or one more for a rule."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from counterexample.v1.events_pb2 import STEP_LOADING
from counterexample_orchestrator.engine.programs.context import Claim, SearchContext
from counterexample_orchestrator.engine.programs.judge import Judge
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.oracles.legality import Legality
from counterexample_orchestrator.oracles.program_pair import ProgramPair, Trial
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.reporter import QuietReporter, Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.oracles.second_opinions import SecondOpinions

_MOST_OF_A_TRAIL = 30


class Arena(NamedTuple):
    run: Run
    backend: Backend
    trust_code: bool
    budget: Budget
    opinions: "SecondOpinions | None" = None
    legality: Legality | None = None
    # The inputs of the user's generator.
    generated: Callable[[], Iterator[Args] | None] = lambda: None

    @contextmanager
    def context(self, spec: Spec, budget: Budget, counts: InputCounts, reporter: Reporter) -> Iterator[SearchContext]:
        """With both programs loaded in new jails. Raises InvalidInput if one fails as it loads."""
        with ProgramPair(self.backend, spec, self.trust_code, reporter.watch) as pair:
            reporter.step(STEP_LOADING)
            pair.use_fast_oracle(self.opinions.fast_oracle if self.opinions else None)
            pair.load()
            yield SearchContext(
                spec,
                pair,
                Judge(spec, pair.solution.code.lost_names, self.opinions, self.legality, pair.rests_on_fast_oracle),
                budget,
                counts,
                reporter,
            )

    @contextmanager
    def aside(self, spec: Spec, most_inputs: int) -> Iterator[SearchContext]:
        """With a budget of its own, which nothing before it can have used up."""
        budget, counts = self.budget.afresh(), InputCounts(most_inputs, shrinks_freely=True)
        with self.context(spec, budget, counts, QuietReporter(self.run, budget, counts)) as context:
            yield context


def fails_again(context: SearchContext, args: Args, earlier: Sequence[Args] = ()) -> Claim | None:
    failure = context.judge.examine(context.pair.alone(args, list(map(context.pair.encode, earlier))))
    return (
        Claim(failure, tuple(earlier)) if failure and not failure.doubt and context.judge.is_backed(failure) else None
    )


def first_to_fail(context: SearchContext, inputs: Sequence[Args]) -> Claim | None:
    """They are tried together, and a suspect alone."""
    requests = list(map(context.pair.encode, inputs))
    results = list(context.pair.probe(requests))
    trials = (Trial(args, request, *both) for args, request, both in zip(inputs, requests, results, strict=True))
    return next(filter(None, (fails_again(context, each.args) for each in trials if context.judge.examine(each))), None)


def still_stands(context: SearchContext, claim: Claim) -> Claim | None:
    """Also on the inputs that it was shrunk from, which no model has seen. Those of a slow call are slow to try."""
    unseen = () if claim.failure.resource else claim.trail[:_MOST_OF_A_TRAIL]
    return fails_again(context, claim.failure.args, claim.earlier) or first_to_fail(context, unseen[::-1])


def told(context: SearchContext, claim: Claim) -> tuple[str, str]:
    """The call that fails, and what was measured."""
    finding = context.finding(claim)
    sample = "; ".join(each.text for each in (*finding.earlier_calls, finding.call))
    evidence = [
        f"expected {finding.expected}, got {finding.actual}" if finding.HasField("expected") else finding.actual
    ]
    evidence += [f"first difference at {finding.difference}"] if finding.difference else []
    evidence += [f"{context.spec.solution.file.name}:{finding.line}: {finding.line_text}"] if finding.line else []
    evidence += [finding.transcript] if finding.transcript else []
    evidence += ["it passes alone, and fails after the calls before it"] if claim.earlier else []
    return sample, "\n".join(evidence)
