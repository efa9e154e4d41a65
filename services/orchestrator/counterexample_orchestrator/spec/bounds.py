"""What a constraint says that a generator can satisfy by construction, rather than by trial and error."""

import ast
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from counterexample_orchestrator.spec.constraints import Place
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.values import Value

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.In: "in"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_TRAITS = {
    "is_sorted": ("order", "ascending"),
    "is_descending": ("order", "descending"),
    "is_distinct": ("distinct", True),
    "is_rectangular": ("rectangular", True),
}


class Term(NamedTuple):
    place: Place
    is_length: bool = False


class Bound(NamedTuple):
    term: Term
    sign: str
    limit: Value


class Trait(NamedTuple):
    place: Place
    field: str
    setting: Value


class Relation(NamedTuple):
    """A bound whose limit depends on the input, such as `k <= len(a)`."""

    term: Term
    sign: str
    limit: Expression
    # Set when the limit is just another term plus a constant.
    other: Term | None = None
    offset: int = 0


# None stands for a part of the constraint that only evaluation can check.
Fact = Bound | Trait | Relation | None


def read(tree: ast.expr, parameters: Collection[str], fixed: Collection[str] = ()) -> list[Fact]:
    """No fact has one of the `fixed` parameters for its subject, though they may be its limit."""
    return list(_Reader(parameters, {name: Place(name) for name in parameters}, fixed).facts(tree))


class _Reader(NamedTuple):
    parameters: Collection[str]
    places: dict[str, Place]
    fixed: Collection[str] = ()

    def facts(self, node: ast.expr) -> Iterator[Fact]:
        match node:
            case ast.BoolOp(ast.And(), operands):
                for operand in operands:
                    yield from self.facts(operand)
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(claim, loops) | ast.ListComp(claim, loops)]):
                yield from self._quantified(claim, loops)
            case ast.Call(ast.Name(function), [ast.Name(name)]) if function in _TRAITS and name in self.places:
                yield Trait(self.places[name], *_TRAITS[function])
            case ast.Compare(first, signs, rest):
                for (left, right), sign in zip(pairwise([first, *rest]), signs, strict=True):
                    yield from self._comparison(left, _SIGNS.get(type(sign), ""), right)
            case _:
                yield None

    def _quantified(self, claim: ast.expr, loops: list[ast.comprehension]) -> Iterator[Fact]:
        places = dict(self.places)
        for loop in loops:
            match loop:
                case ast.comprehension(ast.Name(variable), ast.Name(source), []) if source in places:
                    places[variable] = places[source].deeper()
                case ast.comprehension(ast.Tuple(fields), ast.Name(source)) if source in places and len(loops) == 1:
                    yield from (Bound(Term(places[source].deeper(), is_length=True), "==", len(fields)), None)
                    return
                case _:
                    yield None
                    return
        deepest = max(place.depth for place in places.values())
        for fact in self._replace(places=places).facts(claim):
            place = fact.place if isinstance(fact, Trait) else fact.term.place if fact else None
            # A claim about anything but the loop's members holds vacuously when there are none.
            yield fact if place and place.depth == deepest else None

    def _comparison(self, left: ast.expr, sign: str, right: ast.expr) -> Iterator[Fact]:
        idiom = {ast.unparse(left), ast.unparse(right)}
        for name, place in self.places.items() if sign == "==" else ():
            if idiom == {name, f"sorted({name})"}:
                yield Trait(place, "order", "ascending")
                return
            if idiom == {f"len({name})", f"len(set({name}))"}:
                yield Trait(place, "distinct", True)
                return
        readings = [(left, sign, right), (right, MIRRORED.get(sign, ""), left)]
        found = [facts for reading in readings if reading[1] and (facts := self._about(*reading))]
        # Of two readings, prefer the one that is easier to mend: members, then numbers, then lengths.
        yield from max(found, key=_ease) if found else [None]

    def _about(self, subject: ast.expr, sign: str, limit: ast.expr) -> list[Fact]:
        match subject:
            case ast.Call(ast.Name("abs"), [inner]) if sign in ("<", "<="):
                negated = ast.UnaryOp(ast.USub(), limit)
                return [*self._about(inner, sign, limit), *self._about(inner, MIRRORED[sign], negated)]
            case ast.Call(ast.Name("min" | "max" as end), [ast.Name(name)]) if name in self.places:
                if sign[0] != (">" if end == "min" else "<"):
                    return []
                members = self._replace(places={**self.places, "": self.places[name].deeper()})
                return [*members._about(ast.Name(""), sign, limit), None]
        term = self._term(subject)
        mentioned = {node.id for node in ast.walk(limit) if isinstance(node, ast.Name)} & self.places.keys()
        if not term or term.place.parameter in self.fixed or any(self.places[name].depth for name in mentioned):
            return []
        expression = Expression(limit, self.parameters)
        if not mentioned:
            try:
                return [Bound(term, sign, expression.evaluate({}))]
            except Undefined:
                return []
        if term.place == Place(term.place.parameter) and term.place.parameter in mentioned:
            return []
        return [Relation(term, sign, expression, *self._term_plus_constant(limit))]

    def _term(self, node: ast.expr) -> Term | None:
        match node:
            case ast.Name(name) if name in self.places:
                return Term(self.places[name])
            case ast.Call(ast.Name("len"), [ast.Name(name)]) if name in self.places:
                return Term(self.places[name], is_length=True)
        return None

    def _term_plus_constant(self, node: ast.expr) -> tuple[Term | None, int]:
        match node:
            case ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(offset))):
                return self._term(left), offset if isinstance(sign, ast.Add) else -offset
        return self._term(node), 0


def _ease(facts: list[Fact]) -> tuple[int, bool, bool]:
    fact = facts[0]
    assert isinstance(fact, Bound | Relation)
    return fact.term.place.depth, not fact.term.is_length, fact.sign.startswith("<")
