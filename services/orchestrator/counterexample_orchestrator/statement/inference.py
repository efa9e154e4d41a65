"""Types from the examples' values, where hints are missing or leave gaps."""

from collections.abc import Sequence
from dataclasses import replace

from counterexample_orchestrator.spec import domains, trees
from counterexample_orchestrator.spec.domains import Domain, Fixed, Floats, Integers, OneOf, Sequences, Unknown
from counterexample_orchestrator.spec.values import Value, build, hashable, members

_SCALARS: dict[type, Domain] = {
    int: Integers(),
    float: Floats(),
    str: domains.TEXT,
    bool: domains.BOOLEANS,
    type(None): domains.NOTHING,
}
_LONGEST_FIXED = 4


def from_values(values: Sequence[Value]) -> Domain:
    kinds = dict.fromkeys(map(type, values))
    if not kinds:
        return Unknown()
    return domains.one_of([_of_kind(kind, [value for value in values if type(value) is kind]) for kind in kinds])


def _of_kind(kind: type, values: list[Value]) -> Domain:
    if kind in _SCALARS:
        return _SCALARS[kind]
    if kind is dict:
        return _of_maps(values)
    if kind is not set and len(set(map(len, values))) == 1 and 2 <= len(values[0]) <= _LONGEST_FIXED:
        columns = tuple(from_values(column) for column in zip(*values, strict=True))
        unlike = len({"number" if domains.is_numeric(column) else column for column in columns}) > 1
        steady = len(values) > 1 and not any(isinstance(column, OneOf | Fixed) for column in columns)
        if kind is tuple or (unlike and steady):
            return Fixed(columns, kind)
    return Sequences(from_values([part for value in values for part in members(value)]), kind)


def _of_maps(values: list[dict[Value, Value]]) -> Domain:
    names = tuple(values[0])
    if names and all(type(name) is str for name in names) and all(value.keys() == set(names) for value in values):
        fields = tuple(from_values([value[name] for value in values]) for name in names)
        if len(values) > 1 or len(set(fields)) > 1:
            return Fixed(fields, dict, names)
    keys, contents = [key for value in values for key in value], [part for value in values for part in value.values()]
    return domains.maps(from_values(keys), from_values(contents))


def complete(hint: Domain, values: Sequence[Value]) -> Domain:
    """Fills a hint's gaps from the values, and widens it where they contradict it."""
    if isinstance(hint, Unknown):
        return from_values(values)
    if domains.is_tree(hint):
        return hint
    if hint == domains.ANYTHING and values:
        return from_values(values)
    if isinstance(hint, Sequences) and hint.container is not str and all(type(v) is hint.container for v in values):
        return replace(hint, element=complete(hint.element, [part for value in values for part in members(value)]))
    if isinstance(hint, Fixed) and all(type(v) is hint.container and len(v) == len(hint.items) for v in values):
        return replace(hint, items=tuple(complete(item, [v[i] for v in values]) for i, item in enumerate(hint.items)))
    fits = domains.checker(hint)
    strays = [value for value in values if not fits(value)]
    return domains.one_of([hint, from_values(strays)]) if strays else hint


def coerce(value: Value, domain: Domain) -> Value:
    """An example as its hint would have it: `2` for a float, or `[1, 2]` for a tuple."""
    if isinstance(domain, Floats) and type(value) is int and abs(value) < 2**53:
        return float(value)
    if value == {} and isinstance(domain, Sequences) and domain.container in (list, set):
        return domain.container()
    if type(value) is list and domains.is_tree(domain):
        return trees.flatten(trees.link(value))
    if type(value) is list and isinstance(domain, Sequences) and domain.container is set:
        return {hashable(coerce(part, domain.element)) for part in value}
    if type(value) not in (list, tuple):
        return value
    if isinstance(domain, Fixed) and domain.container is not dict and len(value) == len(domain.items):
        return domain.build(list(map(coerce, value, domain.items)))
    if isinstance(domain, Sequences) and domain.container in (list, tuple):
        return build(domain.container, [coerce(part, domain.element) for part in value])
    return value


def has_gaps(domain: Domain) -> bool:
    return isinstance(domain, Unknown) or any(map(has_gaps, domains.children(domain)))


def close_gaps(domain: Domain, filler: Domain) -> Domain:
    match domain:
        case Unknown():
            return filler
        case Sequences(Fixed((Unknown(), value)), container) if container is dict:
            return domains.maps(domains.TEXT, close_gaps(value, filler))
        case Sequences():
            return replace(domain, element=close_gaps(domain.element, filler))
        case Fixed():
            return replace(domain, items=tuple(close_gaps(item, filler) for item in domain.items))
        case OneOf():
            return domains.one_of([close_gaps(option, filler) for option in domain.options])
    return domain
