"""Two traversals of one binary tree."""

from collections.abc import Sequence

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.permutations import is_anagram
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Value


def is_preorder(values: Sequence[Value], inorder: Sequence[Value]) -> bool:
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


def _preorder(_: Domain, values: list[Value], inorder: list[Value]) -> list[Value]:
    """The values that were there only choose the roots."""
    order, pending = [], [(0, len(inorder))]
    while pending:
        low, high = pending.pop()
        if low < high:
            root = low + (values[low % len(values)] + high) % (high - low)
            order.append(inorder[root])
            pending += [(root + 1, high), (low, root)]
    return order


def _postorder(domain: Domain, values: list[Value], inorder: list[Value]) -> list[Value]:
    return _preorder(domain, values, inorder[::-1])[::-1]


STRUCTURES = (
    Structure(is_preorder, "is_preorder(a, inorder): one tree of distinct values has both traversals", _preorder),
    Structure(is_postorder, "is_postorder(a, inorder): one tree of distinct values has both traversals", _postorder),
)
