"""A call's arguments as source code: lists become nodes where their types say so."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from counterexample.integrations.export.literals import Code
from counterexample.python_syntax import parse_expression

_BUILDERS = {"ListNode": "linked", "TreeNode": "tree"}


def with_nodes(value: Any, hint: str, build: Callable[[str, Any], str]) -> Any:
    """Turns lists into nodes where the type says so.

    `build` writes the call of a helper, given its name and the nodes' values.
    """

    def convert(value: Any, hint: ast.expr) -> Any:
        for option in _options(hint) if isinstance(value, list) else ():
            match option:
                case ast.Name(name) if name in _BUILDERS:
                    return Code(build(_BUILDERS[name], value))
                case ast.Subscript(_, ast.Tuple([ast.Subscript(_, ast.Constant(method)), *_] as fields)):
                    if value[:1] == [method]:  # one of the calls on a class
                        return list(map(convert, value, fields))
                case ast.Subscript(ast.Name("list"), member) if "Node" in ast.unparse(member):
                    return [convert(item, member) for item in value]
        return value

    return convert(value, parse_expression(hint)) if any(name in hint for name in _BUILDERS) else value


def with_bigints(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(with_bigints, value))
    return Code(f"{value}n") if type(value) is int and abs(value) < 2**53 else value


def _options(hint: ast.expr) -> Iterator[ast.expr]:
    if isinstance(hint, ast.BinOp):
        yield from _options(hint.left)
        yield from _options(hint.right)
    else:
        yield hint
