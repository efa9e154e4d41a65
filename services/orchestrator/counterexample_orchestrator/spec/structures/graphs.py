"""Graphs as lists of edges. An edge is `[from, to, ...]`, and the nodes are numbered from `first`."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from counterexample_orchestrator.spec.domains import MAX_LENGTH, Domain
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Value

Edges = Sequence[Value]


def is_connected(nodes: int, edges: Edges, first: int = 0) -> bool:
    if nodes > len(edges) + 1 or not all(first <= end < first + nodes for edge in edges for end in (edge[0], edge[1])):
        return False
    return len(_reached(edges, first, directed=False)) >= nodes


def is_reachable(edges: Edges, start: int, end: int, directed: bool = False) -> bool:
    return end in _reached(edges, start, directed)


def reaches_all(nodes: int, edges: Edges, start: int, first: int = 0) -> bool:
    return nodes <= len(edges) + 1 and _reached(edges, start, directed=True) == set(range(first, first + nodes))


def has_no_repeated_edges(edges: Edges, directed: bool = False) -> bool:
    return len({_ends(edge, directed) for edge in edges}) == len(edges)


def has_degrees_up_to(edges: Edges, most: int) -> bool:
    return max(Counter(end for edge in edges for end in edge[:2]).values(), default=0) <= most


def is_acyclic(edges: Edges) -> bool:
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


def _reached(edges: Edges, start: int, directed: bool) -> set[int]:
    neighbours = defaultdict[int, list[int]](list)
    for tail, head, *_ in edges:
        neighbours[tail].append(head)
        if not directed:
            neighbours[head].append(tail)
    reached, pending = {start}, [start]
    while pending:
        fresh = set(neighbours[pending.pop()]) - reached
        reached |= fresh
        pending += fresh
    return reached


def _ends(edge: Sequence[int], directed: bool) -> tuple[int, int]:
    return (edge[0], edge[1]) if directed or edge[0] <= edge[1] else (edge[1], edge[0])


def _edge_like(model: Value, start: int, end: int) -> Value:
    return type(model)([start, end, *model[2:]])


def spanning(nodes: int, edges: Edges, first: int) -> tuple[list[Value], list[Value]]:
    """A spanning tree and the other edges. Edges that join nothing new are moved to where they do."""
    if nodes > MAX_LENGTH:
        return list(edges), []
    leaders = list(range(nodes))

    def join(start: int, end: int) -> bool:
        found = []
        for node in (start, end):
            while leaders[node] != node:
                leaders[node] = leaders[leaders[node]]
                node = leaders[node]
            found.append(node)
        leaders[max(found)] = min(found)
        return found[0] != found[1]

    kept, spare = list[Value](), list[Value]()
    for edge in edges:
        start, end = edge[0] - first, edge[1] - first
        (kept if 0 <= start < nodes and 0 <= end < nodes and join(start, end) else spare).append(edge)
    for node in range(1, nodes):
        if leaders[node] == node:
            model = spare.pop() if spare else kept[node % len(kept)] if kept else [first, first]
            parent = (model[0] - first) % node
            join(parent, node)
            kept.append(_edge_like(model, parent + first, node + first))
    return kept, spare


def _connected(_: Domain, nodes: int, edges: Edges, first: int = 0) -> list[Value]:
    tree, others = spanning(nodes, edges, first)
    return tree + others


def _with_path(_: Domain, edges: Edges, start: int, end: int, directed: bool = False) -> list[Value]:
    """One edge is moved so that it leads from the last node that the others reach."""
    *others, moved = edges or [[start, end]]
    reached = _reached(others, start, directed)
    return [*others, _edge_like(moved, max(reached - {end}), end)]


def _reaching_all(_: Domain, nodes: int, edges: Edges, start: int, first: int = 0) -> list[Value]:
    """A spanning tree's edges are turned to lead away from the start."""
    tree, others = spanning(nodes, edges, first)
    incident = defaultdict[int, list[Value]](list)
    for edge in tree:
        incident[edge[0]].append(edge)
        incident[edge[1]].append(edge)
    turned, order, seen = [], [start], {start}
    for node in order:
        for edge in incident[node]:
            if (other := edge[0] + edge[1] - node) not in seen:
                seen.add(other)
                order.append(other)
                turned.append(_edge_like(edge, node, other))
    return turned + others


def _acyclic(_: Domain, edges: Edges) -> list[Value]:
    """Nodes are put in the order in which they first appear, and every edge is turned to follow it."""
    order = {node: at for at, node in enumerate(dict.fromkeys(end for edge in edges for end in edge[:2]))}
    return [_edge_like(edge, *sorted(edge[:2], key=order.__getitem__)) for edge in edges if edge[0] != edge[1]]


def _without_repeats(_: Domain, edges: Edges, directed: bool = False) -> list[Value]:
    return list({_ends(edge, directed): edge for edge in edges}.values())


def _with_small_degrees(_: Domain, edges: Edges, most: int) -> list[Value]:
    kept, degrees = [], Counter[int]()
    for edge in edges:
        if max(degrees[end] + edge[:2].count(end) for end in edge[:2]) <= most:
            degrees.update(edge[:2])
            kept.append(edge)
    return kept


STRUCTURES = (
    Structure(is_connected, "is_connected(n, edges, first): the undirected edges join all n nodes", _connected, 1),
    Structure(is_reachable, "is_reachable(edges, start, end, directed): a path leads from start to end", _with_path),
    Structure(
        reaches_all, "reaches_all(n, edges, start, first): directed paths lead from start to all", _reaching_all, 1
    ),
    Structure(has_degrees_up_to, "has_degrees_up_to(edges, most): no node is on more edges", _with_small_degrees),
    Structure(is_acyclic, "is_acyclic(edges): the directed edges form no cycle", _acyclic),
    Structure(
        has_no_repeated_edges,
        "has_no_repeated_edges(edges, directed): no two rows begin with the same pair, in either order if not directed",
        _without_repeats,
    ),
)
