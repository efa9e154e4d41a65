"""A Python file's functions, methods and values, and the statements that a call may run."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from textwrap import dedent

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Statement

Function = ast.FunctionDef | ast.AsyncFunctionDef

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def parse(path: str, text: str) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return parse_module(text)
    except SyntaxError as error:
        raise InvalidInput(f"{path}, line {error.lineno}: syntax error: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InvalidInput(f"{path} is nested too deeply to be read") from None


def definitions(path: str, lines: Sequence[str], body: Sequence[ast.stmt], owner: str = "") -> Iterator[Definition]:
    prefix = f"{owner}." if owner else ""
    for node in body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        last = node.end_lineno or first
        if isinstance(node, ast.ClassDef):
            yield from definitions(path, lines, node.body, prefix + node.name)
        elif isinstance(node, ast.If | ast.Try | ast.With):
            if "__name__" not in lines[first - 1]:
                handled = (statement for handler in getattr(node, "handlers", ()) for statement in handler.body)
                yield from definitions(path, lines, [*handled, *getattr(node, "orelse", ()), *node.body], owner)
        elif isinstance(node, Function):
            text, normalise = dedent("\n".join(lines[first - 1 : last])), partial(_code_of, node)
            marks = [getattr(decorator, "attr", getattr(decorator, "id", "")) for decorator in node.decorator_list]
            if "overload" not in marks:
                heading = f"def {node.name}({ast.unparse(node.args)})"
                heading += f" -> {ast.unparse(node.returns)}" if node.returns else ""
                is_called = {"setter", "deleter"}.isdisjoint(marks) and node.name != "_"
                place = node.lineno, first, last
                documentation = ast.get_docstring(node) or ""
                yield Definition(
                    path, prefix + node.name, text, normalise, is_called, *place, heading, documentation, node
                )
        else:
            text = dedent("\n".join(lines[first - 1 : last]))
            for name, code in _bound_by(node):
                yield Definition(path, prefix + name, text, partial(_code_of, code), line=first)


def script(body: Sequence[ast.stmt]) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.Expr | ast.For | ast.While | ast.Raise | ast.Assert) and _runs(node):
            yield _code_of(node)
        elif not isinstance(node, Function):
            yield from script([inner for name in _BLOCKS for inner in getattr(node, name, ())])


def _bound_by(node: ast.stmt) -> Iterator[tuple[str, ast.stmt]]:
    match node:
        case ast.Import(names):
            yield from ((name.asname or name.name.split(".")[0], ast.Import([name])) for name in names)
        case ast.ImportFrom(module, names, level):
            yield from ((name.asname or name.name, ast.ImportFrom(module, [name], level)) for name in names)
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):  # as in `TABLE.update(…)`
            yield name, node
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from (
                (part.id, node) for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)
            )


def _code_of(node: ast.stmt) -> str:
    if isinstance(node, Function) and ast.get_docstring(node) is not None:
        node = type(node)(**{**vars(node), "body": node.body[1:] or [ast.Pass()]})
    try:
        return ast.unparse(node)
    except RecursionError:  # such as a chain of a thousand operators
        return _flattened(node)


def without_bodies(kind: ast.ClassDef) -> str:
    """A constructor stays, since it says what the attributes are."""
    kind = deepcopy(kind)
    for part in ast.walk(kind):
        if isinstance(part, Function) and part.name != "__init__":
            part.body = [*part.body[: ast.get_docstring(part) is not None], ast.Expr(ast.Constant(...))]
    return ast.unparse(kind)


def statements(block: Sequence[ast.AST], depth: int = 0, place: str = "body") -> Iterator[Statement]:
    for node in block:
        own = [value for name, value in ast.iter_fields(node) if name not in _BLOCKS]
        parts = [part for value in own for part in (value if isinstance(value, list) else [value])]
        if _runs(node):
            words = [place, type(node).__name__, *map(_flattened, parts)]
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


def _flattened(part: object) -> str:
    """This uses no recursion, since a chain of a thousand operators is a thousand deep."""
    if not isinstance(part, ast.AST):
        return repr(part)
    values = (value for node in ast.walk(part) for value in (node, *(field for _, field in ast.iter_fields(node))))
    shown = (len(value) if isinstance(value, list) else value for value in values)
    return " ".join(type(value).__name__ if isinstance(value, ast.AST) else repr(value) for value in shown)
