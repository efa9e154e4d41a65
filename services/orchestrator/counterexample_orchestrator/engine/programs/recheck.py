"""Trying known failures again, on code that has been patched."""

from collections.abc import Sequence

from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.spec.values import Args

_MOST_OF_A_TRAIL = 30


def fails_again(context: SearchContext, args: Args, earlier: Sequence[Args] = ()) -> Claim[Failure] | None:
    failure = context.judge.examine(context.pair.alone(args, list(map(context.pair.encode, earlier))))
    return (
        Claim(failure, tuple(earlier)) if failure and not failure.doubt and context.judge.is_backed(failure) else None
    )


def first_to_fail(context: SearchContext, inputs: Sequence[Args]) -> Claim[Failure] | None:
    """They are tried together, and a suspect alone."""
    requests = list(map(context.pair.encode, inputs))
    results = list(context.pair.probe(requests))
    trials = (Trial(args, request, *both) for args, request, both in zip(inputs, requests, results, strict=True))
    return next(filter(None, (fails_again(context, each.args) for each in trials if context.judge.examine(each))), None)


def still_stands(context: SearchContext, claim: Claim[Failure]) -> Claim[Failure] | None:
    """Also on the inputs that it was shrunk from, which no model has seen. Those of a slow call are slow to try."""
    unseen = () if claim.failure.resource else claim.trail[:_MOST_OF_A_TRAIL]
    return fails_again(context, claim.failure.args, claim.earlier) or first_to_fail(context, unseen[::-1])


def describe(context: SearchContext, claim: Claim[Failure]) -> tuple[str, str]:
    """Returns the call that fails, and what was measured."""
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
