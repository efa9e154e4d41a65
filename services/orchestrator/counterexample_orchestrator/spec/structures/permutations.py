"""Permutations of a range of numbers, or of another list."""

from collections.abc import Iterator, Sequence

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure, like
from counterexample_orchestrator.spec.values import Value


def is_permutation(values: Sequence[int], first: int = 0) -> bool:
    return sorted(values) == list(range(first, first + len(values)))


def is_anagram(values: Sequence[Value], other: Sequence[Value]) -> bool:
    return sorted(values) == sorted(other)


def _ranks(_: Domain, values: Sequence[int], first: int = 0) -> list[int]:
    ranks = [0] * len(values)
    for rank, position in enumerate(sorted(range(len(values)), key=values.__getitem__), first):
        ranks[position] = rank
    return ranks


def _fewer_inversions(values: list[int], _: int = 0) -> Iterator[list[int]]:
    """Lowering one value would repeat another, so two trade places."""
    for at in range(len(values) - 1):
        if values[at] > values[at + 1]:
            yield [*values[:at], values[at + 1], values[at], *values[at + 2 :]]


def _rearranged(_: Domain, values: Sequence[Value], other: Sequence[Value]) -> Value:
    """The other's members take the order that these have."""
    ranks = sorted(range(len(other)), key=lambda at: values[at % len(values)] if values else 0)
    return like(values, (member for _, member in sorted(zip(ranks, sorted(other), strict=True))))


STRUCTURES = (
    Structure(
        is_permutation,
        "is_permutation(a, first): `a` holds first, first + 1, ... in any order",
        _ranks,
        shrink=_fewer_inversions,
    ),
    Structure(is_anagram, "is_anagram(a, b): `a` holds the members of `b` in any order", _rearranged),
)
