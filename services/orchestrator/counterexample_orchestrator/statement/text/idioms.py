"""Claims that have a name of their own, such as `a[i] != a[j]`. Generators can meet the named form."""

import ast
import re
from collections.abc import Iterator

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.statement.text import parts, quantifiers
from counterexample_orchestrator.statement.text.formulas import NotUnderstood, call
from counterexample_orchestrator.statement.text.parts import Types


def rewrite(claim: ast.expr, types: Types) -> Iterator[ast.expr]:
    match claim:
        case ast.BoolOp(ast.Or(), options) if pairs := _inequalities(options):
            lefts, rights = (ast.Tuple(list(side)) for side in zip(*pairs, strict=True))
            if over := _renamed(lefts, rights):
                yield distinct(lefts, types, over)
                return
        case ast.Compare(left, [sign], [right]):
            if found := _between_members(left, sign, right, types) or _total(left, sign, right, types):
                yield from found
                return
            if ast.unparse(left) == ast.unparse(right) and isinstance(sign, ast.Eq):
                return
    yield claim


def distinct(member: ast.expr, types: Types, over: list[str] | None = None) -> ast.expr:
    """Says that no two of the values that `member` stands for are equal."""
    free = parts.indices(member)
    over = over or [index for index in free if index.startswith(("_member", "_each"))] or free
    if not over:
        if not parts.container(member, types) or domains.is_text(parts.domain_of(member, types)):
            raise NotUnderstood
        return call("is_distinct", member)
    if len(over) == 1 and (columns := _columns(member, over[0])):
        rows, positions = columns
        if isinstance(member, ast.Set) and positions == [0, 1]:
            return call("has_no_repeated_edges", rows, ast.Constant(False))
        return call("is_distinct_by", rows, *map(ast.Constant, positions))
    row = parts.owner(member)
    if len(over) == 2 and row and (grid := parts.owner(row)) and not parts.holds_text(grid, types):
        return call("has_distinct_cells", grid)
    if isinstance(member, ast.Set):
        raise NotUnderstood
    return call("is_distinct", quantifiers.gathered(member, over, types))


def ascending(member: ast.expr, types: Types, function: str = "is_sorted") -> ast.expr:
    """`member` is a list, or stands for the members or a column of one."""
    free = parts.indices(member)
    if len(free) == 1 and (columns := _columns(member, free[0])) and function == "is_sorted":
        return call("is_sorted_by", columns[0], ast.Constant(columns[1][0]))
    return call(function, items(member, types))


def covering(member: ast.expr, first: ast.expr, last: ast.expr, types: Types) -> ast.expr:
    """`member` is as for `ascending`."""
    free = parts.indices(member)
    if len(free) == 1 and (columns := _columns(member, free[0])):
        return call("covers", columns[0], first, last, ast.Constant(columns[1][0]))
    return call("covers", items(parts.numbers(member, types), types), first, last)


def items(node: ast.expr, types: Types) -> ast.expr:
    """The list, where a sentence names its numbers or strings."""
    domain = parts.domain_of(node, types)
    is_scalar = not parts.container(node, types) or domains.is_text(domain)
    whole = (parts.owner(node) if is_scalar else None) or node
    if not parts.container(whole, types):
        raise NotUnderstood
    return whole


def _columns(member: ast.expr, index: str) -> tuple[ast.expr, list[int]] | None:
    """For `rows[i][0]` or a tuple of such fields, the rows and the positions."""
    found: dict[str, list[int]] = {}
    for field in member.elts if isinstance(member, ast.Tuple | ast.Set) else [member]:
        if not (path := re.fullmatch(rf"(.+)\[{index}\]\[(\d)\]", ast.unparse(field))):
            return None
        found.setdefault(path[1], []).append(int(path[2]))
    return next((parse_expression(rows), positions) for rows, positions in found.items()) if len(found) == 1 else None


def _inequalities(options: list[ast.expr]) -> list[tuple[ast.expr, ast.expr]]:
    pairs = []
    for option in options:
        match option:
            case ast.Compare(left, [ast.NotEq()], [right]):
                pairs.append((left, right))
            case _:
                return []
    return pairs


def _renamed(left: ast.expr, right: ast.expr) -> list[str]:
    """The left's indices, if the right is the same but for having others in their places."""
    words = [re.split(r"\b(_\w+)", ast.unparse(side)) for side in (left, right)]
    if words[0][::2] != words[1][::2] or not set(words[1][1::2]) - set(words[0][1::2]):
        return []
    return list(dict.fromkeys(own for own, other in zip(words[0][1::2], words[1][1::2], strict=True) if own != other))


def _between_members(left: ast.expr, sign: ast.cmpop, right: ast.expr, types: Types) -> list[ast.expr]:
    over = _renamed(left, right)
    if over and isinstance(sign, ast.NotEq):
        return [distinct(left, types, over)]
    sides = f"{ast.unparse(left)} {ast.unparse(right)}"
    if isinstance(sign, ast.Eq) and (
        rows := re.fullmatch(r"len\((\w+)\[(_\w+)\]\) len\(\1\[(?!\2\])(?:_\w+|0)\]\)", sides)
    ):
        return [call("is_rectangular", ast.Name(rows[1]))]
    neighbours = re.fullmatch(
        r"(.+)\[(_\w+)\](\[\d\])? \1\[\2 \+ 1\]\3?|(.+)\[(_\w+) - 1\](\[\d\])? \4\[\5\]\6?", sides
    )
    if not neighbours or bool(neighbours[3] or neighbours[6]) != bool(re.search(r"\[\d\]$", sides)):
        return []
    member = left if neighbours[1] else right
    whole = parts.owner(member)
    if isinstance(sign, ast.NotEq):
        return [call("neighbours_differ", whole)] if whole else []
    if isinstance(sign, ast.Eq) or not (whole or isinstance(sign, ast.Lt | ast.LtE)):
        return []
    function = "is_sorted" if isinstance(sign, ast.Lt | ast.LtE) else "is_descending"
    strictly = [distinct(member, types, [neighbours[2] or neighbours[5]])] if isinstance(sign, ast.Lt | ast.Gt) else []
    return [call(function, whole) if whole else ascending(member, types), *strictly]


def _total(left: ast.expr, sign: ast.cmpop, right: ast.expr, types: Types) -> list[ast.expr]:
    for total, limit, is_upper in ((left, right, isinstance(sign, ast.LtE)), (right, left, isinstance(sign, ast.GtE))):
        match total:
            case ast.Call(ast.Name("over_cases"), [summed]) if is_upper:
                return [ast.Compare(part, [ast.LtE()], [limit]) for part in (total, summed)]
            case ast.Call(ast.Name("sum"), [summed]) if isinstance(sign, ast.Eq | ast.LtE | ast.GtE):
                whole = parts.owner(summed) or summed
                domain = parts.domain_of(whole, types)
                is_plain = isinstance(domain, domains.Sequences) and isinstance(domain.element, domains.Integers)
                if is_plain and isinstance(whole, ast.Name) and not re.search(r"\b_|sum\(", ast.unparse(limit)):
                    none = ast.Constant(None)
                    ends = (limit, limit) if isinstance(sign, ast.Eq) else (none, limit) if is_upper else (limit, none)
                    return [call("sums_to", whole, *ends)]
    return []
