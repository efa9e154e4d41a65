"""Binary trees in level order: `[1, None, 2]` is a root with only a right child."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from counterexample_orchestrator.spec.values import Value


@dataclass(slots=True, eq=False)
class Node:
    value: Value
    left: "Node | None" = None
    right: "Node | None" = None


def link(level_order: Sequence[Value], most_nodes: int | None = None) -> Node | None:
    """What has no parent to hang from is dropped."""
    if not level_order or level_order[0] is None or most_nodes == 0:
        return None
    nodes = [Node(level_order[0])]
    for at, value in enumerate(level_order[1:]):
        if at // 2 >= len(nodes) or len(nodes) == most_nodes:
            break
        if value is not None:
            nodes.append(Node(value))
            setattr(nodes[at // 2], "right" if at % 2 else "left", nodes[-1])
    return nodes[0]


def flatten(root: Node | None) -> list[Value]:
    values, waiting = [], deque([root])
    while waiting:
        node = waiting.popleft()
        values.append(node and node.value)
        waiting += (node.left, node.right) if node else ()
    while values and values[-1] is None:
        values.pop()
    return values


def left_to_right(root: Node | None) -> Iterator[Node]:
    above: list[Node] = []
    while root or above:
        while root:
            above.append(root)
            root = root.left
        yield (node := above.pop())
        root = node.right


def values(level_order: Sequence[Value]) -> list[Value]:
    """From left to right, so a search tree's are sorted."""
    return [node.value for node in left_to_right(link(level_order))]


def is_well_formed(level_order: Sequence[Value]) -> bool:
    places = 1
    for value in level_order:
        if not places:
            return False
        places += -1 if value is None else 1
    return not level_order or level_order[-1] is not None
