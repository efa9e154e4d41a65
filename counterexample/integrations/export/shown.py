"""A value back from the text that a report shows, which is all that it has of a wrong answer, or of an old run's."""

import ast
import math
import re
from typing import Any

from counterexample.python_syntax import parse_expression

_MOST_REPEATS = 10_000_000
_STRING_OR_NEW = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|\bnew """)
_WORDS = {"null": None, "undefined": None, "true": True, "false": False}
_WORDS_FOR_NUMBERS = {"nan": math.nan, "NaN": math.nan, "inf": math.inf, "Infinity": math.inf}


class NotWhole(Exception):
    """The text is abbreviated, or describes something that is not data."""


def read(text: str) -> Any:
    try:
        return _value(parse_expression(_STRING_OR_NEW.sub(r"\1", text)))
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        raise NotWhole from None


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(None | int() | float() | str() as value):
            return value
        case ast.Name(word):
            return (_WORDS | _WORDS_FOR_NUMBERS)[word]
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand)
        case ast.List(items):
            return list(map(_value, items))
        case ast.Tuple(items):
            return tuple(map(_value, items))
        case ast.Set(items) | ast.Call(ast.Name("Set"), [ast.List(items)]) | ast.Call(ast.Name("set"), items):
            return {_hashable(_value(each)) for each in items}
        case ast.Dict(keys, values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Call(ast.Name("Map"), [entries]):
            return {_hashable(key): each for key, each in _value(entries)}
        case ast.BinOp(part, ast.Mult(), count) | ast.Call(ast.Attribute(part, "repeat"), [count]):
            return _repeated(_value(part), _value(count))
        case ast.Call(ast.Attribute(ast.Call(ast.Name("Array"), [count]), "fill"), [member]):
            return _repeated([_value(member)], _value(count))
    raise NotWhole


def _repeated(part: Any, count: int) -> Any:
    if len(part) * count > _MOST_REPEATS:
        raise NotWhole
    return part * count


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
