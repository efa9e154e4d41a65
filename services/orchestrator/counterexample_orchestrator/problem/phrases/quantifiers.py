"""From a formula with free indices, such as `a[_i] <= b[_i]`, to an expression about every member."""

import ast
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.domains import Domain, Fixed, Sequences
from counterexample_orchestrator.problem.phrases.vocabulary import NotUnderstood

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_INVERSES: dict[type, type[ast.operator]] = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.FloorDiv: ast.Mult}


class _Use(NamedTuple):
    name: str
    container: str
    offset: int


def quantify(tree: ast.expr, types: dict[str, Domain], start: int = 0) -> str:
    """`start` is the first position that the claim is about."""
    claim, loops = _bind(_Typed(types).visit(tree), types, start)
    return tidy(f"all({claim} {loops})" if loops else claim)


def tidy(expression: str) -> str:
    """Without the spaces and parentheses that `ast.unparse` adds."""
    return re.sub(
        r"\(\(((?:[^()]|\([^()]*+\))*? for (?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+)\)\)", r"(\1)", expression
    ).replace(" ** ", "**")


def domain_of(node: ast.expr, types: dict[str, Domain]) -> Domain | None:
    """None for anything but a parameter or a part of one."""
    match node:
        case ast.Name(name):
            return types.get(name)
        case ast.Subscript(whole, ast.Slice()):
            return domain_of(whole, types)
        case ast.Subscript(whole, index):
            outer = container_in(domain_of(whole, types))
            if isinstance(outer, Sequences):
                return outer.element
            position = index.value if isinstance(index, ast.Constant) else 0
            if outer and isinstance(position, int) and position < len(outer.items):
                return outer.items[position]
            raise NotUnderstood
    return None


def container_in(domain: Domain | None) -> Sequences | Fixed | None:
    options = domains.alternatives(domain) if domain else ()
    return next((each for each in options if isinstance(each, Sequences | Fixed)), None)


class _Typed(ast.NodeTransformer):
    """Checks that each part is of the kind that its place needs, and closes sums over their own indices."""

    def __init__(self, types: dict[str, Domain]) -> None:
        self._types = types
        self._fresh = count()

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        sides = [self.visit(each) for each in (node.left, *node.comparators)]
        is_equality = isinstance(node.ops[0], ast.Eq | ast.NotEq)
        if any(isinstance(sign, _ORDERINGS) for sign in node.ops) or (is_equality and any(map(_is_number, sides))):
            sides = _solved([self._number(each) for each in sides])
        return ast.Compare(sides[0], node.ops, sides[1:])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        arguments = [self.visit(each) for each in node.args]
        name = getattr(node.func, "id", "")
        if len(arguments) != 1 or not name:
            return ast.Call(self.visit(node.func), arguments, node.keywords)
        is_container = container_in(domain_of(arguments[0], self._types))
        if name == "len" and not is_container and not isinstance(arguments[0], ast.Call):
            raise NotUnderstood
        if name == "distinct" or (name in ("sum", "min", "max", "any") and not is_container):
            return self._gathered("is_distinct" if name == "distinct" else name, arguments[0])
        # |s| is a length, and |x| a magnitude.
        return ast.Call(ast.Name("len" if name == "abs" and is_container else name), arguments, [])

    def _gathered(self, function: str, member: ast.expr) -> ast.expr:
        claim, loops = _bind(member, self._types, 0)
        if not loops:
            raise NotUnderstood
        whole = re.fullmatch(rf"for {re.escape(claim)} in (\w+)", loops)
        return parse_expression(f"{function}({whole[1] if whole else f'{claim} {loops}'})")

    def _number(self, node: ast.expr) -> ast.expr:
        """`0 <= nums <= 9` is about the members."""
        domain = domain_of(node, self._types)
        if isinstance(node, ast.BinOp):
            for operand in (node.left, node.right):
                if self._number(operand) is not operand:
                    raise NotUnderstood
        if domain is None or any(map(domains.is_numeric, domains.alternatives(domain))):
            return node
        if not isinstance(domain, Sequences | Fixed) or domain.container is dict:
            raise NotUnderstood
        return self._number(ast.Subscript(node, ast.Name(f"_f{next(self._fresh)}")))


def _is_number(node: ast.expr) -> bool:
    return not re.search(r"""[A-Za-z_'"\[]""", ast.unparse(node))


def _solved(sides: list[ast.expr]) -> list[ast.expr]:
    """`2 <= len(e) + 1` as a bound on the length itself, which generators meet by construction."""
    match [side for side in sides if not _is_number(side)]:
        case [ast.BinOp(ast.Call(ast.Name("len")) as length, sign, ast.Constant() as by) as unknown]:
            if inverse := _INVERSES.get(type(sign)):
                return [length if side is unknown else ast.BinOp(side, inverse(), by) for side in sides]
    return sides


def _uses(tree: ast.expr) -> Iterator[_Use]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript) and (
            index := re.fullmatch(r"(_\w+)(?: ([-+]) (\d))?", ast.unparse(node.slice))
        ):
            yield _Use(index[1], ast.unparse(node.value), int(index[2] + index[3]) if index[2] else 0)


def _bind(tree: ast.expr, types: dict[str, Domain], start: int) -> tuple[str, str]:
    """The claim with its indices bound, and the loops that bind them."""
    claim = ast.unparse(tree)
    uses = sorted(dict.fromkeys(_uses(tree)), key=lambda use: use.container.count("["))
    outermost = {use.name: use for use in reversed(uses)}
    indices = list(dict.fromkeys(use.name for use in uses))
    taken = {*types, *re.findall(r"\w+", claim)}
    if len({use.container for use in outermost.values()}) < len(indices) and len(uses) < 2 * len(indices):
        raise NotUnderstood  # a[i] and a[j]: which pairs are meant is not said
    loops = ""
    if len(uses) == len(indices) and not start and not re.search(r"(?<![\w\[])_[a-z]", claim):
        spare = [name for name in ("x", "row", *(f"x{number}" for number in range(1, 99))) if name not in taken]
        text = "".join(f"for {spare[len(uses) - 1 - at]} in {use.container} " for at, use in enumerate(uses)) + claim
        for index in indices:
            text = _name_member(text, index)
        *heads, claim = text.split(" ", 4 * len(uses))
        return claim, " ".join(heads)
    for index in indices:
        offsets = [use.offset for use in uses if use.name == index]
        low, high = max(start, -min(offsets)), f" - {max(offsets)}" if max(offsets) > 0 else ""
        loops += f" for {index} in range({f'{low}, ' if low else ''}len({outermost[index].container}){high})"
    for index in indices:
        name = next(each for each in (index[1:], f"{index[1:]}_", index) if each not in types)
        claim, loops = (re.sub(rf"\b{index}\b", name, each) for each in (claim, loops))
    return claim, loops.strip()


def _name_member(text: str, index: str) -> str:
    """Writes the variable of the loop over a container for that container at `index`."""
    for variable, container in re.findall(r"\bfor (\w+) in (\S+)", text):
        member = re.compile(rf"(?<![\w\]]){re.escape(container)}\[{index}(?: [-+] \d)?\]")
        if member.search(text):
            return member.sub(variable, text)
    raise NotUnderstood
