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
    """The inputs are tried together, and one that fails is then tried alone."""
    requests = list(map(context.pair.encode, inputs))
    results = list(context.pair.probe(requests))
    trials = (Trial(args, request, *both) for args, request, both in zip(inputs, requests, results, strict=True))
    return next(
        filter(None, (fails_again(context, trial.args) for trial in trials if context.judge.examine(trial))), None
    )


def still_stands(context: SearchContext, claim: Claim[Failure]) -> Claim[Failure] | None:
    """Tries the claim's input, and those that it was shrunk from, which no model has seen, unless they are slow."""
    unseen = () if claim.failure.resource else claim.trail[:_MOST_OF_A_TRAIL]
    return fails_again(context, claim.failure.args, claim.earlier) or first_to_fail(context, unseen[::-1])


def describe(context: SearchContext, claim: Claim[Failure]) -> tuple[str, str]:
    """Returns the call that fails, and what was measured."""
    finding = context.finding(claim)
    sample = "; ".join(call.text for call in (*finding.earlier_calls, finding.call))
    evidence = [
        f"expected {finding.expected}, got {finding.actual}" if finding.HasField("expected") else finding.actual
    ]
    evidence += [f"first difference at {finding.difference}"] if finding.difference else []
    evidence += [f"{context.spec.solution.file.name}:{finding.line}: {finding.line_text}"] if finding.line else []
    evidence += [finding.transcript] if finding.transcript else []
    evidence += ["it passes alone, and fails after the calls before it"] if claim.earlier else []
    return sample, "\n".join(evidence)
