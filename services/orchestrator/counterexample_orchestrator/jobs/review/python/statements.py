"""A Python function as the statements that a call may run."""

import ast
from collections.abc import Iterator, Sequence

from counterexample_orchestrator.jobs.review.outlines import Statement

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def statements(block: Sequence[ast.AST], depth: int = 0, place: str = "body") -> Iterator[Statement]:
    for node in block:
        own = [value for name, value in ast.iter_fields(node) if name not in _BLOCKS]
        parts = [part for value in own for part in (value if isinstance(value, list) else [value])]
        if _runs(node):
            words = [place, type(node).__name__, *(_code_of(part) for part in parts)]
            yield Statement(" ".join(words), depth, *_lines_of(node))
        for name in _BLOCKS:
            inner: list[ast.AST] = getattr(node, name, [])
            # An `elif` is no deeper than its `if`, so adding one does not change all that follow it.
            is_elif = name == "orelse" and len(inner) == 1 and isinstance(inner[0], ast.If)
            yield from statements(inner, depth, place) if is_elif else statements(inner, depth + 1, name)


def _runs(node: ast.AST) -> bool:
    """Says whether a statement runs, since some compile to nothing."""
    match node:
        case ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None) | ast.Global() | ast.Nonlocal() | ast.Pass():
            return False
    return True


def _lines_of(node: ast.AST) -> tuple[int, int]:
    first, last = (node.pattern, node.body[-1]) if isinstance(node, ast.match_case) else (node, node)
    return getattr(first, "lineno", 0), getattr(last, "end_lineno", 0)


def _code_of(part: object) -> str:
    """This uses no recursion, since a chain of a thousand operators is a thousand deep."""
    if not isinstance(part, ast.AST):
        return repr(part)
    return " ".join(
        str(len(value))
        if isinstance(value, list)
        else type(value).__name__
        if isinstance(value, ast.AST)
        else repr(value)
        for node in ast.walk(part)
        for value in (node, *(field for _, field in ast.iter_fields(node)))
    )
