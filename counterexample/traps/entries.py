"""Reading catalogue.toml."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from counterexample.traps.patterns import Pattern

_FORMAT = 1


class Trap(NamedTuple):
    id: str
    language: str
    api: str
    hazard: str
    inputs: str
    query: str
    domains: tuple[str, ...]
    keywords: tuple[str, ...]
    patterns: tuple[Pattern, ...]
    example: str
    near_miss: str
    numbers: tuple[str, ...] = ()
    lengths: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()


def catalogue() -> dict[str, Trap]:
    """Returns every trap by its id."""
    return {trap.id: trap for trap in _traps()}


@cache
def _traps() -> tuple[Trap, ...]:
    import tomllib

    path = Path(__file__).with_name("catalogue.toml")
    stored = tomllib.loads(path.read_text(encoding="utf-8"))
    if stored["format"] != _FORMAT:
        raise ValueError(f"{path} is in format {stored['format']}, not {_FORMAT}; install Counterexample again")
    return tuple(map(_trap, stored["trap"]))


def _trap(entry: dict[str, Any]) -> Trap:
    patterns = (Pattern(**{key: frozenset(listed) for key, listed in pattern.items()}) for pattern in entry["patterns"])
    lists: dict[str, Any] = {key: tuple(value) for key, value in entry.items() if isinstance(value, list)}
    lists["patterns"] = tuple(patterns)
    return Trap(**entry | lists)
