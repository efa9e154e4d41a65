"""The inputs that a set of constraints allows. `Space.contains` is the one validator that every input passes."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from operator import call

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import bounds, domains, expressions, rows
from counterexample_orchestrator.spec.bounds import Bound, Relation, Term
from counterexample_orchestrator.spec.constraints import Constraint
from counterexample_orchestrator.spec.domains import Domain, Sequences
from counterexample_orchestrator.spec.expressions import Expression
from counterexample_orchestrator.spec.narrowing import is_exact, narrow, range_of
from counterexample_orchestrator.spec.rows import Rows
from counterexample_orchestrator.spec.values import Args, Value

_PROPAGATION_ROUNDS = 8


class Contradiction(InvalidInput):
    def __init__(self, culprits: Sequence[Constraint]) -> None:
        listed = "; ".join(dict.fromkeys(culprit.quote or culprit.expression for culprit in culprits))
        super().__init__(f"the constraints contradict each other, so no input is allowed: {listed}")


class Space:
    """Each parameter's domain, tightened by the constraints, plus the conditions that domains cannot express."""

    def __init__(self, types: dict[str, Domain], constraints: Sequence[Constraint], fixed: Sequence[str] = ()) -> None:
        """`fixed`: in the space of one row, the parameters outside it, which no mending may change."""
        self.fixed = tuple(fixed)
        self.row_spaces: dict[Rows, Space] = {}
        self.conditions_of_rows: dict[Rows, list[Expression]] = {}
        self.names = tuple(types)
        self.constraints = tuple(constraints)
        self.relations: list[Relation] = []
        self._domains = dict(types)
        self.conditions: list[Expression] = []
        for constraint in constraints:
            self._absorb(Expression(expressions.parse(constraint.expression), self.names))
        self._propagate()
        self._divide_rows()
        for name, domain in self._domains.items():
            if domains.is_empty(domain):
                raise Contradiction(self._concerning(name))
        self.domains = tuple(self._domains.values())
        self.checks = [domains.checker(domain) for domain in self.domains]
        self._all_fit_domains = domains.column_checker(domains.Fixed(self.domains))
        self._has_nodes = any(map(domains.has_nodes, self.domains))

    def contains(self, args: Args) -> bool:
        if len(args) != len(self.checks):
            raise ValueError(f"{len(args)} arguments for {len(self.checks)} parameters")
        return all(map(call, self.checks, args)) and (not self.conditions or self.meets_conditions(args))

    def plainly_contains(self, inputs: Sequence[Args]) -> bool:
        """Checks many inputs at once, which is far quicker. It is False where there are conditions to check too."""
        return not self.conditions and self._all_fit_domains(inputs)

    @property
    def steps_spent(self) -> int:
        """On checking inputs so far. Callers bound their work by this, which unlike the clock is repeatable."""
        return sum(condition.steps_spent for condition in self.conditions) if self.conditions else 0

    def meets_conditions(self, args: Args) -> bool:
        variables = self.variables(args)
        return all(condition.holds(variables) for condition in self.conditions)

    def variables(self, args: Args) -> dict[str, Value]:
        """The input as expressions see it."""
        values = map(domains.as_constrained, args, self.domains) if self._has_nodes else args
        return dict(zip(self.names, values, strict=True))

    def range_of(self, term: Term) -> tuple[float, float]:
        return range_of(self._domains[term.place.parameter], term)

    def _absorb(self, expression: Expression) -> None:
        whole = True
        for fact in bounds.read(expression.tree, self.names, self.fixed):
            if isinstance(fact, Relation):
                self.relations.append(fact)
            if fact is None or isinstance(fact, Relation):
                whole = False
                continue
            name = (fact.term.place if isinstance(fact, Bound) else fact.place).parameter
            narrowed = narrow(self._domains[name], fact)
            whole &= narrowed is not None and is_exact(narrowed, fact)
            self._domains[name] = narrowed or self._domains[name]
        if not whole:
            self.conditions.append(expression)

    def _propagate(self) -> None:
        """From `1 <= k <= len(a)` and `len(a) <= 100`, learns that k is at most 100 and that `a` is not empty."""
        for _ in range(_PROPAGATION_ROUNDS):
            before = dict(self._domains)
            for term, sign, _, other, offset in self.relations:
                if other and sign != "in":
                    self._tighten(term, sign, other, offset)
                    if term.place.depth == 0:  # members may not exist, and then say nothing about their limit
                        self._tighten(other, bounds.MIRRORED[sign], term, -offset)
            if self._domains == before:
                return

    def _divide_rows(self) -> None:
        """What is said of each row of a list becomes a space of its own, and each column gets its own domain."""
        claims: dict[Rows, dict[str, Expression]] = {}
        for condition in self.conditions:
            if found := rows.read(condition.tree):
                claims.setdefault(found[0], {})[found[1]] = condition
        for which, said in claims.items():
            domain = self._domains.get(which.parameter)
            if not isinstance(domain, Sequences) or not (layout := which.layout(domain)):
                continue
            words = set(re.findall(r"\w+", " ".join(said)))
            outside = {name: known for name, known in self._domains.items() if name in words}
            fields = {which.field(position): item for position, item in enumerate(layout.items)}
            with suppress(InvalidInput):  # no row is allowed, but a list without any may be
                space = Space(outside | fields, [Constraint(text, "statement") for text in said], tuple(outside))
                narrowed = replace(layout, items=space.domains[len(outside) :])
                self._domains[which.parameter] = which.with_layout(domain, narrowed)
                self.row_spaces[which], self.conditions_of_rows[which] = space, list(said.values())
                if not (space.conditions or outside):
                    self.conditions = [condition for condition in self.conditions if condition not in said.values()]

    def _tighten(self, term: Term, sign: str, by: Term, offset: int) -> None:
        low, high = self.range_of(by)
        name = term.place.parameter
        for side, limit in ((">", low), ("<", high)):
            if abs(limit) != math.inf and sign[0] in (side, "="):
                bound = Bound(term, f"{side}=" if sign == "==" else sign, limit + offset)
                self._domains[name] = narrow(self._domains[name], bound) or self._domains[name]

    def _concerning(self, name: str) -> list[Constraint]:
        mentions = [
            Expression(expressions.parse(constraint.expression), self.names).names for constraint in self.constraints
        ]
        related = {name}.union(*(names for names in mentions if name in names))
        return [constraint for constraint, names in zip(self.constraints, mentions, strict=True) if names & related]
