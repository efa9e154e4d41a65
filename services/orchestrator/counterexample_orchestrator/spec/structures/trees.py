"""Trees as lists of edges, or of each node's parent."""

from collections.abc import Iterator, Sequence

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures import graphs
from counterexample_orchestrator.spec.structures.graphs import Edges
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Value


def is_tree(nodes: int, edges: Edges, first: int = 0) -> bool:
    return len(edges) == nodes - 1 and graphs.is_connected(nodes, edges, first)


def is_parent_array(parents: Sequence[int]) -> bool:
    return is_tree(len(parents), [(parent, node) for node, parent in enumerate(parents) if parent != -1])


def _tree(_: Domain, nodes: int, edges: Edges, first: int = 0) -> list[Value]:
    return graphs.spanning(nodes, edges, first)[0]


def _parents(_: Domain, parents: Sequence[int]) -> list[int]:
    """Each node hangs from an earlier one. Every other tree is then renumbered, so that later ones are parents too."""
    tree = [parent % node if node else -1 for node, parent in enumerate(parents)]
    labels = [0, *range(len(tree) - 1, 0, -1)]
    renumbered = [-1, *(labels[tree[label]] for label in labels[1:])]
    return renumbered if sum(parents) % 2 else tree


def _without_a_leaf(parents: list[int]) -> Iterator[list[int]]:
    """Deleting a member alone would leave the later labels one too high."""
    for leaf in sorted(set(range(len(parents))) - set(parents), reverse=True):
        yield [parent - (parent > leaf) for node, parent in enumerate(parents) if node != leaf]


STRUCTURES = (
    Structure(
        is_tree,
        "is_tree(n, edges, first): the edges, each [from, to, ...], form a tree on n nodes numbered from `first`",
        _tree,
        subject=1,
    ),
    Structure(
        is_parent_array,
        "is_parent_array(a): `a` gives each node's parent in a tree, counting from 0, with -1 for the root",
        _parents,
        shrink=_without_a_leaf,
    ),
)
