"""Which values a list holds: those of another, none of them, or a whole range."""

from collections.abc import Sequence
from random import Random

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure, like
from counterexample_orchestrator.spec.values import Value, hashable


def is_subset(values: Sequence[Value], other: Sequence[Value]) -> bool:
    return set(map(hashable, values)) <= set(map(hashable, other))


def is_subsequence(values: Sequence[Value], other: Sequence[Value]) -> bool:
    remaining = iter(other)
    return all(value in remaining for value in values)


def shares_nothing(values: Sequence[Value], other: Sequence[Value]) -> bool:
    return set(map(hashable, values)).isdisjoint(map(hashable, other))


def covers(values: Sequence[Value], first: int, last: int, column: int | None = None) -> bool:
    return last - first < len(values) and set(_column(values, column)).issuperset(range(first, last + 1))


def _column(values: Sequence[Value], column: int | None) -> list[Value]:
    return list(values) if column is None else [row[column] for row in values]


def _covering(_: Domain, values: Sequence[Value], first: int, last: int, column: int | None = None) -> Value:
    """Repeats give way to the numbers that are missing."""
    cells = _column(values, column)
    kept = {cell: at for at, cell in enumerate(cells) if first <= cell <= last}
    spare = sorted(set(range(len(cells))) - set(kept.values()))
    Random(repr(cells[:50])).shuffle(spare)
    for at, missing in zip(spare, (cell for cell in range(first, last + 1) if cell not in kept), strict=False):
        cells[at] = missing
    if column is None:
        return like(values, cells)
    return [like(row, [*row[:column], cell, *row[column + 1 :]]) for row, cell in zip(values, cells, strict=True)]


def _drawn_from(_: Domain, values: Sequence[Value], other: Sequence[Value]) -> Value:
    """Members that are not yet used go first, so that a distinct list stays so."""
    known, used = set(map(hashable, other)), set(map(hashable, values))
    spares = [member for member in other if hashable(member) not in used]
    Random(repr(values[:50])).shuffle(spares)
    kept = (value if hashable(value) in known else spares.pop() if spares else None for value in values)
    return like(values, [value for value in kept if value is not None])


def _picked_in_order(_: Domain, values: Sequence[Value], other: Sequence[Value]) -> Value:
    places = Random(repr(values[:50])).sample(range(len(other)), min(len(values), len(other)))
    return like(values, (other[at] for at in sorted(places)))


def _without_shared(_: Domain, values: Sequence[Value], other: Sequence[Value]) -> Value:
    known = set(map(hashable, other))
    return like(values, (value for value in values if hashable(value) not in known))


STRUCTURES = (
    Structure(is_subset, "is_subset(a, b): every member of `a` is in `b`", _drawn_from),
    Structure(is_subsequence, "is_subsequence(a, b): deleting members of `b` can leave `a`", _picked_in_order),
    Structure(
        covers,
        "covers(a, first, last, column): each number from first to last is in `a`, or in that column of its rows",
        _covering,
    ),
    Structure(shares_nothing, "shares_nothing(a, b): no member of `a` is in `b`", _without_shared),
)
