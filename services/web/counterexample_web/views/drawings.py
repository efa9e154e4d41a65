"""Small lists, grids and trees, laid out to be drawn."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

# A value as text at its leaves, with None for null. No number is computed with, so none can be too large.
Nested = str | list["Nested"] | None

_MOST_CELLS, _WIDEST_GRID, _MOST_NODES, _LONGEST_LABEL = 40, 24, 40, 12
_LEVEL, _MARGIN = 58, 24


class Cell(NamedTuple):
    text: str
    is_marked: bool = False

    @property
    def is_blank(self) -> bool:
        """Says whether the cell is the background of a picture."""
        return self.text in ("0", ".", " ", "false", "null")


class Node(NamedTuple):
    cell: Cell
    x: int
    y: int
    parent: tuple[int, int] | None


class Drawing(NamedTuple):
    kind: str  # "list", "chain", "grid" or "tree"
    rows: list[list[Cell]]
    nodes: tuple[Node, ...] = ()
    half_width: int = 0  # of a node
    width: int = 0
    height: int = 0


def draw(nested: Nested, hint: str = "", mark: tuple[int, ...] | None = None) -> Drawing | None:
    """Lays out a value of the type `hint`, marking the cell at `mark`. Returns None if it is better read than drawn."""
    if not isinstance(nested, list) or not nested:
        return None
    if rows := _rows(nested):
        cells = [[_cell(label, mark == (y, x)) for x, label in enumerate(row)] for y, row in enumerate(rows)]
        return Drawing("grid", cells)
    if not all(map(_is_label, nested)):
        return None
    if "TreeNode" in hint:
        return _tree(nested, mark)
    row = [_cell(label, mark == (x,)) for x, label in enumerate(nested)]
    return Drawing("chain" if "ListNode" in hint else "list", [row]) if len(row) <= _MOST_CELLS else None


def first_difference(left: Nested, right: Nested) -> tuple[int, ...] | None:
    if left == right:
        return None
    if isinstance(left, list) and isinstance(right, list):
        index = next((at for at, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), None)
        if index is None:
            return (min(len(left), len(right)),)
        return (index, *(first_difference(left[index], right[index]) or ()))
    return ()


def _is_label(nested: Nested) -> bool:
    return nested is None or (isinstance(nested, str) and len(nested) <= _LONGEST_LABEL)


def _cell(nested: Nested, is_marked: bool) -> Cell:
    return Cell("null" if nested is None else str(nested), is_marked)


def _rows(nested: list[Nested]) -> list[list[Nested]] | None:
    rows = [item for item in nested if isinstance(item, list)]
    fits = len(rows) == len(nested) <= _WIDEST_GRID and any(rows) and all(len(row) <= _WIDEST_GRID for row in rows)
    return rows if fits and all(_is_label(label) for row in rows for label in row) else None


def _tree(level_order: list[Nested], mark: tuple[int, ...] | None) -> Drawing | None:
    """Lays out a tree with a column for each node, in order, so that a left child is always to the left."""
    if level_order[0] is None or len(level_order) - level_order.count(None) > _MOST_NODES:
        return None
    children: dict[tuple[int, int], int] = {}
    places = deque([(0, 0), (0, 1)])
    for index in range(1, len(level_order)):
        if not places:
            return None
        place = places.popleft()
        if level_order[index] is not None:
            children[place] = index
            places += [(index, 0), (index, 1)]

    def in_order(index: int | None, depth: int) -> Iterator[tuple[int, int]]:
        if index is not None:
            yield from in_order(children.get((index, 0)), depth + 1)
            yield index, depth
            yield from in_order(children.get((index, 1)), depth + 1)

    half_width = max(18, 8 + 4 * max(len(label) for label in level_order if label is not None))
    spots = {
        index: (half_width + 4 + column * (half_width + 22), _MARGIN + depth * _LEVEL)
        for column, (index, depth) in enumerate(in_order(0, 0))
    }
    parents = {child: spots[parent] for (parent, _), child in children.items()}
    nodes = tuple(Node(_cell(level_order[at], mark == (at,)), *spot, parents.get(at)) for at, spot in spots.items())
    width, height = max(node.x for node in nodes) + half_width + 4, max(node.y for node in nodes) + _MARGIN
    return Drawing("tree", [[_cell(label, False) for label in level_order]], nodes, half_width, width, height)
