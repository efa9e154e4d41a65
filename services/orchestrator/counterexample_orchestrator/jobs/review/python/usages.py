"""The calls of a function in tests and docstrings, read without running them.

A name in an argument is followed to its assignment, its row of `parametrize`, its loop or its fixture.
"""

import ast
import builtins
import doctest
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import islice, product
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.jobs.review.arguments.builders import Kind, Term
from counterexample_orchestrator.jobs.review.changes.outlines import Imports, Usage
from counterexample_orchestrator.jobs.review.python.definitions import Function, parse

Bindings = Mapping[str, ast.expr]

_MOST_ROWS, _MOST_PARTS = 60, 4000
_KINDS: dict[type, Kind] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}
_NOT_FINITE = {
    **{f"float('{special}')": float(special) for special in ("nan", "inf", "-inf")},
    **{"math.nan": math.nan, "math.inf": math.inf, "-math.inf": -math.inf},
}


class _Unusable(Exception):
    pass


class Caller:
    """A test file, or a docstring's examples."""

    def __init__(self, tree: ast.Module, fixtures: Bindings, imports: Imports) -> None:
        self.imports = {**imports, **imports_of(tree)}
        self._tree = tree
        self._fixtures = {**fixtures, **fixtures_of(tree)}

    def calls(self, name: str, is_ours: Callable[[str], bool] | None, imports: Imports) -> Iterator[Usage]:
        """`is_ours` tells the function's module from others that have its name. Without it, `name` is a method."""
        for call, expected, rows in self._walk(self._tree.body, [self._fixtures], name):
            receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
            if not (self._is_from(call.func, name, is_ours) if is_ours else receiver):
                continue
            for row in rows:
                with suppress(_Unusable, RecursionError):
                    given = ast.Call(ast.Name("print"), call.args, call.keywords)
                    made = self._term(given, row, imports)
                    if made.kind == "call":
                        owner = self._optional(None if is_ours else receiver, row, imports)
                        yield Usage(made, owner, self._optional(expected, row, imports))

    def _is_from(self, callee: ast.expr, name: str, is_ours: Callable[[str], bool]) -> bool:
        root, *path = ast.unparse(callee).split(".")
        module, attribute = self.imports.get(root) or (self.imports.get("*", ("", ""))[0], root)
        return [attribute, *path][-1] == name and is_ours(".".join(filter(None, (module, attribute, *path))))

    def _walk(
        self, body: Sequence[ast.AST], rows: list[Bindings], name: str
    ) -> Iterator[tuple[ast.Call, ast.expr | None, list[Bindings]]]:
        """Yields each call that may be of `name`, with any asserted result, and what names may stand for there."""
        aliases = {name, *(alias for alias, (_, own) in self.imports.items() if own == name)}
        for node in body:
            inner = rows
            if isinstance(node, Function):
                for decorator in node.decorator_list:
                    inner = _crossed(inner, _parametrized(decorator, rows[0]))
            elif isinstance(node, ast.For):
                items = getattr(_filled(node.iter, rows[0]), "elts", ())
                inner = _crossed(rows, [_unpacked(node.target, item) for item in items])
            if blocks := [child for key in ("body", "orelse", "finalbody") for child in getattr(node, key, ())]:
                yield from self._walk(blocks, inner, name)
                continue
            for call in (part for part in ast.walk(node) if isinstance(part, ast.Call)):
                if getattr(call.func, "attr", getattr(call.func, "id", "")) in aliases:
                    yield call, _asserted(node, call), rows
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                rows = [{**row, **_unpacked(target, _filled(node.value, row))} for row in rows]

    def _optional(self, node: ast.expr | None, row: Bindings, imports: Imports) -> Term | None:
        with suppress(_Unusable):
            return self._term(node, row, imports) if node else None
        return None

    def _term(self, node: ast.expr, row: Bindings, imports: Imports) -> Term:
        node = _filled(node, row)
        parts = list(islice(ast.walk(node), _MOST_PARTS))
        own = {part.arg for part in parts if isinstance(part, ast.arg)}
        own |= {
            part.id for part in parts if isinstance(part, ast.Name) and isinstance(getattr(part, "ctx", 0), ast.Store)
        }
        needed = {part.id for part in parts if isinstance(part, ast.Name)} - own
        needed = {name for name in needed if name in self.imports or not hasattr(builtins, name)}
        if len(parts) == _MOST_PARTS or not needed <= self.imports.keys():
            raise _Unusable
        if any(imports.get(name, self.imports[name])[1] != self.imports[name][1] for name in needed):
            raise _Unusable
        imports.update({name: self.imports[name] for name in needed if name not in imports})
        return term_of(node)


def term_of(node: ast.expr) -> Term:
    text = ast.unparse(node)
    if text in _NOT_FINITE:
        return Term(text, "scalar", _NOT_FINITE[text])
    match node:
        case ast.Constant(bytes(data)):
            return Term(text, "scalar", data.decode("latin-1"), style="bytes")
        case ast.Constant(None | int() | float() | str() as value):
            return Term(text, "scalar", value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            return Term(text, "scalar", -value)
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))) if (
            abs(base) <= 1024 and power <= 120
        ):
            return Term(text, "scalar", base**power)
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) if not _has_star(parts):
            return Term(text, _KINDS[type(node)], parts=tuple(map(term_of, parts)))
        case ast.Dict(keys, values) if all(keys):
            pairs = ((term_of(key), term_of(member)) for key, member in zip(keys, values, strict=True) if key)
            return Term(
                text, "dict", parts=tuple(Term(f"{pair[0].text}: {pair[1].text}", "pair", parts=pair) for pair in pairs)
            )
        case ast.Call(callee, given, named) if not _has_star(given) and all(argument.arg for argument in named):
            terms = tuple(map(term_of, (*given, *(argument.value for argument in named))))
            labels = (*[""] * len(given), *(argument.arg or "" for argument in named))
            return Term(text, "call", ast.unparse(callee), terms, labels)
    return Term(text)


def documented(documentation: str, imports: Imports) -> Caller:
    """Returns a docstring's examples as a test would have them, with an `assert` for each result that is plain data."""
    body = list[ast.stmt]()
    with suppress(ValueError):
        for example in doctest.DocTestParser().get_examples(documentation):
            with suppress(InvalidInput):
                body += parse("", example.source).body
                is_checked = body and not example.options and "..." not in example.want
                with suppress(ValueError, TypeError, SyntaxError):
                    if is_checked and isinstance(last := body[-1], ast.Expr):
                        ast.literal_eval(wanted := parse_expression(example.want.strip()))
                        body[-1] = ast.Assert(ast.Compare(last.value, [ast.Eq()], [wanted]))
    return Caller(ast.Module(body, []), {}, imports)


def imports_of(tree: ast.Module) -> Imports:
    found: Imports = {}
    for node in _statements(tree.body):
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.split(".")[0]
                found[alias.asname or module] = module, ""
        elif isinstance(node, ast.ImportFrom):
            found |= {alias.asname or alias.name: (node.module or "", alias.name) for alias in node.names}
    return found


def fixtures_of(tree: ast.Module) -> Bindings:
    found = {}
    for node in tree.body:
        if isinstance(node, Function) and any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list):
            last = node.body[-1]
            given = last.value if isinstance(last, ast.Expr) else last
            if len(node.body) <= 2 and isinstance(given, ast.Return | ast.Yield) and given.value:
                found[node.name] = given.value
    return found


def _statements(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield node
        yield from _statements(getattr(node, "body", ()))


def _has_star(parts: Sequence[ast.expr]) -> bool:
    return any(isinstance(part, ast.Starred) for part in parts)


def _asserted(statement: ast.AST, call: ast.Call) -> ast.expr | None:
    match statement:
        case ast.Assert(ast.Compare(left, [ast.Eq() | ast.Is()], [right])) if left is call:
            return right
        case ast.Expr(ast.Call(ast.Attribute(attr="assertEqual"), [left, right])) if left is call:
            return right
    return None


def _parametrized(decorator: ast.expr, known: Bindings) -> list[Bindings]:
    match decorator:
        case ast.Call(ast.Attribute(attr="parametrize"), [names, cases, *_]):
            with suppress(ValueError, TypeError, AttributeError):
                given = ast.literal_eval(names)
                listed = [
                    label.strip() for label in (given.split(",") if isinstance(given, str) else given) if label.strip()
                ]
                rows = (_row(case_node, len(listed)) for case_node in getattr(_filled(cases, known), "elts", ()))
                return [dict(zip(listed, row, strict=True)) for row in rows if len(row) == len(listed)]
    return []


def _row(context: ast.expr, width: int) -> Sequence[ast.expr]:
    if isinstance(context, ast.Call) and getattr(context.func, "attr", "") == "param":
        return context.args
    return [context] if width == 1 else getattr(context, "elts", ())


def _crossed(rows: list[Bindings], more: Sequence[Bindings]) -> list[Bindings]:
    return [{**one, **other} for one, other in islice(product(rows, more), _MOST_ROWS)] or rows


def _unpacked(target: ast.expr, value: ast.expr) -> dict[str, ast.expr]:
    if isinstance(target, ast.Name):
        return {target.id: value}
    names, values = getattr(target, "elts", ()), getattr(value, "elts", ())
    pairs = zip(names, values, strict=True) if len(names) == len(values) else ()
    return {name: member for pair in pairs for name, member in _unpacked(*pair).items()}


def _filled(node: Any, row: Bindings) -> Any:
    """Returns a copy with the row's values for its names, and with `*[a, b]` spread."""
    if isinstance(node, list):
        parts = [_filled(member, row) for member in node]
        spread = (getattr(part.value, "elts", [part]) if isinstance(part, ast.Starred) else [part] for part in parts)
        return [part for item in spread for part in item]
    if isinstance(node, ast.Name):
        return row.get(node.id, node)
    if not isinstance(node, ast.AST) or isinstance(node, ast.Constant | ast.Lambda):
        return node
    filled = copy(node)
    vars(filled).update({name: _filled(value, row) for name, value in ast.iter_fields(node)})
    return filled
