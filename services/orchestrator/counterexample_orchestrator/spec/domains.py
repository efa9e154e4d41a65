"""Domains: a type together with the bounds and structure that generators can satisfy by construction."""

import math
import operator
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Literal

from counterexample_orchestrator.spec import trees
from counterexample_orchestrator.spec.nodes import KINDS
from counterexample_orchestrator.spec.values import Value, hashable, members

Container = type[Any]
Order = Literal["ascending", "descending"]

# No input is made with more members than this in one container, whatever the constraints ask for.
MAX_LENGTH = 1_000_000
# Simplest first. Shrinking and exhaustive search both follow this order.
PRINTABLE = string.ascii_lowercase + string.ascii_uppercase + string.digits + " " + string.punctuation


@dataclass(frozen=True, slots=True)
class Integers:
    low: int | None = None
    high: int | None = None


@dataclass(frozen=True, slots=True)
class Floats:
    low: float | None = None
    high: float | None = None
    # Those of NaN and the infinities that are allowed too, by their `repr`.
    specials: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Characters:
    alphabet: str | None = None  # None allows any


@dataclass(frozen=True, slots=True)
class Choices:
    values: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Sequences:
    """Any number of like members: a list, tuple or set; a string of Characters; a map of Fixed pairs."""

    element: "Domain"
    container: Container = list
    min_length: int = 0
    max_length: int | None = None
    order: Order | None = None
    distinct: bool = False
    rectangular: bool = False
    # The list stands for nodes of this kind, a key of nodes.KINDS. A tree is in level order with None for each gap, and
    # no None at its end; its length, members and order are those of its values from left to right.
    nodes: str | None = None


@dataclass(frozen=True, slots=True)
class Fixed:
    """A fixed number of members, each of its own domain: a tuple, a list used as one, or a record with `names`."""

    items: tuple["Domain", ...]
    container: Container = tuple
    names: tuple[str, ...] = ()

    def build(self, parts: Sequence[Value]) -> Value:
        return dict(zip(self.names, parts, strict=True)) if self.container is dict else self.container(parts)

    def parts(self, value: Value) -> Sequence[Value]:
        return [value[name] for name in self.names] if self.container is dict else value


@dataclass(frozen=True, slots=True)
class OneOf:
    options: tuple["Domain", ...]


@dataclass(frozen=True, slots=True)
class Unknown:
    """A gap in a type, such as the members of a bare `list`. It is filled before any search."""


Domain = Integers | Floats | Characters | Choices | Sequences | Fixed | OneOf | Unknown

BOOLEANS = Choices((False, True))
NOTHING = Choices((None,))
TEXT = Sequences(Characters(), str)
CHARACTER = Sequences(Characters(), str, 1, 1)
LINKED_LIST = Sequences(Integers(), nodes="linked")
TREE = Sequences(Integers(), nodes="tree")
ANYTHING = OneOf((Integers(), TEXT, Floats(), BOOLEANS, NOTHING, Sequences(Integers())))


def signed(bits: int) -> Integers:
    return Integers(-(1 << bits - 1), (1 << bits - 1) - 1)


def unsigned(bits: int) -> Integers:
    return Integers(0, (1 << bits) - 1)


def node_classes(value: Domain) -> dict[str, Domain]:
    """Returns the domain of each class of nodes, by its name."""
    return {kind.name: Sequences(value, nodes=key) for key, kind in KINDS.items()}


def maps(key: Domain, value: Domain) -> Sequences:
    return Sequences(Fixed((key, value)), dict)


def one_of(options: Sequence[Domain]) -> Domain:
    flat = dict.fromkeys(alternative for option in options for alternative in alternatives(option))
    return OneOf(tuple(flat)) if len(flat) > 1 else next(iter(flat))


def alternatives(domain: Domain) -> tuple[Domain, ...]:
    return domain.options if isinstance(domain, OneOf) else (domain,)


def is_numeric(domain: Domain | None) -> bool:
    return domain is not None and all(
        isinstance(alternative, Integers | Floats) for alternative in alternatives(domain)
    )


def is_text(domain: Domain | None) -> bool:
    return isinstance(domain, Sequences) and domain.container is str


def is_tree(domain: Domain) -> bool:
    return isinstance(domain, Sequences) and domain.nodes == "tree"


def as_constrained(value: Value, domain: Domain) -> Value:
    """To a constraint, a tree is the list of its values from left to right."""
    if type(value) is not list or not isinstance(domain, Sequences):
        return value
    if domain.nodes == "tree":
        return trees.values(value)
    return [as_constrained(member, domain.element) for member in value] if is_tree(domain.element) else value


def has_nodes(domain: Domain | None) -> bool:
    is_linked = isinstance(domain, Sequences) and domain.nodes
    return domain is not None and bool(is_linked or any(map(has_nodes, children(domain))))


def nesting(domain: Domain) -> list[Domain]:
    """The domain at each depth that iteration reaches: a grid, its rows, its cells."""
    levels = [domain]
    while isinstance(domain, Sequences) and domain.container is not dict:
        domain = domain.element
        levels.append(domain)
    return levels


def has_floats(domain: Domain) -> bool:
    return isinstance(domain, Floats) or any(map(has_floats, children(domain)))


def children(domain: Domain) -> tuple[Domain, ...]:
    match domain:
        case Sequences():
            return (domain.element,)
        case Fixed():
            return domain.items
        case OneOf():
            return domain.options
    return ()


def count(domain: Domain) -> float:
    """How many values a scalar domain has; infinite for any other."""
    match domain:
        case Integers(int(low), int(high)):
            return max(0, high - low + 1)
        case Floats(low, high) if low is not None and high is not None and low >= high:
            return int(low == high)
        case Characters(str(values)) | Choices(tuple(values)):
            return len(values)
        case OneOf():
            return sum(map(count, domain.options))
    return math.inf


def is_empty(domain: Domain) -> bool:
    if isinstance(domain, Sequences):
        longest = math.inf if domain.max_length is None else domain.max_length
        if domain.distinct or domain.container is set:
            longest = min(longest, count(domain.element))
        return domain.min_length > longest or is_empty(domain.element)
    return any(map(is_empty, domain.items)) if isinstance(domain, Fixed) else count(domain) == 0


def character_rank(character: str) -> int:
    index = PRINTABLE.find(character)
    return index if index >= 0 else len(PRINTABLE) + ord(character)


def describe(domain: Domain) -> str:
    """As a Python type hint."""
    match domain:
        case Integers():
            return "int"
        case Floats():
            return "float"
        case Choices(values):
            return "bool" if domain is BOOLEANS else "None" if values == (None,) else f"Literal{list(values)}"
        case Sequences(nodes=str(nodes)):
            return KINDS[nodes].name
        case Sequences(Fixed((key, value)), container) if container is dict:
            return f"dict[{describe(key)}, {describe(value)}]"
        case Sequences(element, container) if container is not str:
            return f"{container.__name__}[{describe(element)}{', ...' if container is tuple else ''}]"
        case Sequences() | Characters():
            return "str"
        case Fixed(items, container, names) if container is dict:
            return "{" + ", ".join(f"{name!r}: {describe(item)}" for name, item in zip(names, items, strict=True)) + "}"
        case Fixed(items, container):
            return f"{container.__name__}[{', '.join(map(describe, items))}]"
        case OneOf(options) if domain != ANYTHING:
            return " | ".join(map(describe, options))
    return "Any"


def is_sorted(parts: Sequence[Value], order: Order = "ascending") -> bool:
    return all(map(operator.le if order == "ascending" else operator.ge, parts, islice(parts, 1, None)))


def is_distinct(parts: Sequence[Value]) -> bool:
    try:
        return len(set(parts)) == len(parts)
    except TypeError:
        return len(set(map(hashable, parts))) == len(parts)


def is_rectangular(rows: Sequence[Value]) -> bool:
    return len(set(map(len, rows))) <= 1


def checker(domain: Domain) -> Callable[[Value], bool]:
    """Compiles a test of membership."""
    match domain:
        case Floats(specials=specials) if specials:
            is_in_range = checker(replace(domain, specials=()))
            return lambda value: (
                is_in_range(value) if type(value) is not float or math.isfinite(value) else repr(value) in specials
            )
        case Sequences(nodes="tree"):
            values_fit = checker(replace(domain, nodes=None))
            return lambda value: type(value) is list and trees.is_well_formed(value) and values_fit(trees.values(value))
        case Integers() | Floats():
            kind = int if isinstance(domain, Integers) else float
            low, high = limits(domain)
            return lambda value: type(value) is kind and low <= value <= high
        case Characters(alphabet):
            return lambda value: type(value) is str and len(value) == 1 and (alphabet is None or value in alphabet)
        case Choices(values):
            return lambda value: any(type(value) is type(choice) and value == choice for choice in values)
        case Sequences():
            return _sequence_checker(domain)
        case Fixed(items, container, names):
            checks = [checker(item) for item in items]
            return lambda value: (
                type(value) is container
                and len(value) == len(checks)
                and all(name in value for name in names)
                and all(check(part) for check, part in zip(checks, domain.parts(value), strict=True))
            )
        case OneOf(options):
            checks = [checker(option) for option in options]
            return lambda value: any(check(value) for check in checks)
    return lambda _: True


def limits(domain: Integers | Floats) -> tuple[float, float]:
    return -math.inf if domain.low is None else domain.low, math.inf if domain.high is None else domain.high


def _sequence_checker(domain: Sequences) -> Callable[[Value], bool]:
    container, shortest, order = domain.container, domain.min_length, domain.order
    longest = math.inf if domain.max_length is None else domain.max_length
    all_members_fit = _members_checker(domain)

    def check(value: Value) -> bool:
        if type(value) is not container or not shortest <= len(value) <= longest:
            return False
        parts = value if container is not dict else members(value)
        try:
            return not parts or (
                all_members_fit(parts)
                and (order is None or is_sorted(parts, order))
                and (not domain.distinct or is_distinct(parts))
                and (not domain.rectangular or is_rectangular(parts))
            )
        except TypeError:  # members that have no order or no length
            return False

    return check


def _members_checker(domain: Sequences) -> Callable[[Value], bool]:
    element = domain.element
    if isinstance(element, Characters) and domain.container is str:
        return frozenset(element.alphabet).issuperset if element.alphabet is not None else lambda _: True
    return column_checker(element)


def column_checker(domain: Domain) -> Callable[[Value], bool]:
    """Compiles a test that one or more values are all members. The usual domains get no loop in Python."""
    match domain:
        case Integers():
            low, high = limits(domain)
            return lambda values: set(map(type, values)) == {int} and low <= min(values) and max(values) <= high
        case Floats(specials=()):
            low, high = limits(domain)
            return lambda values: (
                set(map(type, values)) == {float}
                and not any(map(math.isnan, values))
                and low <= min(values)
                and max(values) <= high
            )
        case Fixed(items, container) if items and container in (list, tuple):
            columns = list(map(column_checker, items))
            return lambda rows: (
                set(map(type, rows)) == {container}
                and set(map(len, rows)) == {len(columns)}
                and all(map(operator.call, columns, zip(*rows, strict=True)))
            )
        case Sequences(order=None, distinct=False, rectangular=False, nodes=None) if domain.container in (list, str):
            return _rows_checker(domain)
    check = checker(domain)
    return lambda values: all(map(check, values))


def _rows_checker(row: Sequences) -> Callable[[Value], bool]:
    longest = math.inf if row.max_length is None else row.max_length
    all_members_fit = _members_checker(row)

    def check(rows: Value) -> bool:
        if set(map(type, rows)) != {row.container}:
            return False
        lengths = set(map(len, rows))
        if min(lengths) < row.min_length or max(lengths) > longest:
            return False
        cells = "".join(rows) if row.container is str else list(chain.from_iterable(rows))
        return not cells or all_members_fit(cells)

    return check
