"""Mathematical notation as syntax trees, still in the statement's own names."""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, LarkError, Token, Transformer, v_args

_MOST_LINKS = 60
_LONGEST = 400
_RELATIONS: dict[str, type[ast.cmpop]] = {"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "!=": ast.NotEq}
_OPERATORS: dict[str, type[ast.operator]] = {
    "+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "//": ast.FloorDiv, "%": ast.Mod, "mod": ast.Mod,
    "**": ast.Pow,
}  # fmt: skip


class NotUnderstood(Exception):
    pass


class _Chain(NamedTuple):
    """`1 <= u, v <= n` has three groups and two signs."""

    groups: list[list[ast.expr]]
    signs: list[str]


def claims(text: str) -> list[ast.expr]:
    """What a formula says, as conditions that must all hold."""
    options = [[claim for chain in _chains(series) for claim in _links(chain)] for series in _parse(text)]
    if not all(options) or sum(map(len, options)) > _MOST_LINKS:
        raise NotUnderstood
    if len(options) == 1:
        return options[0]
    return [ast.BoolOp(ast.Or(), [all_of(option) for option in options])]


def term(text: str) -> ast.expr:
    match _parse(text):
        case [[ast.expr() as only]]:
            return only
    raise NotUnderstood


def all_of(conditions: list[ast.expr]) -> ast.expr:
    return conditions[0] if len(conditions) == 1 else ast.BoolOp(ast.And(), conditions)


def is_constant(node: ast.expr) -> bool:
    functions = [part.func for part in ast.walk(node) if isinstance(part, ast.Call)]
    return not any(isinstance(part, ast.Name) and part not in functions for part in ast.walk(node))


def call(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), list(arguments), [])


def _parse(text: str) -> list[list[ast.expr | Token]]:
    if len(text) > _LONGEST:
        raise NotUnderstood
    try:
        options: Any = _parser().parse(text)
    except LarkError:
        raise NotUnderstood from None
    return list(options)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("formula.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="formula", parser="lalr", lexer="basic", transformer=_ToSyntax())


@v_args(inline=True)
class _ToSyntax(Transformer[Token, Any]):
    def formula(self, *parts: Any) -> Any:
        return parts[::2]

    def series(self, *parts: Any) -> Any:
        return list(parts)

    def items(self, *parts: Any) -> Any:
        return list(parts[::2])

    def binary(self, left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
        return ast.BinOp(left, _OPERATORS[sign](), right)

    def multiplied(self, left: ast.expr, right: ast.expr) -> ast.expr:
        """Two words side by side are English, and no product."""
        last = left.right if isinstance(left, ast.BinOp) else left
        is_word = any(isinstance(side, ast.Name) and len(side.id.partition("_")[0]) > 2 for side in (last, right))
        if is_word or isinstance(right, ast.Constant) or (isinstance(last, ast.Name) and isinstance(right, ast.Name)):
            raise NotUnderstood
        return ast.BinOp(left, ast.Mult(), right)

    def unary(self, sign: str, operand: ast.expr) -> ast.expr:
        return ast.UnaryOp(ast.USub(), operand) if sign == "-" else operand

    def subscript(self, owner: ast.expr, index: ast.expr) -> ast.expr:
        return ast.Subscript(owner, index)

    def factorial(self, operand: ast.expr) -> ast.expr:
        return call("factorial", operand)

    def number(self, digits: str) -> ast.expr:
        return ast.Constant(float(digits) if "." in digits else int(digits))

    def string(self, quoted: str) -> ast.expr:
        return ast.Constant(quoted[1:-1])

    def name(self, word: str) -> ast.expr:
        return ast.Name(word.replace("'", "_prime"))

    def call(self, function: str, arguments: list[ast.expr]) -> ast.expr:
        match function, arguments:
            case "floor", [ast.BinOp(left, ast.Div(), right)]:
                return ast.BinOp(left, ast.FloorDiv(), right)
            case "ceil", [ast.BinOp(left, ast.Div(), right)]:
                return ast.UnaryOp(ast.USub(), ast.BinOp(ast.UnaryOp(ast.USub(), left), ast.FloorDiv(), right))
            case "floor" | "ceil", _:
                raise NotUnderstood
        return call(str(function), *arguments)

    def parenthesised(self, items: list[ast.expr]) -> ast.expr:
        return items[0] if len(items) == 1 else ast.Tuple(items)

    def set(self, items: list[ast.expr]) -> ast.expr:
        return items[0] if len(items) == 1 else ast.Set(items)


def _chains(series: list[ast.expr | Token]) -> Iterator[_Chain]:
    """Several may share a line, as in `1 <= u, v <= n, u != v`."""
    groups, signs = [list[ast.expr]()], list[str]()
    for part in series:
        if isinstance(part, ast.expr):
            groups[-1].append(part)
        elif part.type == "RELATION":
            signs.append("==" if part.startswith("=") else str(part))
            groups.append([])
    chain = _Chain([groups[0]], [])
    has_and = any(isinstance(part, Token) and "and" in part for part in series)
    for at, (sign, group) in enumerate(zip(signs, groups[1:], strict=True), 1):
        chain.signs.append(sign)
        if len(group) > 1 and at < len(signs) and _ends_within(chain, group, signs[at:], groups[-1], has_and):
            yield _Chain([*chain.groups, group[:1]], chain.signs)
            chain = _Chain([group[1:]], [])
        else:
            chain.groups.append(group)
    yield chain


def _ends_within(
    chain: _Chain, group: list[ast.expr], later_signs: list[str], last: list[ast.expr], has_and: bool
) -> bool:
    only_ends_it = later_signs == ["<="] and all(map(is_constant, last))
    is_complete = (len(chain.signs) > 1 and not only_ends_it) or chain.signs[-1] in ("==", "!=")
    # In `a < c and b < d` nothing bounds a middle, as the numbers do in `1 <= c and b <= 9`.
    are_two = len(group) == 2 and not any(map(is_constant, [*chain.groups[0], *last])) and len(chain.groups[0]) == 1
    return is_complete or any(map(is_constant, group)) or (are_two and has_and and len(later_signs) == 1)


def _links(chain: _Chain) -> list[ast.expr]:
    groups, signs = chain
    if not signs or any(len(group) > 1 and any(map(is_constant, group)) for group in groups):
        raise NotUnderstood
    links: list[ast.expr] = []
    between = list(_between(chain))
    for is_equality, run in groupby(
        enumerate(zip(pairwise(groups), signs, strict=True)), lambda link: link[1][1] == "=="
    ):
        pairs = [
            (left, sign, right)
            for at, ((lefts, rights), sign) in run
            if is_equality or not (between and at in (0, len(signs) - 1))
            for left in lefts
            for right in rights
        ]
        if is_equality:
            # Each is tied to the simplest, so that `a[i].length == b[j].length == 2` is two plain bounds.
            equals = list(dict.fromkeys(side for left, _, right in pairs for side in (left, right)))
            anchor = min(reversed(equals) if len(equals) == 2 else equals, key=_complexity)
            pairs = [(side, "==", anchor) for side in equals if side is not anchor]
        for left, sign, right in pairs:
            # In `a[i] < a[i + 1] < s` the bound is on a list's only member too.
            is_of_each = not _has_subscript(right) and sign != "=="
            links.append(_compare([_without_offset(left, groups) if is_of_each else left, right], [sign]))
    return between + links


def _between(chain: _Chain) -> Iterator[ast.expr]:
    """In `1 <= a[i] <= b[i] <= 9` both lie between the ends, which generators can meet by construction."""
    groups, signs = chain
    directions = {sign[0] for sign in signs} - {"="}
    ends = [*groups[0], *groups[-1]]
    if len(groups) < 3 or len(ends) > 2 or directions not in ({"<"}, {">"}) or "==" in (signs[0], signs[-1]):
        return
    if any(map(_has_subscript, ends)):
        return
    direction = directions.pop()
    plain = [[_without_offset(member, groups) for member in group] for group in groups]
    # A sign between neighbours of one list leaves its first and last members free to reach the ends.
    signs = [
        sign if ast.unparse(one[0]) != ast.unparse(next_[0]) else ""
        for sign, (one, next_) in zip(signs, pairwise(plain), strict=True)
    ]
    for at, group in enumerate(plain[1:-1], 1):
        outer = [direction if direction in part else f"{direction}=" for part in (signs[:at], signs[at:])]
        yield from (_compare([ends[0], middle, ends[1]], outer) for middle in group)


def _without_offset(member: ast.expr, groups: list[list[ast.expr]]) -> ast.expr:
    """In `a[i] < a[i + 1] <= 9` the bound is on every member."""
    match member:
        case ast.Subscript(owner, ast.BinOp(ast.Name() as index, _, ast.Constant(1))):
            plain = ast.Subscript(owner, index)
            return plain if any(ast.unparse(plain) == ast.unparse(group[0]) for group in groups) else member
    return member


def _has_subscript(node: ast.expr) -> bool:
    names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
    return any(name in ("i", "j", "each") or name.endswith(("_i", "_j")) for name in names)


def _compare(sides: list[ast.expr], signs: list[str]) -> ast.expr:
    return ast.Compare(sides[0], [_RELATIONS.get(sign, ast.Eq)() for sign in signs], sides[1:])


def _complexity(side: ast.expr) -> tuple[bool, int]:
    return not is_constant(side), ast.unparse(side).count("[")
