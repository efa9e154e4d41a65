"""Conditions on how a list's members are arranged, for the constraint language."""

from collections.abc import Sequence
from itertools import pairwise

from counterexample_orchestrator.problem import graphs
from counterexample_orchestrator.problem.values import Value


def is_anagram(values: Sequence[Value], other: Sequence[Value]) -> bool:
    return sorted(values) == sorted(other)


def is_rotated(values: Sequence[Value]) -> bool:
    """Ascending, but for where it starts."""
    return sum(left > right for left, right in pairwise([*values, *values[:1]])) <= 1


def is_mountain(values: Sequence[Value]) -> bool:
    """Strictly up, then strictly down."""
    steps = [(right > left) - (right < left) for left, right in pairwise(values)]
    return set(steps) == {1, -1} and steps == sorted(steps, reverse=True)


def is_parent_array(parents: Sequence[int]) -> bool:
    """Each node's parent in a tree, with -1 for the root."""
    return graphs.is_tree(len(parents), [(parent, node) for node, parent in enumerate(parents) if parent != -1])


def is_preorder(values: Sequence[Value], inorder: Sequence[Value]) -> bool:
    """Whether one binary tree of distinct values has both traversals."""
    positions = {value: at for at, value in enumerate(inorder)}
    if len(positions) < len(inorder) or not is_anagram(values, inorder):
        return False
    ancestors, passed = list[int](), -1
    for position in map(positions.__getitem__, values):
        if position < passed:
            return False
        while ancestors and ancestors[-1] < position:
            passed = ancestors.pop()
        ancestors.append(position)
    return True


def is_postorder(values: Sequence[Value], inorder: Sequence[Value]) -> bool:
    return is_preorder(values[::-1], inorder[::-1])
