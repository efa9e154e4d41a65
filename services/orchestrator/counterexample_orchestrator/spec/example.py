"""An input that the user or the statement gives, with its answer if that is stated."""

from typing import NamedTuple

from counterexample_orchestrator.spec.values import Args, Value


class _Unstated:
    def __repr__(self) -> str:
        return "UNSTATED"


UNSTATED: Value = _Unstated()


class Example(NamedTuple):
    args: Args
    expected: Value = UNSTATED
    has_bigint: bool = False
