"""The largest box of small inputs, so many members of so many values, in which every legal one has been run."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from counterexample_orchestrator.search import enumeration, scalars
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Choices, Domain, Fixed, Integers, OneOf, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args

_MOST_LOOKED_AT = 12_000
_LONGEST = 32


class NoBox(Exception):
    """Floats and trees are only ever sampled."""


class Box(NamedTuple):
    description: str
    inputs: int
    # Those within it that the space does not have.
    left_out: list[Args]


def growing(space: Space, was_run: Callable[[Args], bool]) -> Iterator[Box]:
    """Each holds the one before. The lengths and the values widen in turn, each for as long as it can."""
    reach, left, is_stuck = [0, 1], _MOST_LOOKED_AT, [False, False]
    last: tuple[Domain, ...] = ()
    while not all(is_stuck):
        for side in (side for side in (1, 0) if not is_stuck[side]):
            wider = [limit + (1 + limit // 4) * (at == side) for at, limit in enumerate(reach)]
            inside = tuple(_restricted(domain, *wider) for domain in space.domains)
            legal, left_out, is_whole = 0, list[Args](), inside != last
            for args in enumeration.in_order(Fixed(inside)) if is_whole else ():
                left, is_legal = left - 1, space.contains(args)
                legal += is_legal
                left_out += [] if is_legal else [args]
                if left < 0 or (is_legal and not was_run(args)):
                    is_whole = False
                    break
            is_stuck[side] = not is_whole
            if is_whole:
                reach, last = wider, inside
                described = (
                    phrase for name, domain in zip(space.names, inside, strict=True) for phrase in _said(name, domain)
                )
                if legal > 1:
                    yield Box("; ".join(described), legal, left_out)


def _restricted(domain: Domain, more_members: int, values: int) -> Domain:
    match domain:
        case Integers() | Characters() | Choices():
            first = [scalars.nth(domain, at) for at in range(int(min(values, scalars.how_many(domain))))]
            if isinstance(domain, Integers):
                return Integers(min(first), max(first))
            return Characters("".join(first)) if isinstance(domain, Characters) else Choices(tuple(first))
        case Sequences(element, _, shortest, longest) if not domains.is_tree(domain) and shortest <= _LONGEST:
            most = shortest + more_members if longest is None else min(longest, shortest + more_members)
            inner = _restricted(element, more_members, values)
            if not domains.is_empty(restricted := replace(domain, element=inner, max_length=most)):
                return restricted
        case Fixed(items):
            return replace(domain, items=tuple(_restricted(item, more_members, values) for item in items))
        case OneOf(options):
            return OneOf(tuple(_restricted(option, more_members, values) for option in options))
    raise NoBox


def _said(name: str, domain: Domain) -> Iterator[str]:
    match domain:
        case Integers(low, high):
            yield f"{low} <= {name} <= {high}" if low != high else f"{name} == {low}"
        case Characters(alphabet):
            yield f"{name} in {alphabet!r}"
        case Choices(values):
            yield f"{name} in {list(values)}"
        case Sequences(element, _, _, longest):
            yield f"len({name}) <= {longest}"
            yield from _said(f"{name}[{'ijklmn'[min(5, name.count('['))]}]", element) if longest else ()
        case Fixed(items):
            yield from (phrase for at, item in enumerate(items) for phrase in _said(f"{name}[{at}]", item))
        case OneOf(options):
            yield " or ".join(f"({', '.join(_said(name, option))})" for option in options)
