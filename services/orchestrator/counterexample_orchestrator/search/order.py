"""Which of two inputs is simpler. Shrinking accepts only strictly simpler ones, so it must end."""

import math

from counterexample_orchestrator.spec.domains import character_rank
from counterexample_orchestrator.spec.values import Value, members

Rank = tuple[int, list[tuple[float, ...]]]


def rank(value: Value) -> Rank:
    """Fewer parts first, then the simpler part at the first difference."""
    parts: list[tuple[float, ...]] = []
    _flatten(value, parts)
    return len(parts), parts


def size(value: Value) -> int:
    """How many parts a value has."""
    if type(value) is str:
        return 1 + len(value)
    if type(value) not in (list, tuple, set, dict):
        return 1
    if type(value) is not dict and set(map(type, value)) <= {int, float}:
        return 1 + len(value)
    return 1 + sum(map(size, members(value)))


def _flatten(value: Value, parts: list[tuple[float, ...]]) -> None:
    kind = type(value)
    if kind is int:
        parts.append((2, abs(value), value < 0))
    elif kind is float:
        parts.append((3, _decimals(value), abs(value), value < 0) if math.isfinite(value) else (4,))
    elif kind is str:
        parts.append((5, len(value)))
        parts.extend((6, character_rank(character)) for character in value)
    elif value is None or kind is bool:
        parts.append((0,) if value is None else (1, value))
    else:
        parts.append((7, len(value)))
        for member in members(value):
            _flatten(member, parts)


def _decimals(number: float) -> int:
    return next((places for places in range(17) if round(number, places) == number), 17)
