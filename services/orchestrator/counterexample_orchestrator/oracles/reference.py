"""Whether the reference can be trusted."""

from collections.abc import Callable

from counterexample.remedies import Remedy
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer, Outcome, RawOutcome
from counterexample_orchestrator.execution.runner import refuse_missing_package
from counterexample_orchestrator.oracles.comparing import Allows, differ, reproduces
from counterexample_orchestrator.oracles.program_pair import ProgramPair, Trial
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.spec.example import UNSTATED, Example
from counterexample_orchestrator.spec.spec import Spec

_REPEATS, _REPEATING_SECONDS = 12, 0.5
_ASK_AGAIN = f"Run again for another, or {Remedy.ADD_REFERENCE}"
_MOST_WAITS = 2  # for an example that the reference is slow on


class OracleUnreliable(Exception):
    """The message says why, and what to do."""


def odd_examples(
    spec: Spec, pair: ProgramPair, allows: Allows, examples: list[Example], note: Callable[[str], None]
) -> list[tuple[Example, str]]:
    """Returns the examples that the reference contradicts, each with a sentence. It outranks a minority of them."""
    stated = [example for example in examples if example.expected is not UNSTATED]
    answered = [example for example in stated if pair.is_for_the_oracle(pair.encode(example.args))]
    for example in (example for example in stated if example not in answered):
        note(_skipped(spec, example, "is beyond its bounds"))
    odd = []
    for example, outcome in zip(answered, _outcomes(pair, answered), strict=True):
        if isinstance(outcome, Fault) and spec.reference:
            refuse_missing_package(spec.reference, outcome)
        if isinstance(outcome, Answer) and reproduces(spec, example, outcome.value, allows):
            continue
        if isinstance(outcome, Answer) or outcome.resource != "time":
            odd.append((example, conflict(spec, example, outcome, "the reference")))
        else:
            note(_skipped(spec, example, "is too slow for it"))
    if odd and 2 * len(odd) >= len(answered):
        raise OracleUnreliable(
            f"the reference fails {len(odd)} of {len(answered)} examples: {odd[0][1]}. "
            f"Correct the reference or the examples{Remedy.SKIP_EXAMPLES}"
        )
    return odd


def conflict(spec: Spec, example: Example, outcome: Outcome, who: str) -> str:
    stated = f"{spec.call_text(example.args)} should be {spec.value_text(example.expected)}"
    return f"{stated}, but {who} {_did(spec, outcome)}"


def check_steady(spec: Spec, pair: ProgramPair, trial: Trial, earlier: RawOutcome | None) -> None:
    """Before an answer is held against the solution, the reference must give it every time."""
    first = None if trial.expected is None else outcomes.read(trial.expected)
    if first is None:
        return
    for raw in _again(pair, trial, earlier):
        again = outcomes.read(raw)
        if any(isinstance(outcome, Fault) and outcome.resource for outcome in (first, again)):
            continue
        if isinstance(first, Answer) and isinstance(again, Answer):
            steady = not differ(spec, first.value, again.value)
        else:
            steady = type(first) is type(again)
        if not steady:
            raise OracleUnreliable(
                f"for {spec.call_text(trial.args)} {_who(spec)} once {_did(spec, first, 'gave', 'failed')} and once "
                f"{_did(spec, again, 'gave', 'failed')}. "
                + (_ASK_AGAIN if spec.oracle_is_proposed else "Remove its randomness, or its state between calls")
            )


def answers_nothing(spec: Spec, trial: Trial, inputs: int) -> OracleUnreliable:
    assert trial.expected is not None
    return OracleUnreliable(
        f"{_who(spec)} answered none of {inputs:,} inputs: for {spec.call_text(trial.args)} it "
        f"{_did(spec, outcomes.read(trial.expected))}. "
        + (_ASK_AGAIN if spec.oracle_is_proposed else f"Correct it, or {Remedy.DESCRIBE_THE_INPUTS}")
    )


def _again(pair: ProgramPair, trial: Trial, earlier: RawOutcome | None) -> list[RawOutcome]:
    """A reference that is slow, or a call that is large, is repeated less often."""
    repeats = [] if earlier is None else [earlier]
    with watchdog.within(_REPEATING_SECONDS):
        for raw in pair.ask_oracle([trial.request] * (_REPEATS if len(trial.request) < 1000 else 1)):
            if isinstance(raw, Fault):
                break
            repeats.append(raw)
    return repeats


def _outcomes(pair: ProgramPair, examples: list[Example]) -> list[Outcome]:
    requests = [pair.encode(example.args) for example in examples]
    results = [outcomes.read(raw) for raw in pair.ask_oracle(requests)]
    slow = [at for at, outcome in enumerate(results) if isinstance(outcome, Fault) and outcome.resource == "time"]
    for at in slow[:_MOST_WAITS]:
        results[at] = outcomes.read(next(pair.ask_oracle([requests[at]], at_length=True)))
    return results


def _who(spec: Spec) -> str:
    return "the model's oracle" if spec.oracle_is_proposed else "the reference"


def _did(spec: Spec, outcome: Outcome, gives: str = "gives", fails: str = "fails") -> str:
    return f"{gives} {spec.value_text(outcome.value)}" if isinstance(outcome, Answer) else f"{fails} ({outcome})"


def _skipped(spec: Spec, example: Example, why: str) -> str:
    call = spec.call_text(example.args)
    return f"The reference skipped the example {call}, which {why}. The solution is held to its answer."
