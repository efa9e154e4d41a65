"""Conditions on a list of edges, for the constraint language. An edge is `[from, to, ...]`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

Edges = Sequence[Sequence[int]]


def is_connected(nodes: int, edges: Edges, first: int = 0) -> bool:
    if nodes > len(edges) + 1 or not all(first <= end < first + nodes for edge in edges for end in (edge[0], edge[1])):
        return False
    neighbours = defaultdict[int, list[int]](list)
    for start, end, *_ in edges:
        neighbours[start].append(end)
        neighbours[end].append(start)
    reached, pending = {first}, [first]
    while pending:
        fresh = set(neighbours[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    return len(reached) >= nodes


def is_tree(nodes: int, edges: Edges, first: int = 0) -> bool:
    return len(edges) == nodes - 1 and is_connected(nodes, edges, first)


def has_no_repeated_edges(edges: Edges, directed: bool = False) -> bool:
    return len({ends(edge, directed) for edge in edges}) == len(edges)


def ends(edge: Sequence[int], directed: bool) -> tuple[int, int]:
    return (edge[0], edge[1]) if directed or edge[0] <= edge[1] else (edge[1], edge[0])


def is_acyclic(edges: Edges) -> bool:
    """Edges are directed."""
    successors = defaultdict[int, list[int]](list)
    for start, end, *_ in edges:
        successors[start].append(end)
    waiting = Counter(edge[1] for edge in edges)
    free = [node for node in successors if not waiting[node]]
    while free:
        for end in successors[free.pop()]:
            waiting[end] -= 1
            free += [] if waiting[end] else [end]
    return not waiting.total()
