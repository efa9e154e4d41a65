"""Checks a claim about each member of a long list a whole column at a time, which keeps the loop out of Python.

It takes only claims whose work is in step with the list's length: comparisons, sums, lengths and subscripts.
"""

import ast
import operator
from collections.abc import Callable, Iterable, Mapping
from itertools import compress, pairwise, repeat
from typing import Generic, TypeVar

from counterexample_orchestrator.spec.values import Value

_Scope = TypeVar("_Scope")
_Column = Callable[[_Scope, list[Value]], Iterable[Value]]

_LONGEST_CHOICE = 100
_TESTS: Mapping[type, Callable[[Value, Value], Value]] = {
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: operator.ne,
}  # fmt: skip
_ARITHMETIC: Mapping[type, Callable[[int, int], int]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
}  # fmt: skip


class NotColumnwise(Exception):
    """The claim, or this list, has to be checked member by member."""


class Claim(Generic[_Scope]):
    def __init__(
        self, claim: ast.expr, loop: ast.comprehension, compile_: Callable[[ast.expr], Callable[[_Scope], Value]]
    ) -> None:
        """`compile_` is for the parts that are the same for every member. Raises NotColumnwise."""
        self._compile = compile_
        self._width = len(loop.target.elts) if isinstance(loop.target, ast.Tuple) else None
        targets = loop.target.elts if isinstance(loop.target, ast.Tuple) else [loop.target]
        self._places = {getattr(target, "id", ""): at for at, target in enumerate(targets)}
        self._filters = list(map(self._column, loop.ifs))
        self._claim = self._column(claim)

    def holds(self, scope: _Scope, values: list[Value]) -> bool:
        """Raises NotColumnwise where some member gives an error, since a loop might not have come to that part."""
        try:
            if self._width is not None and set(map(len, values)) != {self._width}:
                raise NotColumnwise
            for passes in self._filters:
                values = list(compress(values, passes(scope, values)))
            return all(list(self._claim(scope, values)))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            raise NotColumnwise from None

    def _column(self, node: ast.expr) -> _Column[_Scope]:
        if self._is_fixed(node):
            code = self._compile(node)
            return lambda scope, values: repeat(code(scope), len(values))
        match node:
            case ast.Name() if self._width is None:
                return lambda _, values: values
            case ast.Name(name):
                return lambda _, values: map(operator.itemgetter(self._places[name]), _rows(values))
            case ast.Subscript(whole, index) if not isinstance(index, ast.Slice):
                return self._mapped(operator.getitem, whole, index)
            case ast.Call(ast.Name("len" | "abs" as name), [argument], []):
                return self._mapped(len if name == "len" else abs, argument)
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return self._mapped(_ARITHMETIC[type(sign)], left, right, only=_integers)
            case ast.Compare(left, [ast.In()], [right]) if self._is_fixed(right):
                members, choices = self._column(left), self._compile(right)
                return lambda scope, values: map(_short(choices(scope)).__contains__, members(scope, values))
            case ast.Compare(left, signs, rest) if all(type(sign) in _TESTS for sign in signs):
                links = zip(signs, pairwise((left, *rest)), strict=True)
                return _all_of([self._mapped(_TESTS[type(sign)], *sides, only=_scalars) for sign, sides in links])
        raise NotColumnwise

    def _is_fixed(self, node: ast.expr) -> bool:
        return not any(isinstance(part, ast.Name) and part.id in self._places for part in ast.walk(node))

    def _mapped(
        self, function: Callable[..., Value], *operands: ast.expr, only: Callable[[Iterable[Value]], list[Value]] = list
    ) -> _Column[_Scope]:
        columns = list(map(self._column, operands))
        return lambda scope, values: map(function, *(only(column(scope, values)) for column in columns))


def _all_of(columns: list[_Column[_Scope]]) -> _Column[_Scope]:
    if len(columns) == 1:
        return columns[0]
    first, rest = columns[0], _all_of(columns[1:])
    return lambda scope, values: map(operator.and_, first(scope, values), rest(scope, values))


def _of_types(*types: type) -> Callable[[Iterable[Value]], list[Value]]:
    def checked(column: Iterable[Value]) -> list[Value]:
        if not {*map(type, listed := list(column))} <= {*types}:
            raise NotColumnwise
        return listed

    return checked


# A sum or a comparison of containers would take steps that are not counted, and a dict unpacks into its keys.
_integers, _scalars, _rows = _of_types(int), _of_types(int, float, bool, str), _of_types(list, tuple)


def _short(choices: Value) -> Value:
    if type(choices) not in (str, set, list, tuple) or (type(choices) is not set and len(choices) > _LONGEST_CHOICE):
        raise NotColumnwise
    return choices
