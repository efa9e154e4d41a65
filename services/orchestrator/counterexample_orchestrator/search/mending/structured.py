"""Making a condition such as `is_tree(n, edges)` hold, and shrinking within it."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from counterexample_orchestrator.spec import domains, structures
from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.structures.structure import Structure
from counterexample_orchestrator.spec.values import Args, Value

_MOST_CANDIDATES = 64
# A mender is given whatever was drawn, such as an empty list or one of the wrong type, and may fail on it.
_CANNOT_MEND = (Undefined, ArithmeticError, TypeError, LookupError, ValueError)


class _Use(NamedTuple):
    """A structure, as one condition applies it to a parameter or to each member of one."""

    structure: Structure
    parameter: str
    is_of_members: bool
    others: list[Expression]

    def arguments(self, subject: Value, variables: dict[str, Value]) -> list[Value]:
        values = [other.evaluate(variables) for other in self.others]
        values.insert(self.structure.subject, subject)
        return values


def mend(variables: dict[str, Value], space: Space) -> None:
    for use, domain in _uses(space):
        with suppress(*_CANNOT_MEND):
            value = variables[use.parameter]
            if use.is_of_members:
                member_domain = domains.nesting(domain)[1]
                variables[use.parameter] = [_mended(use, member_domain, member, variables) for member in value]
            else:
                variables[use.parameter] = _mended(use, domain, value, variables)


def simplify(space: Space, args: Args) -> Iterator[Args]:
    """A shrinking pass that asks each structure for simpler values."""
    variables = dict(zip(space.names, args, strict=True))
    for use in (use for use, _ in _uses(space) if not use.is_of_members):
        simpler = use.structure.shrink(*use.arguments(variables[use.parameter], variables))
        for value in islice(simpler, _MOST_CANDIDATES):
            yield tuple((variables | {use.parameter: value}).values())


def _mended(use: _Use, domain: Domain, subject: Value, variables: dict[str, Value]) -> Value:
    arguments = use.arguments(subject, variables)
    return subject if use.structure.check(*arguments) else use.structure.mend(domain, *arguments)


def _uses(space: Space) -> Iterator[tuple[_Use, Domain]]:
    for condition in space.conditions:
        if (use := _read(condition, space.names)) and use.parameter not in space.fixed:
            domain = space.domains[space.names.index(use.parameter)]
            if not domains.is_tree(domain):
                yield use, domain


@lru_cache(maxsize=1024)
def _read(condition: Expression, names: tuple[str, ...]) -> _Use | None:
    call, owners = condition.tree, {name: name for name in names}
    match call:
        case ast.Call(ast.Name("all"), [ast.GeneratorExp(inner, [ast.comprehension(ast.Name(x), ast.Name(of), [])])]):
            call, owners = inner, {x: of}
    match call:
        case ast.Call(ast.Name(function), arguments) if function in structures.BY_NAME:
            structure = structures.BY_NAME[function]
            subject = getattr(arguments[structure.subject], "id", "") if structure.subject < len(arguments) else ""
            others = [argument for at, argument in enumerate(arguments) if at != structure.subject]
            is_of_members = call is not condition.tree
            if subject in owners and not (is_of_members and any(_mentions(other, subject) for other in others)):
                return _Use(structure, owners[subject], is_of_members, [Expression(other, names) for other in others])
    return None


def _mentions(tree: ast.expr, name: str) -> bool:
    return any(getattr(node, "id", "") == name for node in ast.walk(tree))
