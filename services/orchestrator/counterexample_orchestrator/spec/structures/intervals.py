"""Intervals that do not overlap. Each is a row that begins `[start, end]`."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Value


def are_disjoint(intervals: Sequence[Value], may_touch: bool = False) -> bool:
    return all(left[1] < right[0] + may_touch for left, right in pairwise(sorted(intervals)))


def _pulled_apart(_: Domain, intervals: Sequence[Value], may_touch: bool = False) -> list[Value]:
    """The same end points are paired off in order, and the rows keep theirs."""
    points = [end for interval in intervals for end in interval[:2]]
    ends = sorted(points if may_touch else set(points))
    places = sorted(range(len(intervals)), key=intervals.__getitem__)
    moved = {at: (start, end) for at, start, end in zip(places, ends[::2], ends[1::2], strict=False)}
    return [type(row)([*moved[at], *row[2:]]) for at, row in enumerate(intervals) if at in moved]


def _packed(intervals: Sequence[Value], _: bool = False) -> Iterator[list[Value]]:
    """No end can be lowered past its neighbour, so all move to their ranks at once."""
    points = sorted({end for interval in intervals for end in interval[:2]})
    for first in (0, 1):
        ranks = {point: rank for rank, point in enumerate(points, first)}
        yield [type(row)([ranks[row[0]], ranks[row[1]], *row[2:]]) for row in intervals]


STRUCTURES = (
    Structure(
        are_disjoint,
        "are_disjoint(rows, may_touch): no two rows [start, end, ...] overlap, or share an end unless they may touch",
        _pulled_apart,
        shrink=_packed,
    ),
)
