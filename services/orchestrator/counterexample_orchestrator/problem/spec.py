"""The problem as it was understood."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from counterexample_orchestrator.problem import domains, expressions
from counterexample_orchestrator.problem.answers import Comparison
from counterexample_orchestrator.problem.constraints import Constraint, Place, Source
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.examples import Example
from counterexample_orchestrator.problem.facts import Term
from counterexample_orchestrator.problem.signatures.model import Target
from counterexample_orchestrator.problem.space import Space
from counterexample_orchestrator.problem.values import Args, Extent, Value, extents, render, render_call

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.problem.generators import Generator

# An input no bigger than this is example-sized even where the examples are tinier, or missing.
_TINY = Extent(length=8, magnitude=10)


class Parameter(NamedTuple):
    name: str
    domain: Domain
    source: Source
    is_bigint: bool = False  # JavaScript receives its integers as BigInt


@dataclass(frozen=True)
class Spec:
    solution: Target
    reference: Target | None
    parameters: tuple[Parameter, ...]
    examples: tuple[Example, ...]
    generators: "tuple[Generator, ...]"
    # Three nested spaces. All of `allowed` may be run; a failure is claimed only within `fair`, which keeps the
    # structure assumed from the examples; `shaped` also keeps their signs and non-emptiness, and is searched first.
    allowed: Space
    fair: Space
    shaped: Space
    not_understood: tuple[str, ...]
    remarks: tuple[str, ...]
    # Strings that the statement quotes, which are likely to matter.
    quoted: tuple[str, ...]
    comparison: Comparison
    # False when the examples show answers and nothing speaks of None: a reference that gives it has no answer.
    none_is_an_answer: bool
    time_limit: float
    memory_limit_mib: int
    # Each is a model's work, and so no claim may rest on it alone.
    oracle_is_proposed: bool = False
    examples_are_proposed: bool = False
    # Set when the solution is a property: the files of its project, by path, which it may import.
    project: Mapping[str, bytes] | None = None

    def narrowest_space(self, args: Args) -> Space:
        return next((space for space in (self.shaped, self.fair) if space.contains(args)), self.allowed)

    def broken_assumptions(self, args: Args) -> list[Constraint]:
        return [each for each in self._broken(self.fair, args) if each.force == "assumed"]

    def why_not_allowed(self, args: Args) -> str:
        for parameter, value in zip(self.parameters, args, strict=True):
            if not domains.checker(parameter.domain)(value):
                return f"where {parameter.name} is not of type {domains.describe(parameter.domain)}"
        return (
            f"which breaks `{next((each.expression for each in self._broken(self.allowed, args)), 'the constraints')}`"
        )

    @staticmethod
    def _broken(space: Space, args: Args) -> list[Constraint]:
        variables = dict(zip(space.names, args, strict=True))
        return [
            each
            for each in space.constraints
            if not expressions.Expression(expressions.parse(each.expression), variables).holds(variables)
        ]

    def is_example_sized(self, args: Args) -> bool:
        return not self._beyond_the_examples(args)

    def size_is_allowed(self, args: Args) -> bool:
        """Whether, wherever the input is bigger than the examples, a stated bound says that it may be."""
        return all(self._is_bounded(term, size) for term, size in self._beyond_the_examples(args))

    def strains_javascript(self, args: Args) -> bool:
        """Whether no stated bound allows numbers this large, where even `a + b` may lose digits."""
        languages = [target.file.language for target in (self.solution, self.reference) if target]
        if "javascript" not in languages or any(parameter.is_bigint for parameter in self.parameters):
            return False
        beyond = self._beyond_the_examples(args)
        return any(not term.is_length and size > 2**31 and not self._is_bounded(term, size) for term, size in beyond)

    def call_text(self, args: Args) -> str:
        return render_call(self.solution.function.name, args, self.solution.file.language)

    def value_text(self, value: Value) -> str:
        return render(value, self.solution.file.language)

    @cached_property
    def _example_extents(self) -> dict[Place, Extent]:
        largest: dict[Place, Extent] = {}
        for example in self.examples:
            for place, extent in self._extents(example.args):
                largest[place] = Extent(*map(max, extent, largest.get(place, _TINY)))  # type: ignore[arg-type]
        return largest

    def _extents(self, args: Args) -> list[tuple[Place, Extent]]:
        named = zip(self.allowed.names, args, strict=True)
        return [(Place(name, depth), extent) for name, value in named for depth, extent in enumerate(extents(value))]

    def _beyond_the_examples(self, args: Args) -> list[tuple[Term, float]]:
        measured = self._extents(args)
        longest = max((extent.length for _, extent in measured), default=0)
        beyond: list[tuple[Term, float]] = []
        for place, extent in measured:
            usual = self._example_extents.get(place, _TINY)
            if extent.length > usual.length:
                beyond.append((Term(place, is_length=True), extent.length))
            # A long list of distinct members needs members as large as it is long.
            if extent.magnitude > max(usual.magnitude, longest if place.depth else 0):
                beyond.append((Term(place), extent.magnitude))
        return beyond

    def _is_bounded(self, term: Term, size: float) -> bool:
        return size <= max((abs(end) for end in self._stated.range_of(term) if abs(end) != math.inf), default=0)

    @cached_property
    def _stated(self) -> Space:
        types = {parameter.name: parameter.domain for parameter in self.parameters}
        return Space(types, [each for each in self.allowed.constraints if each.vouches_for_size])
