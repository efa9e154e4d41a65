"""Orders other than sorted: rotated, a mountain, and no two equal neighbours."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure, like
from counterexample_orchestrator.spec.values import Value


def is_rotated(values: Sequence[Value]) -> bool:
    return sum(left > right for left, right in pairwise([*values, *values[:1]])) <= 1


def is_mountain(values: Sequence[Value]) -> bool:
    steps = [(right > left) - (right < left) for left, right in pairwise(values)]
    return set(steps) == {1, -1} and steps == sorted(steps, reverse=True)


def neighbours_differ(values: Sequence[Value]) -> bool:
    return all(left != right for left, right in pairwise(values))


def _rotated(_: Domain, values: Sequence[Value]) -> Value:
    ordered = sorted(values)
    start = ordered.index(values[0])
    return like(values, ordered[start:] + ordered[:start])


def _mountain(_: Domain, values: Sequence[Value]) -> Value:
    peak = max(values)
    at = min(max(values.index(peak), 1), len(values) - 2)
    rest = [value for value in values if value != peak]
    return like(values, [*sorted(set(rest[:at])), peak, *sorted(set(rest[at:]), reverse=True)])


def _without_runs(_: Domain, values: Sequence[Value]) -> Value:
    return like(values, (value for value, _ in groupby(values)))


STRUCTURES = (
    Structure(is_rotated, "is_rotated(a): `a` is ascending, but for where it starts", _rotated),
    Structure(is_mountain, "is_mountain(a): `a` goes strictly up and then strictly down", _mountain),
    Structure(neighbours_differ, "neighbours_differ(a): no member of `a` equals the next", _without_runs),
)
