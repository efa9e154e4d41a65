"""Whether a function takes things in a set's order, which is an accident that no caller may rely on."""

import ast
import re

_ITERATING = ("list", "tuple", "iter", "enumerate", "map", "filter", "zip", "extend")
_COMBINING = ("union", "intersection", "difference", "symmetric_difference", "copy")


def follows_a_set(function: ast.AST) -> bool:
    nodes, names = list(ast.walk(function)), set[str]()
    if any(_called(part) in ("sorted", "sort") for part in nodes):
        return False
    for node in nodes:
        match node:
            case ast.arg(name, ast.expr() as hint) if re.match(r"[\w.]*[sS]et\b", ast.unparse(hint)):
                names.add(name)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                names |= {name} if _is_set(value, names) else set()
    return any(_is_set(iterated, names) for node in nodes for iterated in _iterated_by(node))


def _iterated_by(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.For(_, source) | ast.comprehension(_, source) | ast.YieldFrom(source):
            return [source]
        case ast.List(items) | ast.Tuple(items):
            return [item.value for item in items if isinstance(item, ast.Starred)]
        case ast.Call(_, arguments) if _called(node) in _ITERATING:
            return arguments
    return []


def _is_set(node: ast.AST | None, names: set[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in names
        case ast.BinOp(left, _, right):
            return any(_is_set(operand, names) or _called(operand) == "keys" for operand in (left, right))
        case ast.Call(ast.Attribute(owner, name)) if name in _COMBINING:
            return _is_set(owner, names)
    return isinstance(node, ast.Set | ast.SetComp) or _called(node) in ("set", "frozenset")


def _called(node: ast.AST | None) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return name
    return ""
