"""The language of constraints: a small part of Python's expressions, interpreted with a step limit, never executed."""

import ast
import math
import operator
import string
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.spec import columnwise, domains, structures
from counterexample_orchestrator.spec.structures.formats import layout
from counterexample_orchestrator.spec.values import Value, layers, members

MAX_LENGTH = 2000
# Room for a few passes over an input of any size, and for every pair in a small one.
_BASE_STEPS, _STEPS_PER_PART = 200_000, 20
_MAX_BITS = 16_384
_MAX_NODES = 200
# A loop over no more members than this is quicker than taking them as columns.
_FEW = 6
_SIZED = (str, list, tuple, set, dict, range)
_NEVER_GROW_MUCH = frozenset((ast.Add, ast.Sub, ast.FloorDiv, ast.Mod))

CONSTANTS: dict[str, Value] = {
    "LOWERCASE": string.ascii_lowercase,
    "UPPERCASE": string.ascii_uppercase,
    "LETTERS": string.ascii_letters,
    "DIGITS": string.digits,
    "PRINTABLE": domains.PRINTABLE,
}
FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{
        function.__name__: function
        for function in (abs, all, any, float, int, len, list, max, min, ord, range, set, sorted, tuple)
    },
    "enumerate": lambda values: list(enumerate(values)),
    "reversed": lambda values: list(reversed(values)),
    "zip": lambda *values: list(zip(*values, strict=False)),
    "sum": lambda values: sum(values),
    "str": lambda number: str(+number),
    "is_sorted": domains.is_sorted,
    "is_descending": lambda values: domains.is_sorted(values, "descending"),
    "is_distinct": domains.is_distinct,
    "is_rectangular": domains.is_rectangular,
    "layout": layout,
    "has_decimals": lambda number, places: round(number, min(abs(places), 20)) == number,
    "factorial": lambda number: math.factorial(min(number, 1000)),
    "gcd": math.gcd,
    **{name: structure.check for name, structure in structures.BY_NAME.items()},
}
# What each function that is not Python's own means.
USAGES = {
    "is_sorted": "is_sorted(a): no member of `a` is less than the one before",
    "is_descending": "is_descending(a): no member of `a` is greater than the one before",
    "is_distinct": "is_distinct(a): no two members of `a` are equal",
    "is_rectangular": "is_rectangular(rows): all the rows have one length",
    "layout": "layout(s): `s` with 9 for each run of digits and a for each run of letters, so '12/ab' gives '9/a'",
    "has_decimals": "has_decimals(x, places): x has at most that many digits after its point",
    "factorial": "factorial(n): the product of 1 to n",
    "gcd": "gcd(a, b): the greatest common divisor",
    **{name: structure.usage for name, structure in structures.BY_NAME.items()},
}
NOT_IN_PROMPTS = {name for name, structure in structures.BY_NAME.items() if not structure.is_in_prompts}
METHODS = (
    *("count", "index", "keys", "values", "items", "split", "strip", "lower", "upper", "startswith", "endswith"),
    *("isalpha", "isalnum", "isascii", "isdigit", "islower", "isupper"),
)
_OPERATORS: dict[type, Callable[..., Value]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.LShift: operator.lshift,
    ast.RShift: operator.rshift, ast.BitAnd: operator.and_, ast.BitOr: operator.or_,
    ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Not: operator.not_,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.is_, ast.IsNot: operator.is_not,
    ast.In: lambda item, within: item in within, ast.NotIn: lambda item, within: item not in within,
}  # fmt: skip


class Undefined(Exception):
    """The expression has no value here: an index out of range, a division by zero, or too many steps."""


class _Scope(dict[str, Value]):
    steps = 0
    allowance = _BASE_STEPS

    def __init__(self, variables: dict[str, Value]) -> None:
        super().__init__(variables)
        self._unmeasured = layers(list(variables.values()))

    def spend(self, *operands: Value) -> None:
        self.steps += 1 + sum(len(operand) for operand in operands if isinstance(operand, _SIZED))
        while self.steps > self.allowance:  # Measuring the input is slow, so it goes only as deep as is needed.
            if not (layer := next(self._unmeasured, None)):
                raise Undefined
            self.allowance += _STEPS_PER_PART * _lengths(layer)


def _parts(values: list[Value]) -> int:
    return sum(map(_lengths, layers(values)))


def _lengths(layer: list[Value]) -> int:
    types = set(map(type, layer))
    if types.isdisjoint(_SIZED):
        return 0
    return sum(map(len, layer if types.issubset(_SIZED) else (part for part in layer if type(part) in _SIZED)))


_Code = Callable[[_Scope], Value]


class Expression:
    def __init__(self, tree: ast.expr, names: Collection[str]) -> None:
        """Raises InvalidInput for an unknown name, or for anything outside the language."""
        self.tree = tree
        self.names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id in names)
        self.steps_spent = 0
        self._code = _compile(tree, frozenset(names))

    def evaluate(self, variables: dict[str, Value]) -> Value:
        scope = _Scope(variables)
        try:
            return self._code(scope)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise Undefined from error
        finally:
            self.steps_spent += min(scope.steps, scope.allowance)

    def holds(self, variables: dict[str, Value]) -> bool:
        try:
            return bool(self.evaluate(variables))
        except Undefined:
            return False


def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InvalidInput(f"it is longer than {MAX_LENGTH:,} characters")
    try:
        tree = parse_expression(text.strip())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InvalidInput("it is not a Python-style expression") from None
    if sum(isinstance(node, ast.expr) for node in ast.walk(tree)) > _MAX_NODES:
        raise InvalidInput("it has too many parts; split it")
    return tree


def _compile(node: ast.expr | None, names: frozenset[str]) -> _Code:
    def each_of(nodes: list[Any]) -> list[_Code]:
        return [_compile(node, names) for node in nodes]

    match node:
        case None:
            return lambda _: None
        case ast.Constant(constant) if isinstance(constant, int | float | str | None):
            return lambda _: constant
        case ast.Name(name) if name in names:
            return operator.itemgetter(name)
        case ast.Name(name) if name in CONSTANTS:
            return lambda _: CONSTANTS[name]
        case ast.Name(name):
            raise InvalidInput(f"{name} is not a parameter (they are {', '.join(sorted(names))})")
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            container, parts = {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)], each_of(items)
            return lambda scope: container([part(scope) for part in parts])
        case ast.BoolOp(connective, operands):
            combine, parts = all if isinstance(connective, ast.And) else any, each_of(operands)
            return lambda scope: combine(part(scope) for part in parts)
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            apply, inner = _OPERATORS[type(sign)], _compile(operand, names)
            return lambda scope: apply(inner(scope))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            first, second = each_of([left, right])
            return lambda scope: _arithmetic(type(sign), first(scope), second(scope), scope)
        case ast.Compare(left, signs, rest):
            return _comparison(each_of([left, *rest]), [_OPERATORS[type(sign)] for sign in signs])
        case ast.IfExp(test, body, otherwise):
            condition, first, second = each_of([test, body, otherwise])
            return lambda scope: first(scope) if condition(scope) else second(scope)
        case ast.Subscript(whole, ast.Slice(lower, upper, step)):
            return _call(lambda value, *ends: value[slice(*ends)], each_of([whole, lower, upper, step]))
        case ast.Subscript(whole, index):
            first, second = each_of([whole, index])
            return lambda scope: first(scope)[second(scope)]
        case ast.Call(ast.Name("len"), [argument], []):
            inner = _compile(argument, names)
            return lambda scope: len(inner(scope))
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(claim, loops)], []):
            claims = _loops(claim, loops, names, is_claim=True)
            return lambda scope: all(list(claims(scope)))  # to its end, which puts back the names that it hid
        case ast.Call(ast.Name(name), arguments, []) if name in FUNCTIONS:
            return _call(FUNCTIONS[name], each_of(arguments))
        case ast.Call(ast.Attribute(owner, method), arguments, []) if method in METHODS:
            return _call(lambda value, *rest: _method(value, method, rest), each_of([owner, *arguments]))
        case ast.GeneratorExp(element, loops) | ast.ListComp(element, loops) | ast.SetComp(element, loops):
            gather, produce = set if isinstance(node, ast.SetComp) else list, _loops(element, loops, names)
            return lambda scope: gather(produce(scope))
    raise InvalidInput(f"{ast.unparse(node)[:60]} is outside the constraint language")


def _method(value: Value, name: str, arguments: tuple[Value, ...]) -> Value:
    result = getattr(value, name)(*arguments)
    return list(result) if isinstance(value, dict) else result


def _call(function: Callable[..., Value], arguments: list[_Code]) -> _Code:
    def call(scope: _Scope) -> Value:
        values = [argument(scope) for argument in arguments]
        scope.spend(*values)
        return function(*values)

    return call


def _comparison(operands: list[_Code], tests: list[Callable[..., Value]]) -> _Code:
    first, links = operands[0], list(zip(tests, operands[1:], strict=True))

    def compare(scope: _Scope) -> bool:
        left = first(scope)
        for test, operand in links:
            right = operand(scope)
            if type(right) in (list, tuple) or (type(right) is range and type(left) is not int):
                scope.spend(right)
            if not test(left, right):
                return False
            left = right
        return True

    return compare


def _arithmetic(sign: type, left: Value, right: Value, scope: _Scope) -> Value:
    if type(left) is int is type(right) and sign in _NEVER_GROW_MUCH:
        return _OPERATORS[sign](left, right)
    if sign is ast.Mult and (isinstance(left, _SIZED) or isinstance(right, _SIZED)):
        pattern, times = (left, right) if isinstance(left, _SIZED) else (right, left)
        scope.steps += _parts([pattern]) * max(0, operator.index(times))  # in full, though the copies share
        scope.spend()
    elif isinstance(left, _SIZED) or isinstance(right, _SIZED):
        if sign not in (ast.Add, ast.Sub, ast.BitAnd, ast.BitOr):
            raise Undefined  # string formatting can make anything huge
        scope.spend(left, right)
    elif isinstance(left, int) and isinstance(right, int):
        bits = left.bit_length()
        bits = bits * right if sign is ast.Pow else bits + (right if sign is ast.LShift else right.bit_length())
        if bits > _MAX_BITS:
            raise Undefined
    return _OPERATORS[sign](left, right)


def _loops(
    element: ast.expr, loops: list[ast.comprehension], names: frozenset[str], *, is_claim: bool = False
) -> Callable[[_Scope], Iterator[Value]]:
    """With `is_claim`, only the truth of all the elements together is wanted."""
    loop, inner_loops = loops[0], loops[1:]
    parts = loop.target.elts if (is_unpacked := isinstance(loop.target, ast.Tuple)) else [loop.target]
    variables = [part.id for part in parts if isinstance(part, ast.Name)]
    if len(variables) < len(parts):
        raise InvalidInput(f"{ast.unparse(loop.target)} is outside the constraint language")
    source, inner_names = _compile(loop.iter, names), names.union(variables)
    filters = [_compile(condition, inner_names) for condition in loop.ifs]
    rest = (
        _loops(element, inner_loops, inner_names, is_claim=is_claim) if inner_loops else _compile(element, inner_names)
    )
    at_once = None
    if is_claim and not inner_loops:
        with suppress(columnwise.NotColumnwise):
            at_once = columnwise.Claim(element, loop, lambda node: _compile(node, names))

    def produce(scope: _Scope) -> Iterator[Value]:
        values = source(scope)
        scope.spend(values)
        if at_once and type(values) in (list, range, str) and len(values) > _FEW:
            with suppress(columnwise.NotColumnwise, Undefined):
                yield at_once.holds(scope, list(values))
                return
        shadowed = {name: scope[name] for name in variables if name in scope}
        for value in members(values) if isinstance(values, set) else values:
            if is_unpacked:
                scope.update(zip(variables, value, strict=True))
            else:
                scope[variables[0]] = value
            if filters and not all(passes(scope) for passes in filters):
                continue
            if inner_loops:
                yield from rest(scope)
            else:
                yield rest(scope)
        scope.update(shadowed)

    return produce
