"""Which variables the statement or the user has put bounds on."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import bounds, expressions, rows
from counterexample_orchestrator.spec.bounds import Bound, Relation
from counterexample_orchestrator.spec.constraints import Place
from counterexample_orchestrator.statement.stdin.scope import Scope


def sides(scope: Scope, stated: Sequence[str]) -> set[tuple[str, str]]:
    """Each is a name, with `<` for a bound from above or `>` for one from below. `stated` are in the scope's names."""
    claims = filter(None, map(scope.of_one_case, stated))
    return {side for claim in claims for side in _named(claim, scope)}


def _named(expression: str, scope: Scope) -> Iterator[tuple[str, str]]:
    """A bound on a row's field may be written by its name, by its position, or for all of the row."""
    fields = {level.repeat.name: list(level.own) for level in scope.levels if level.repeat}
    for place, side in _places(expression, scope.types):
        yield from ((name, side) for name in [place.parameter, *fields.get(place.parameter, ())])
    alike = {level.repeat.name for level in scope.levels if level.repeat and len(level.repeat.bodies) == 1}
    for name, position, side in _under_conditions(expressions.parse(expression)):
        yield from ((field, side) for field in fields[name][position : position + 1]) if name in alike else ()
    if (found := rows.read(expressions.parse(expression))) and found[0].tag is None:
        positions = {found[0].field(at): name for at, name in enumerate(fields.get(found[0].parameter, ()))}
        with suppress(InvalidInput):
            places = _places(found[1], [*scope.types, *positions])
            yield from ((positions[place.parameter], side) for place, side in places if place.parameter in positions)


def _under_conditions(tree: ast.expr) -> Iterator[tuple[str, int, str]]:
    """Yields the list, the field's position and the side, for bounds that hold for only some rows or members."""
    match tree:
        case ast.Call(_, [ast.GeneratorExp(ast.Compare(first, signs, rest), loops)]) if loops[-1].ifs:
            field = re.compile(rf"{re.escape(ast.unparse(loops[0].target))}\[(\d+)\](?:\[\w+\])?")
            for sign, pair in zip(signs, pairwise((first, *rest)), strict=True):
                for operand, side in zip(pair, "<>", strict=True) if isinstance(sign, ast.Lt | ast.LtE) else ():
                    if found := field.fullmatch(ast.unparse(operand)):
                        yield ast.unparse(loops[0].iter), int(found[1]), side


def _places(expression: str, names: Collection[str]) -> Iterator[tuple[Place, str]]:
    for fact in bounds.read(expressions.parse(expression), names):
        if isinstance(fact, Bound | Relation) and not fact.term.is_length:
            yield from ((fact.term.place, side) for side in (fact.sign[0] if fact.sign[0] in "<>" else "<>"))
            if isinstance(fact, Relation) and fact.other and fact.sign[0] == ">" and not fact.other.is_length:
                yield fact.other.place, "<"
