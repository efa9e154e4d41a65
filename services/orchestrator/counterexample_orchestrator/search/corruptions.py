"""Answers spoiled on purpose, to test a checker. A few may happen to be right still."""

from collections.abc import Iterator

from counterexample_orchestrator.spec.values import Value, build, members

_FAR = 1_000_003


def corruptions(answer: Value) -> list[Value]:
    """Each keeps the answer's type, so that a checker cannot pass by looking at types alone."""
    return list({repr(spoiled): spoiled for spoiled in _spoiled(answer) if spoiled != answer}.values())


def _spoiled(value: Value) -> Iterator[Value]:
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield from (value + 1, value - 1, value + _FAR, -value - _FAR)
    elif isinstance(value, str):
        yield from (value[:-1], value + value[-1:], f"\x07{value[1:]}", f"{value}\x07", "")
    elif isinstance(value, list | tuple | set | dict):
        parts, kind = list(members(value)), type(value)
        yield from (build(kind, variant) for variant in (parts[:-1], parts + parts[-1:], parts[:1] * len(parts), []))
        if kind in (list, tuple):
            yield from (build(kind, [first, *parts[1:]]) for first in (_spoiled(parts[0]) if parts else [_FAR]))
    elif value is None:
        yield from (_FAR, [_FAR])
