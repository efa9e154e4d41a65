"""Mending an input so that a space allows it: a length moves with its lists, an index with what it points at."""

import operator
from contextlib import suppress

from counterexample_orchestrator.search.mending import members, structured
from counterexample_orchestrator.search.mending.conform import conform
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.bounds import MIRRORED, Bound, Relation
from counterexample_orchestrator.spec.domains import MAX_LENGTH, Domain, Integers
from counterexample_orchestrator.spec.expressions import Undefined
from counterexample_orchestrator.spec.narrowing import narrow
from counterexample_orchestrator.spec.rows import Rows
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value

_ROUNDS = 2


def fit(args: Args, space: Space, *, wrap: bool = False) -> Args | None:
    """The input itself if the space allows it, else a mended one that it allows, else None."""
    if space.contains(args):
        return args
    variables = {
        name: value if check(value) else conform(value, domain, wrap=wrap)
        for name, value, domain, check in zip(space.names, args, space.domains, space.checks, strict=True)
    }
    tried = args
    for _ in range(_ROUNDS if space.conditions else 0):
        if _differ(mended := tuple(variables.values()), tried) and space.contains(mended):
            return mended
        tried = mended
        _apply_relations(variables, space, wrap)
        _fit_rows(variables, space, wrap)
        structured.mend(variables, space)
        members.mend(variables, space)
    mended = tuple(variables.values())
    return mended if _differ(mended, tried) and space.contains(mended) else None


def _differ(one: Args, other: Args) -> bool:
    """Only to save checking the same input twice, so a copy counts as different."""
    return any(map(operator.is_not, one, other))


def _fit_rows(variables: dict[str, Value], space: Space, wrap: bool) -> None:
    """A row that cannot be mended is dropped."""
    for rows, row_space in space.row_spaces.items():
        if not row_space.conditions:
            continue
        outside, kept = tuple(variables[name] for name in row_space.fixed), []
        _fit_columns(variables, rows, row_space, wrap)
        if all(condition.holds(variables) for condition in space.conditions_of_rows[rows]):
            continue
        for row in variables[rows.parameter]:
            if not rows.has(row) or len(outside) + len(row) != len(row_space.names):
                kept.append(row)
            elif (fitted := fit((*outside, *row), row_space, wrap=wrap)) and fitted[: len(outside)] == outside:
                kept.append(type(row)(fitted[len(outside) :]))
        variables[rows.parameter] = type(variables[rows.parameter])(kept)


def _fit_columns(variables: dict[str, Value], rows: Rows, row_space: Space, wrap: bool) -> None:
    """A bound such as `u < n` is the same for every row, so it is worked out once."""
    fields = row_space.names[len(row_space.fixed) :]
    tightened = dict(zip(row_space.names, row_space.domains, strict=True))
    for term, sign, limit, *_ in row_space.relations:
        with suppress(Undefined):
            if limit.names <= {*row_space.fixed} and isinstance(tightened[term.place.parameter], Integers):
                narrowed = narrow(tightened[term.place.parameter], Bound(term, sign, limit.evaluate(variables)))
                tightened |= {term.place.parameter: narrowed} if narrowed and not domains.is_empty(narrowed) else {}
    table = list(variables[rows.parameter])
    for at, name in enumerate(fields):
        domain, fits = tightened[name], domains.checker(tightened[name])
        for place, row in enumerate(table):
            if len(row) == len(fields) and not fits(row[at]) and rows.has(row):
                table[place] = type(row)([*row[:at], conform(row[at], domain, wrap=wrap), *row[at + 1 :]])
    variables[rows.parameter] = type(variables[rows.parameter])(table)


def _apply_relations(variables: dict[str, Value], space: Space, wrap: bool) -> None:
    """Lengths first, since numbers tend to be bounded by lengths, and members by both."""
    tightened = dict(zip(space.names, space.domains, strict=True))
    for relation in sorted(space.relations, key=_stage):
        name = relation.term.place.parameter
        with suppress(Undefined):
            limit = relation.limit.evaluate(space.variables(tuple(variables.values())))
            if relation.term.is_length and isinstance(limit, int) and limit > MAX_LENGTH and relation.sign[0] != "<":
                continue
            narrowed = narrow(tightened[name], Bound(relation.term, relation.sign, limit))
            if narrowed and not domains.is_empty(narrowed):
                tightened[name] = narrowed
                variables[name] = conform(variables[name], narrowed, wrap=wrap)
            else:
                _move_the_limit(relation, variables, tightened)


def _move_the_limit(relation: Relation, variables: dict[str, Value], tightened: dict[str, Domain]) -> None:
    """For `l < r` when r is too small for any l, it is r that has to move."""
    term, other = relation.term, relation.other
    if not other or term.place.depth or relation.sign not in MIRRORED:
        return
    own = variables[term.place.parameter]
    with suppress(TypeError):  # None, where the parameter is optional
        bound = Bound(other, MIRRORED[relation.sign], (len(own) if term.is_length else own) - relation.offset)
        name = other.place.parameter
        if (narrowed := narrow(tightened[name], bound)) and not domains.is_empty(narrowed):
            variables[name] = conform(variables[name], narrowed)


def _stage(relation: Relation) -> tuple[bool, int, bool]:
    return not relation.term.is_length, relation.term.place.depth, relation.sign != "=="
