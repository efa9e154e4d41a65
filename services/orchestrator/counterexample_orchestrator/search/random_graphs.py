"""Permutations, trees and graphs over the numbers from 0, each valid by construction."""

from collections.abc import Callable
from math import isqrt
from random import Random

from counterexample_orchestrator.spec.values import Value

Edge = tuple[int, int]

_PARENTS: dict[str, Callable[[int, int, Random], int]] = {
    "random": lambda node, _, rng: rng.randrange(node),
    "chain": lambda node, *_: node - 1,
    "star": lambda *_: 0,
    "binary": lambda node, *_: (node - 1) // 2,
    "caterpillar": lambda node, nodes, rng: node - 1 if node <= nodes // 2 else rng.randint(0, nodes // 2),
}


def permutation(length: int, shape: str, rng: Random) -> list[int]:
    values = list(range(length))
    if shape == "random":
        rng.shuffle(values)
    elif shape == "reversed":
        values.reverse()
    elif shape == "cycle":  # Sattolo's shuffle
        for at in range(length - 1, 0, -1):
            other = rng.randrange(at)
            values[at], values[other] = values[other], values[at]
    elif shape == "nearly_sorted" and length > 1:
        for at in rng.choices(range(length - 1), k=1 + length // 100):
            values[at], values[at + 1] = values[at + 1], values[at]
    return values


def tree(nodes: int, shape: str, rng: Random) -> list[Edge]:
    """Each edge is a parent and its child. The root is 0."""
    return [(_PARENTS[shape](node, nodes, rng), node) for node in range(1, nodes)]


def binary_tree(values: list[Value], shape: str, rng: Random) -> list[Value]:
    """In level order, with the values in that order too."""
    level_order, places = values[:1], 2
    for value in values[1:]:
        if shape == "random":
            gaps = next(count for count in range(places) if count == places - 1 or rng.random() < 0.6)
        elif shape == "full":
            gaps = 0
        else:  # a chain, whose last node has the last two places
            gaps = places - 2 + (shape == "right" or (shape == "zigzag" and rng.random() < 0.5))
        level_order += [*[None] * gaps, value]
        places += 1 - gaps
    return level_order


def most_edges(nodes: int, direction: str) -> int:
    return nodes * (nodes - 1) // (1 if direction == "directed" else 2)


def graph(nodes: int, edges: int, direction: str, connected: bool, rng: Random) -> list[Edge]:
    """`edges` must be possible. Connected means that every node can be reached from 0."""
    chosen = dict.fromkeys(tree(nodes, "random", rng) if connected else ())
    pairs = most_edges(nodes, "undirected")
    # At most all of the tree's edges are among these, so enough are left.
    for number in rng.sample(range(most_edges(nodes, direction)), edges):
        if len(chosen) < edges:
            is_backward, pair = divmod(number, pairs)
            higher = (1 + isqrt(1 + 8 * pair)) // 2
            lower = pair - higher * (higher - 1) // 2
            chosen[(higher, lower) if is_backward else (lower, higher)] = None
    return rng.sample(list(chosen), edges)
