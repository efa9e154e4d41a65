"""Checking a fix for size on inputs that have outgrown the oracle.

Code that was only too slow or too deep gave no wrong answer, so as far as it reaches it stands in for the oracle.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer, Outcome
from counterexample_orchestrator.oracles.comparing import differ
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.values import Args, Value

_MOST_INPUTS = 12
_SHORTEST_CUT = 16


class Change(NamedTuple):
    args: Args
    original: Value
    patched: Value


def changed_answer(patched: SearchContext, original: SearchContext, unchecked: Sequence[Trial]) -> Change | None:
    """Each input is cut down until the original answers it. The most varied go first: they tell the most."""
    for trial in sorted(unchecked, key=lambda call: (-len(set(call.request)), -len(call.request)))[:_MOST_INPUTS]:
        for args in _ever_shorter(trial.args, patched):
            if isinstance(old := _answer(original, args), Answer):
                new = _answer(patched, args)
                if isinstance(new, Answer) and _is_wrong(patched, args, old.value, new.value):
                    return Change(args, old.value, new.value)
                break
    return None


def _ever_shorter(args: Args, context: SearchContext) -> Iterator[Args]:
    yield args
    length = max((len(value) for value in args if isinstance(value, list | str)), default=0)
    while (length := length // 4) >= _SHORTEST_CUT:
        cut = fit(
            tuple(value[:length] if isinstance(value, list | str) else value for value in args), context.spec.claimable
        )
        yield from [] if cut is None else [cut]


def _answer(context: SearchContext, args: Args) -> Outcome:
    return outcomes.read(next(context.pair.solution.submit([context.pair.encode(args)], context.spec.time_limit / 10)))


def _is_wrong(context: SearchContext, args: Args, old: Value, new: Value) -> bool:
    if not context.judge.is_wrong_beside(args, old, new):
        return False
    oracle = outcomes.read(next(context.pair.ask_oracle([context.pair.encode(args)], at_length=True)))
    return bool(oracle.resource) if isinstance(oracle, Fault) else differ(context.spec, oracle.value, new)
