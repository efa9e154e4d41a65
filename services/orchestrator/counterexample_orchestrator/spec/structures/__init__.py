"""Structures that statements require of an input. To add one, write a module with STRUCTURES and list it here."""

from counterexample_orchestrator.spec.structures import (
    arrangements,
    brackets,
    calls,
    columns,
    counts,
    earlier,
    formats,
    graphs,
    infix,
    intervals,
    membership,
    permutations,
    primes,
    totals,
    traversals,
    trees,
)
from counterexample_orchestrator.spec.structures.structure import Structure

_MODULES = (
    *(arrangements, brackets, calls, columns, counts, earlier, formats, graphs, infix),
    *(intervals, membership, permutations, primes, totals, traversals, trees),
)
BY_NAME: dict[str, Structure] = {
    structure.check.__name__: structure for module in _MODULES for structure in module.STRUCTURES
}
