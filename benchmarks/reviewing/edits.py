"""Edits to one function: slips that may change what it does, and rewrites that should not."""

import ast
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from functools import partial
from random import Random

Function = ast.FunctionDef

_SLIPS: dict[type[ast.AST], type[ast.AST]] = {
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq},
    **{ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.And: ast.Or, ast.Or: ast.And},
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.FloorDiv, ast.FloorDiv: ast.Div},
}
_TWINS = {"min": "max", "max": "min", "lower": "upper", "upper": "lower", "strip": "lstrip", "any": "all", "all": "any"}
_MIRRORS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}


def slips(function: Function, rng: Random) -> Iterator[Function]:
    """Each has one slip, in a random order."""
    count = len(list(_slips_in(function)))
    for at in rng.sample(range(count), count):
        edited = deepcopy(function)
        list(_slips_in(edited))[at]()
        yield edited


def _code(node: ast.AST) -> Iterator[ast.AST]:
    """Without docstrings, annotations and the messages of errors."""
    if not (
        isinstance(node, ast.Raise | ast.arg) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ):
        yield node
        for child in ast.iter_child_nodes(node):
            if child not in (getattr(node, "returns", None), getattr(node, "annotation", None)):
                yield from _code(child)


def _slips_in(function: Function) -> Iterator[Callable[[], object]]:
    for node in _code(function):
        match node:
            case ast.Compare(ops=[sign, *rest]) if type(sign) in _SLIPS:
                yield partial(setattr, node, "ops", [_SLIPS[type(sign)](), *rest])
            case ast.BinOp(op=operator) | ast.BoolOp(op=operator) | ast.AugAssign(op=operator) if (
                type(operator) in _SLIPS
            ):
                yield partial(setattr, node, "op", _SLIPS[type(operator)]())
            case ast.Constant(bool(value)):
                yield partial(setattr, node, "value", not value)
            case ast.Constant(int(number) | float(number)):
                yield partial(setattr, node, "value", number + 1)
            case ast.Constant(str(text)):
                yield partial(setattr, node, "value", text[:-1] if text else "x")
            case ast.Name(name) if name in _TWINS:
                yield partial(setattr, node, "id", _TWINS[name])
            case ast.Attribute(attr=name) if name in _TWINS:
                yield partial(setattr, node, "attr", _TWINS[name])
            case ast.If(orelse=[]):  # a special case is forgotten
                yield partial(setattr, node, "test", ast.Constant(False))


def renamed(function: Function) -> Function:
    """Every local variable."""
    edited = deepcopy(function)
    nodes = list(ast.walk(edited))
    fixed = {node.arg for node in nodes if isinstance(node, ast.arg)}
    fixed |= {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    fixed |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    fixed |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ExceptHandler) and node.name}
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {name.id for name in names if isinstance(name.ctx, ast.Store)} - fixed
    for each in names:
        each.id = f"the_{each.id}" if each.id in local else each.id
    return edited


def reordered(function: Function) -> Function:
    """The branches of each `if`, the sides of each simple comparison, and neighbouring assignments of constants."""
    edited = deepcopy(function)
    for node in list(_code(edited)):
        if isinstance(node, ast.If | ast.IfExp) and node.orelse:
            vars(node).update(test=ast.UnaryOp(ast.Not(), node.test), body=node.orelse, orelse=node.body)
        elif isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _MIRRORS:
            if any(isinstance(operand, ast.Constant | ast.Name) for operand in (node.left, *node.comparators)):
                vars(node).update(
                    left=node.comparators[0], comparators=[node.left], ops=[_MIRRORS[type(node.ops[0])]()]
                )
        elif isinstance(node, ast.FunctionDef):
            for at in range(len(node.body) - 1):
                if all(map(_sets_a_constant, pair := node.body[at : at + 2])):
                    node.body[at : at + 2] = pair[::-1]
    return edited


def _sets_a_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and not any(isinstance(each, ast.Name) for each in ast.walk(node.value))


def applied(source: str, edited: Mapping[str, str]) -> str:
    """With these top-level functions replaced."""
    lines = source.split("\n")
    last = {statement.name: statement for statement in ast.parse(source).body if isinstance(statement, Function)}
    for node in sorted((last[name] for name in edited), key=lambda edit: -edit.lineno):
        lines[min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) - 1 : node.end_lineno] = [
            edited[node.name]
        ]
    return "\n".join(lines)
