"""All of a domain's values, lightest first.

A scalar weighs its position in the order of simplicity, and a sequence weighs its members plus one for each that it
did not have to have. Order and distinctness are left to the validator.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, lru_cache
from itertools import count, tee

from counterexample_orchestrator.search import scalars
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Fixed, Floats, OneOf, Sequences, Unknown
from counterexample_orchestrator.spec.values import Value, build

_AS_GOOD_AS_ENDLESS = 10**15

# It gives the values that have a certain weight.
_ByWeight = Callable[[int], Iterator[Value]]


def in_order(domain: Domain) -> Iterator[Value]:
    of_weight, heaviest = _values(domain), _heaviest(domain)
    for weight in count():
        if weight > heaviest:
            return
        yield from of_weight(weight)


def is_complete(domain: Domain) -> bool:
    """Whether `in_order`, if it ends, has given every value."""
    sampled = isinstance(domain, Floats) or domain == Characters() or domains.is_tree(domain)
    return not sampled and all(map(is_complete, domains.children(domain)))


@lru_cache(maxsize=1024)
def _heaviest(domain: Domain) -> float:
    """Every weight from 0 to this one has a value, so no branch of the enumeration runs without yielding."""
    match domain:
        case Sequences(nodes="tree"):
            most = _heaviest(_with_gaps(domain))
        case Sequences(element, _, shortest, longest):
            if domain.distinct or domain.container is set:
                longest = min(math.inf if longest is None else longest, domains.count(element))  # type: ignore[assignment]
            most = math.inf if longest is None else longest and longest * (1 + _heaviest(element)) - shortest
        case Fixed(items):
            most = sum(map(_heaviest, items))
        case OneOf(options):
            most = max(map(_heaviest, options))
        case Unknown():
            most = 0
        case _:
            most = scalars.how_many(domain) - 1
    return most if most < _AS_GOOD_AS_ENDLESS else math.inf


def _values(domain: Domain) -> _ByWeight:
    match domain:
        case Sequences(nodes="tree"):
            return _values(_with_gaps(domain))
        case Sequences():
            return _sequences(domain)
        case Fixed(items):
            tuples = _tuples(items)
            return lambda weight: map(domain.build, tuples(weight))
        case OneOf(options):
            kinds = [(_values(option), _heaviest(option)) for option in options]
            return lambda weight: (value for kind, most in kinds if weight <= most for value in kind(weight))
        case Unknown():
            return lambda _: iter((None,))
    return lambda weight: iter((scalars.nth(domain, weight),))


def _sequences(domain: Sequences) -> _ByWeight:
    shortest, per_member = domain.min_length, _heaviest(domain.element)

    @cache
    def half(length: int) -> _ByWeight:
        return _remembered(whole(length))

    def whole(length: int) -> _ByWeight:
        if length <= 1:
            return _tuples([domain.element] * length)
        left, right = length // 2, length - length // 2
        return _joined(half(left), left * per_member, half(right), right * per_member)

    def of_weight(weight: int) -> Iterator[Value]:
        fewest = max(shortest, math.ceil((weight + shortest) / (1 + per_member)), weight > 0)
        most = shortest + weight if domain.max_length is None else min(shortest + weight, domain.max_length)
        for length in range(fewest, most + 1):
            contents = whole(length)(weight - (length - shortest))
            if domain.container in (list, tuple, str):
                yield from map("".join if domain.container is str else domain.container, contents)
                continue
            for members in contents:
                with suppress(TypeError):  # Some members cannot be in a set.
                    yield build(domain.container, members)

    return of_weight


def _with_gaps(tree: Sequences) -> Sequences:
    """Not all of these lists are trees. Mending makes them so."""
    longest = tree.max_length and 2 * tree.max_length - 1
    return Sequences(OneOf((tree.element, domains.NOTHING)), list, tree.min_length, longest)


def _tuples(items: Sequence[Domain]) -> _ByWeight:
    if not items:
        return lambda _: iter([()])
    if len(items) == 1:
        values = _values(items[0])
        return lambda weight: zip(values(weight), strict=True)
    # Halving keeps the recursion shallow however long the tuple is.
    left, right = items[: len(items) // 2], items[len(items) // 2 :]
    most_left, most_right = sum(map(_heaviest, left)), sum(map(_heaviest, right))
    return _joined(_remembered(_tuples(left)), most_left, _remembered(_tuples(right)), most_right)


def _joined(left: _ByWeight, most_left: float, right: _ByWeight, most_right: float) -> _ByWeight:
    def of_weight(weight: int) -> Iterator[Value]:
        for share in range(int(max(0, weight - most_right)), int(min(weight, most_left)) + 1):
            for first in left(share):
                yield from map(first.__add__, right(weight - share))

    return of_weight


def _remembered(values: _ByWeight) -> _ByWeight:
    """Each value is made once, and only when it is asked for: there may be more than would ever be wanted."""
    from_the_start = cache(lambda weight: tee(values(weight), 1)[0])
    return lambda weight: copy(from_the_start(weight))
