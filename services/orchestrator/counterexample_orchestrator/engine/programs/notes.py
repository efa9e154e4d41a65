"""The wording of what was seen and is not claimed."""

from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args


def doubted(spec: Spec, failure: Failure) -> str:
    assert failure.doubt
    return f"{summary(spec, failure)}. Not claimed: {failure.doubt.reason}."


def close_call(spec: Spec, args: Args, seconds: float) -> str:
    return (
        f"{spec.call_text(args)} took {seconds:.2g} s of CPU time, and the limit is {spec.time_limit:g} s. "
        "Not claimed: a timeout needs a clear margin, since a judge's machine may be faster."
    )


def unrepeatable(spec: Spec, failure: Failure) -> str:
    return f"{summary(spec, failure)}. Not claimed: it could not be repeated, so the solution may be nondeterministic."


def after_doubtful_calls(spec: Spec, failure: Failure, call: str) -> str:
    return f"{summary(spec, failure)}, after {call}. Not claimed: that earlier call may not be legal."


def summary(spec: Spec, failure: Failure) -> str:
    actual, expected = failure.actual, failure.expected
    if isinstance(actual, Answer) and expected:
        what = f"expected {spec.value_text(expected.value)}, got {spec.value_text(actual.value)}"
    else:
        what = f"{actual}{f' (line {actual.line})' if not isinstance(actual, Answer) and actual.line else ''}"
    return f"{spec.call_text(failure.args)}: {what}"
