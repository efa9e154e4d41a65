"""Members that refer to earlier ones, such as each employee's boss."""

from collections.abc import Sequence

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure


def refers_to_earlier(values: Sequence[int], first: int = 0) -> bool:
    return all(first <= value <= first + at for at, value in enumerate(values))


def _pointing_back(_: Domain, values: Sequence[int], first: int = 0) -> list[int]:
    return [first + (value - first) % (at + 1) for at, value in enumerate(values)]


STRUCTURES = (
    Structure(refers_to_earlier, "refers_to_earlier(a, first): first <= a[i] <= first + i for each i", _pointing_back),
)
