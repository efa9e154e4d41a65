"""Shrinking passes for binary trees and graphs, where deleting a member would scramble all that follows it."""

from collections.abc import Iterator
from itertools import islice

from counterexample_orchestrator.search.paths import Part, parts, replaced, value_at
from counterexample_orchestrator.spec import domains, trees
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value

_MOST_NODES = 64


def prune_trees(space: Space, args: Args) -> Iterator[Args]:
    """Each node gives way to nothing, or to one of its subtrees."""
    for index in (index for index, domain in enumerate(space.domains) if domains.is_tree(domain)):
        above = trees.Node(None, trees.link(args[index]))
        places = [(above, "left")]
        for parent, side in islice(places, 2 * _MOST_NODES):
            if node := getattr(parent, side):
                places += [(node, "left"), (node, "right")]
                for heir in dict.fromkeys((None, node.left, node.right)):
                    setattr(parent, side, heir)
                    yield replaced(args, [((index,), trees.flatten(above.left))])
                setattr(parent, side, node)


def remove_nodes(args: Args) -> Iterator[Args]:
    """A graph loses one node, whose edges go or pass to a neighbour. Higher labels and the count of nodes move down."""
    for path, edges in islice((part for part in parts(args) if _is_edge_list(part.value)), 4):
        owner = value_at(args, path[:-1])
        beside = [Part((*path[:-1], at), value) for at, value in enumerate(owner) if at != path[-1]]
        labels = sorted({end for edge in edges for end in edge[:2]})
        for node in labels[::-1][:_MOST_NODES]:
            heir = next(edge[edge[0] == node] for edge in edges if node in edge[:2])
            for first in (0, 1) if labels[0] else (0,):
                others = [(place, _follow(value, node, first, labels[-1])) for place, value in beside]
                for successor in (heir, node):
                    yield replaced(args, [(path, _without_node(edges, node, successor)), *others])


def _is_edge_list(value: Value) -> bool:
    rows = value if type(value) is list else ()
    return bool(rows) and all(
        type(row) in (list, tuple) and 2 <= len(row) <= 3 and type(row[0]) is int is type(row[1]) for row in rows
    )


def _without_node(edges: list[Value], node: int, heir: int) -> list[Value]:
    kept = []
    for edge in edges:
        ends = [heir if end == node else end for end in edge[:2]]
        if node not in ends and (ends[0] != ends[1] or edge[0] == edge[1]):
            kept.append(type(edge)([*(end - (end > node) for end in ends), *edge[2:]]))
    return kept


def _follow(value: Value, node: int, first: int, highest: int) -> Value:
    """A count or a label moves down, and a list with a member for each node loses that one's."""
    if type(value) is int:
        return value - (value > node or value == node == highest)
    if type(value) in (list, str) and len(value) > highest - first and node >= first:
        return value[: node - first] + value[node - first + 1 :]
    return value
