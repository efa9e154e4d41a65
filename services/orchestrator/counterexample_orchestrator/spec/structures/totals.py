"""Lists whose members add up to a given total."""

from collections.abc import Sequence

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Integers
from counterexample_orchestrator.spec.structures.structure import Structure


def sums_to(values: Sequence[int], least: int | None, most: int | None) -> bool:
    total = sum(values)
    return (least is None or least <= total) and (most is None or total <= most)


def _with_total(domain: Domain, values: Sequence[int], least: int | None, most: int | None) -> list[int]:
    """The members share the change in proportion, as far as their bounds let them."""
    element = domains.nesting(domain)[-1]
    low, high = domains.limits(element if isinstance(element, Integers) else Integers())
    total = sum(values)
    wanted = least if least is not None and total < least else most or 0
    mended = [int(min(max(value * wanted // total, low), high)) for value in values] if total else list(values)
    missing = wanted - sum(mended)
    for at, value in enumerate(mended):
        mended[at] = int(min(max(value + missing, low), high))
        missing -= mended[at] - value
    return mended


STRUCTURES = (Structure(sums_to, "sums_to(a, least, most): sum(a) is in that range; either may be None", _with_total),)
