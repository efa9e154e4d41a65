"""Making a condition such as `is_tree(n, edges)` hold, with few changes. Hardly any input meets one by chance."""

import ast
from collections.abc import Callable
from contextlib import suppress

from counterexample_orchestrator.problem import graphs
from counterexample_orchestrator.problem.expressions import Expression, Undefined
from counterexample_orchestrator.problem.space import Space
from counterexample_orchestrator.problem.values import Value
from counterexample_orchestrator.search.conform import MAX_LENGTH

Edges = list[Value]


def mend(variables: dict[str, Value], space: Space) -> None:
    for condition in space.conditions:
        match condition.tree:
            case ast.Call(ast.Name(function), arguments) if function in _MENDERS:
                position, mender = _MENDERS[function]
                name = getattr(arguments[position], "id", None) if position < len(arguments) else None
                if name in variables and name not in space.fixed:
                    with suppress(Undefined, TypeError, LookupError):
                        variables[name] = mender(
                            *(Expression(each, variables).evaluate(variables) for each in arguments)
                        )


def _permutation(values: list[int], first: int = 0) -> list[int]:
    """Each value gives way to its rank."""
    ranks = [0] * len(values)
    for rank, position in enumerate(sorted(range(len(values)), key=values.__getitem__), first):
        ranks[position] = rank
    return ranks


def _tree(nodes: int, edges: Edges, first: int = 0) -> Edges:
    return _connected(nodes, edges, first, keeps_cycles=False)


def _connected(nodes: int, edges: Edges, first: int = 0, *, keeps_cycles: bool = True) -> Edges:
    """Edges that join nothing new are moved to where they do, and more are added if those are too few."""
    if nodes > MAX_LENGTH:
        return edges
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
            kept.append(type(model)([parent + first, node + first, *model[2:]]))
    return [*kept, *spare] if keeps_cycles else kept


def _acyclic(edges: Edges) -> Edges:
    if graphs.is_acyclic(edges):
        return edges
    # Nodes are put in the order in which they first appear, and every edge is turned to follow it.
    order = {node: at for at, node in enumerate(dict.fromkeys(end for edge in edges for end in edge[:2]))}
    return [type(edge)([*sorted(edge[:2], key=order.__getitem__), *edge[2:]]) for edge in edges if edge[0] != edge[1]]


def _without_repeats(edges: Edges, directed: bool = False) -> Edges:
    return list({graphs.ends(edge, directed): edge for edge in edges}.values())


def _balanced(text: str) -> str:
    return "".join(balanced(list(text)))


def balanced(characters: list[str]) -> list[str]:
    result, awaited = [], []
    for character in characters:
        if character in CLOSERS:
            awaited.append(CLOSERS[character])
        if character not in CLOSERS.values():
            result.append(character)
        elif awaited:
            result.append(awaited.pop())
    return result + awaited[::-1]


CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
# For each condition, which of its arguments is mended, and by what.
_MENDERS: dict[str, tuple[int, Callable[..., Value]]] = {
    "is_permutation": (0, _permutation),
    "is_tree": (1, _tree),
    "is_connected": (1, _connected),
    "is_acyclic": (0, _acyclic),
    "has_no_repeated_edges": (0, _without_repeats),
    "is_balanced": (0, _balanced),
}
