"""Tightening a domain by a fact."""

import math
from collections.abc import Callable
from dataclasses import replace

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.bounds import Bound, Term, Trait
from counterexample_orchestrator.spec.domains import Characters, Choices, Domain, Floats, Integers, OneOf, Sequences
from counterexample_orchestrator.spec.values import Value, is_number, members

_MOST_CHOICES = 1000


def narrow(domain: Domain, fact: Bound | Trait) -> Domain | None:
    """None when the fact does not apply to this kind of domain."""
    if isinstance(fact, Trait):
        return _at_depth(domain, fact.place.depth, lambda inner: _with_trait(inner, fact))
    tighten = _with_length if fact.term.is_length else _with_value
    return _at_depth(domain, fact.term.place.depth, lambda inner: tighten(inner, fact.sign, fact.limit))


def is_exact(domain: Domain, fact: Bound | Trait) -> bool:
    """Whether narrowing captures all of the fact. Float bounds are closed, so `x > 0` still needs checking."""
    return isinstance(fact, Trait) or fact.sign not in ("<", ">") or not domains.has_floats(domain)


def range_of(domain: Domain, term: Term) -> tuple[float, float]:
    """The least and the most that a term can be."""
    levels = [domain]
    for _ in range(term.place.depth):
        levels = [inner for level in levels for inner in _contents(level)]
    ranges: list[tuple[float, float]] = []
    for option in (option for level in levels for option in domains.alternatives(level)):
        if term.is_length and isinstance(option, Sequences):
            ranges.append((option.min_length, math.inf if option.max_length is None else option.max_length))
        elif term.is_length and isinstance(option, domains.Fixed):
            ranges.append((len(option.items), len(option.items)))
        elif not term.is_length and isinstance(option, Integers | Floats):
            ranges.append(domains.limits(option))
        elif isinstance(option, Choices):
            sized = [len(value) for value in option.values if isinstance(value, str | list | tuple)]
            ranges += [(choice, choice) for choice in (sized if term.is_length else filter(is_number, option.values))]
    return (min(low for low, _ in ranges), max(high for _, high in ranges)) if ranges else (-math.inf, math.inf)


def _contents(domain: Domain) -> list[Domain]:
    return [inner for option in domains.alternatives(domain) for inner in domains.children(option)]


def _at_depth(domain: Domain, depth: int, change: Callable[[Domain], Domain | None]) -> Domain | None:
    if isinstance(domain, OneOf):
        changed = [_at_depth(option, depth, change) for option in domain.options]
        applicable = [option for option in changed if option]
        if not applicable:
            return None
        return domains.one_of([option for option in applicable if not domains.is_empty(option)] or applicable)
    if depth == 0:
        return change(domain)
    if isinstance(domain, Sequences) and domain.container is not dict:
        element = _at_depth(domain.element, depth - 1, change)
        return replace(domain, element=element) if element else None
    if isinstance(domain, domains.Fixed) and domain.container is not dict:
        items = tuple(filter(None, (_at_depth(item, depth - 1, change) for item in domain.items)))
        return replace(domain, items=items) if len(items) == len(domain.items) else None
    return None


def _with_trait(domain: Domain, trait: Trait) -> Domain | None:
    if not isinstance(domain, Sequences) or domain.container in (set, dict):
        return None
    if trait.field == "order" and domain.order not in (None, trait.setting):
        return None
    return replace(domain, **{trait.field: trait.setting})


def _with_length(domain: Domain, sign: str, limit: Value) -> Domain | None:
    if isinstance(domain, domains.Fixed) and sign == "==" and limit == len(domain.items):
        return domain
    if not isinstance(domain, Sequences):
        return None
    lengths = _with_value(Integers(domain.min_length, domain.max_length), sign, limit)
    return (
        replace(domain, min_length=lengths.low or 0, max_length=lengths.high) if isinstance(lengths, Integers) else None
    )


def _with_value(domain: Domain, sign: str, limit: Value) -> Domain | None:
    if sign == "in":
        return _among(domain, limit)
    if not is_number(limit) or limit in (math.inf, -math.inf) or limit != limit:
        return _among(domain, [limit]) if sign == "==" else None
    if isinstance(domain, Integers):
        low = math.floor(limit) + 1 if sign == ">" else math.ceil(limit)
        high = math.ceil(limit) - 1 if sign == "<" else math.floor(limit)
    elif isinstance(domain, Floats) and abs(limit) < 1e300:
        low = high = limit + 0.0
    else:
        return None
    if sign[0] != "<" and (domain.low is None or low > domain.low):
        domain = replace(domain, low=low)
    if sign[0] != ">" and (domain.high is None or high < domain.high):
        domain = replace(domain, high=high)
    return domain


def _among(domain: Domain, allowed: Value) -> Domain | None:
    if isinstance(allowed, range) and allowed.step == 1 and isinstance(domain, Integers):
        from_below = _with_value(domain, ">=", allowed.start)
        return from_below and _with_value(from_below, "<", allowed.stop)
    if not isinstance(allowed, list | tuple | set | str) or (
        isinstance(allowed, str) and not isinstance(domain, Characters)
    ):
        return None
    fits = domains.checker(domain)
    candidates = members(allowed)[: _MOST_CHOICES + 1]
    # Domains are hashed, so a choice among lists stays a plain condition.
    if len(candidates) > _MOST_CHOICES or not all(
        isinstance(candidate, int | float | str | None) for candidate in candidates
    ):
        return None
    if isinstance(domain, Characters):
        return Characters("".join(sorted(set(filter(fits, candidates)), key=domains.character_rank)))
    if isinstance(domain, Floats):
        candidates = [
            float(candidate) if type(candidate) is int and abs(candidate) < 1e300 else candidate
            for candidate in candidates
        ]
    return Choices(tuple(filter(fits, candidates)))
