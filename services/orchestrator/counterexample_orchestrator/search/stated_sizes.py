"""The largest sizes that a problem states, and how far inputs have come towards them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from counterexample_orchestrator.search import sizes
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Integers, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value


class StatedSize(NamedTuple):
    """The bound on a container's length or on its rows', or on a number where the input has no container."""

    quantity: str
    most: int
    position: int  # of the parameter
    depth: int
    domain: Domain

    def largest_in(self, inputs: Sequence[Args]) -> int:
        values: Iterator[Value] = (args[self.position] for args in inputs)
        for _ in range(self.depth):
            values = chain.from_iterable(values)
        if isinstance(self.domain, Integers):
            return max(values, default=0)
        if domains.is_tree(self.domain):
            return max((len(tree) - tree.count(None) for tree in values), default=0)
        return max(map(len, values), default=0)


def stated_sizes(spec: Spec) -> list[StatedSize]:
    """What a type can hold is no stated size."""
    types = {parameter.name: parameter.domain for parameter in spec.parameters}
    of_types = {limit for parameter in spec.parameters for limit in parameter.limits}
    stated = [
        constraint
        for constraint in spec.allowed.constraints
        if constraint.vouches_for_size and constraint.expression not in of_types
    ]
    space = Space(types, stated)
    has_containers = sizes.counts_members(space.domains)
    found: list[StatedSize] = []
    for position, (name, domain) in enumerate(zip(space.names, space.domains, strict=True)):
        declared = types[name]
        if has_containers:
            found += _lengths(name, position, domain, declared)
        elif isinstance(domain, Integers) and domain.high and domain.high != getattr(declared, "high", None):
            found += [StatedSize(name, domain.high, position, 0, domain)] if domain.high > 0 else []
    return found


def _lengths(name: str, position: int, domain: Domain, declared: Domain) -> Iterator[StatedSize]:
    for depth, path in enumerate((name, f"{name}[i]")):
        if not (isinstance(domain, Sequences) and isinstance(declared, Sequences)):
            return
        if domain.max_length and domain.max_length not in (domain.min_length, declared.max_length):
            yield StatedSize(f"len({path})", domain.max_length, position, depth, domain)
        if domain.container is dict or domain.nodes:
            return
        domain, declared = domain.element, declared.element
