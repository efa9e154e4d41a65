"""Making a claim about single members hold, such as `a[i] <= b[i]` or `g[0][0] == 0`, by setting those members."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import lru_cache, reduce
from itertools import accumulate, chain, islice
from operator import getitem
from typing import NamedTuple

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Value, is_number

_MOST_MEMBERS = 20_000


class _Claim(NamedTuple):
    loops: list[tuple[str, Expression]]
    test: Expression
    parameter: str
    indices: list[Expression]  # of the member that is set
    limits: list[Expression]  # what it is compared with


def mend(variables: dict[str, Value], space: Space) -> None:
    for condition in space.conditions:
        with suppress(Undefined, ArithmeticError, TypeError, LookupError, ValueError):
            match condition.tree:
                case ast.Call(ast.Name("has_decimals"), [ast.Name(name), ast.Constant(int(places))]):
                    variables[name] = round(variables[name], min(places, 20))
                case ast.Compare(ast.Call(ast.Name("sum"), [ast.GeneratorExp(term, [loop])]), [ast.LtE()], [limit]):
                    if _is_plain(getattr(loop.iter, "id", ""), space) and not condition.holds(variables):
                        _keep_within_total(variables, loop, term, Expression(limit, variables).evaluate(variables))
                case _:
                    claim = _read(condition, space.names)
                    if claim and _is_plain(claim.parameter, space) and not condition.holds(variables):
                        _set_members(claim, variables, space)


def _keep_within_total(variables: dict[str, Value], loop: ast.comprehension, term: ast.expr, limit: float) -> None:
    """Where a sum over test cases is bounded, the later cases are dropped."""
    name = ast.unparse(loop.iter)
    totals = accumulate(Expression(ast.ListComp(term, [loop]), variables).evaluate(variables))
    variables[name] = variables[name][: max(1, sum(total <= limit for total in totals))]


def _is_plain(name: str, space: Space) -> bool:
    is_free = name in space.names and name not in space.fixed
    return is_free and not domains.is_tree(space.domains[space.names.index(name)])


@lru_cache(maxsize=1024)
def _read(condition: Expression, parameters: tuple[str, ...]) -> _Claim | None:
    test, loops = condition.tree, []
    match test:
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(inner, generators)]):
            test, loops = inner, generators
    names = [*parameters, *(counters := [getattr(loop.target, "id", "") for loop in loops])]
    if not isinstance(test, ast.Compare) or "" in names:
        return None
    exceptions = [ast.UnaryOp(ast.Not(), guard) for loop in loops for guard in loop.ifs]
    claimed = ast.BoolOp(ast.Or(), [*exceptions, test]) if exceptions else test
    sides = [test.left, *test.comparators]
    # The last is set, so that `a[i] != a[i + 1]` leaves alone what it has mended.
    for side in reversed(sides):
        owner, indices = side, list[Expression]()
        while isinstance(owner, ast.Subscript) and not isinstance(owner.slice, ast.Slice):
            indices.insert(0, Expression(owner.slice, names))
            owner = owner.value
        if indices and isinstance(owner, ast.Name) and owner.id in parameters:
            ranges = [(name, Expression(loop.iter, names)) for name, loop in zip(counters, loops, strict=True)]
            limits = [Expression(other, names) for other in sides if other is not side]
            return _Claim(ranges, Expression(claimed, names), owner.id, indices, limits)
    return None


def _set_members(claim: _Claim, variables: dict[str, Value], space: Space) -> None:
    levels = domains.nesting(space.domains[space.names.index(claim.parameter)])
    variables[claim.parameter] = deepcopy(variables[claim.parameter])
    fits = domains.checker(levels[len(claim.indices)] if len(claim.indices) < len(levels) else domains.Unknown())
    for scope in islice(_scopes(claim.loops, dict(variables)), _MOST_MEMBERS):
        if claim.test.holds(scope):
            continue
        path = [index.evaluate(scope) for index in claim.indices]
        before = reduce(getitem, path, variables[claim.parameter])
        limits = [limit.evaluate(scope) for limit in claim.limits]
        limits.sort(key=lambda limit: abs(limit - before) if is_number(limit) else 0)
        near = ((limit, limit + 1, limit - 1) if is_number(limit) else (limit,) for limit in limits)
        # Wrapping keeps the members spread, where taking the limit would make every `p[i] < i` a chain.
        wrapped = [before % limit for limit in limits if type(limit) is int is type(before) and before >= limit > 0]
        for member in filter(fits, chain(wrapped, *near)):
            variables[claim.parameter] = scope[claim.parameter] = _with_member(variables[claim.parameter], path, member)
            if claim.test.holds(scope):
                break


def _with_member(whole: Value, path: list[int], member: Value) -> Value:
    """A list is changed in place, and a string is made anew."""
    at, *rest = path
    part = _with_member(whole[at], rest, member) if rest else member
    if isinstance(whole, str):
        return whole[:at] + part + whole[at:][1:]
    whole[at] = part
    return whole


def _scopes(loops: list[tuple[str, Expression]], scope: dict[str, Value]) -> Iterator[dict[str, Value]]:
    if not loops:
        yield scope
        return
    name, values = loops[0]
    for value in values.evaluate(scope):
        scope[name] = value
        yield from _scopes(loops[1:], scope)
