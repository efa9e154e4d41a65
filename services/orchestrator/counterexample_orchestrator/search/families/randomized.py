"""Random inputs, with features switched on and off for a few inputs at a time.

Many bugs need something to be absent (no negatives, only two letters) or to coincide (a repeated member, a target that
is in the list). Independent uniform draws almost never give either.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise, repeat
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.search import random_graphs, scalars
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Choices, Domain, Fixed, Floats, Integers, Sequences
from counterexample_orchestrator.spec.structures.brackets import CLOSERS, balanced
from counterexample_orchestrator.spec.values import Args, Value, build


class Scale(NamedTuple):
    length: int
    magnitude: int


SCALES = (Scale(4, 5), Scale(7, 15), Scale(10, 150), Scale(20, 5000), Scale(50, 10**9), Scale(300, 2**66))

# A style costs as much as several inputs, so it is kept for longer once a batch has had its variety.
_FIRST_INPUTS_PER_STYLE, _INPUTS_PER_STYLE = (8,) * 16 + (32,) * 12, 64
# Beyond this, two correct programs disagree through rounding alone.
_LARGEST_UNSTATED_FLOAT = 10**4
_BYTES = 256
_LARGE = 10**4

DrawMany = Callable[[int], list[Value]]


def inputs(parameters: Sequence[Domain], scale: Scale, vocabulary: Vocabulary, rng: Random) -> Iterator[Args]:
    return in_styles(parameters, lambda: Style(scale, vocabulary, rng))


def in_styles(parameters: Sequence[Domain], new_style: Callable[[], "Style"]) -> Iterator[Args]:
    counts = chain(_FIRST_INPUTS_PER_STYLE, repeat(_INPUTS_PER_STYLE))
    return chain.from_iterable(new_style().inputs(parameters, count) for count in counts)


class Style:
    def __init__(self, scale: Scale, vocabulary: Vocabulary, rng: Random) -> None:
        self._rng = rng
        self._scale = scale
        self._vocabulary = vocabulary
        self._signs = rng.choice(("any", "any", "any", "positive", "positive", "negative"))
        self._few_values = rng.choice((0, 0, 0, 0, 2, 3, 5))
        self._arrangement = rng.choice(("", "", "", "", "", "", "rising", "falling", "mirrored", "repeated"))
        self._is_sparse = rng.random() < 0.12
        self._pools: dict[Domain, list[Value]] = {}

    def inputs(self, parameters: Sequence[Domain], count: int) -> Iterator[Args]:
        columns = [self.column(domain, self._scale.length)(count) for domain in parameters]
        return zip(*columns, strict=True) if columns else repeat((), count)

    def column(self, domain: Domain, room: int) -> DrawMany:
        """Returns what draws values of the domain. Many are drawn at once, which is far quicker than one at a time."""
        rng = self._rng
        if isinstance(domain, Sequences):
            return self._sequence(domain, room)
        if isinstance(domain, Fixed):
            columns = [self.column(item, room) for item in domain.items]
            return lambda count: [
                domain.build(row[1:]) for row in zip(range(count), *(draw(count) for draw in columns), strict=True)
            ]
        if isinstance(domain, domains.OneOf):
            columns = [self.column(option, room) for option in rng.choices(domain.options, k=len(domain.options) + 1)]
            return lambda count: [draw(1)[0] for draw in rng.choices(columns, k=count)]
        return self._many(domain, room)

    def _many(self, domain: Domain, room: int) -> DrawMany:
        rng = self._rng
        many: DrawMany
        match domain:
            case Integers():
                many = self._integers(domain)
            case Floats():
                many = self._floats(domain)
            case Characters() | Choices():
                values = self._alphabet(domain) if isinstance(domain, Characters) else domain.values
                many = _uniformly(values, rng)
            case _:
                many = self.column(domain, room)
        if self._is_sparse and isinstance(domain, Integers) and rng.random() < 0.5:
            # Mostly the simplest value, as in a sparse matrix.
            return _uniformly([*many(_BYTES // 8), *[scalars.clamp(0, domain)] * (_BYTES // 2)], rng)
        if not self._few_values:
            return many
        # Shared between parameters, so that a target turns up in its list.
        pool = self._pools.setdefault(domain, many(self._few_values))
        return _uniformly(pool, rng)

    def _window(self, domain: Integers | Floats, reach: float) -> tuple[Value, Value]:
        """A range of about that reach, around zero or now and then at a stated end."""
        low, high = domains.limits(domain)
        centre = scalars.clamp(0, domain)
        if high - centre <= 20 * self._scale.magnitude and self._rng.random() < 0.2:
            return max(low, high - reach), high
        if self._signs == "positive" and high > centre:
            low = centre
        elif self._signs == "negative" and low < centre:
            high = centre
        return max(low, centre - reach), min(high, centre + reach)

    def _reach(self, most: int) -> int:
        return most if self._rng.random() < 0.6 else max(2, int(most ** self._rng.random()))

    def _integers(self, domain: Integers) -> DrawMany:
        rng = self._rng
        low, high = self._window(domain, self._reach(self._scale.magnitude))
        if high > _LARGE and low >= 0 and rng.random() < 0.25:
            # Each has a size of its own, as where a huge number meets a small one.
            bits = math.log2(high - low + 1)
            return lambda count: [min(high, low + int(2 ** (bits * rng.random())) - 1) for _ in range(count)]
        if high - low < 2**40:
            return _uniformly(range(low, high + 1), rng)
        return lambda count: [rng.randint(low, high) for _ in range(count)]

    def _floats(self, domain: Floats) -> DrawMany:
        rng = self._rng
        stated = domain.low is not None and domain.high is not None
        most = self._scale.magnitude if stated else min(self._scale.magnitude, _LARGEST_UNSTATED_FLOAT)
        low, high = self._window(domain, self._reach(most))
        steps = rng.choice((1, 2, 4, 10, 10, 100, 1000, 10**5)) * (10 if high - low <= 1 else 1)
        first, last = round(low * steps), round(high * steps)
        if last - first >= 2**40:
            return lambda count: [rng.uniform(low, high) for _ in range(count)]
        numerators = _uniformly(range(first, last + 1), rng)
        return lambda count: [numerator / steps for numerator in numerators(count)]

    def _alphabet(self, domain: Characters) -> Sequence[str]:
        rng = self._rng
        whole = domain.alphabet or scalars.ANY_CHARACTER
        suggested = self._vocabulary.characters
        choice = rng.random()
        if choice < 0.35:
            # Drawn from the examples' text as it stands, so that a space is as common as it is there.
            return [character for character in rng.choices(suggested or whole, k=20) if character in whole] or whole
        if choice < 0.55:
            return [scalars.nth(domain, index) for index in range(min(len(whole), rng.randint(2, 8)))]
        return rng.choices(whole, k=rng.randint(2, 6)) if choice < 0.75 else whole

    def _sequence(self, domain: Sequences, room: int) -> DrawMany:
        rng, container = self._rng, domain.container
        shortest = domain.min_length
        spread = min(room, math.inf if domain.max_length is None else domain.max_length - shortest) + 1
        element = domain.element
        many = self._many(element, max(3, math.isqrt(room) + 1))
        if container is str and self._vocabulary.words and rng.random() < 0.3:
            return self._phrase(room)
        arrange, lengths = self._arranger(domain), _uniformly(range(shortest, shortest + int(spread)), rng)

        def contents(count: int, whole: Callable[[list[Value]], Value] = list) -> list[Value]:
            ends = list(accumulate(lengths(count), initial=0))
            members = whole(many(ends[-1]))
            return [members[start:end] for start, end in pairwise(ends)]

        def built(members: list[Value]) -> Value:
            try:
                return build(container, arrange(members) if arrange else members)
            except TypeError:  # members that have no order, or cannot be in a set
                return build(container, members if container is list else ())

        if domain.nodes == "tree":
            shape = rng.choice(("random", "random", "random", "full", "left", "right", "zigzag"))
            return lambda count: [random_graphs.binary_tree(values, shape, rng) for values in contents(count)]
        if arrange or container not in (list, str):
            return lambda count: list(map(built, contents(count)))
        return contents if container is list else partial(contents, whole="".join)

    def _phrase(self, room: int) -> DrawMany:
        rng, words = self._rng, self._vocabulary.words
        separator, most = rng.choice(self._vocabulary.separators), rng.choice((1, max(2, room // 2)))
        return lambda count: [separator.join(rng.choices(words, k=rng.randint(1, most))) for _ in range(count)]

    def _arranger(self, domain: Sequences) -> Callable[[list[Value]], list[Value]] | None:
        if domain.order or self._arrangement in ("rising", "falling"):
            falling = domain.order == "descending" if domain.order else self._arrangement == "falling"
            return lambda contents: sorted(contents, reverse=falling)
        if self._arrangement == "mirrored":
            return lambda contents: contents[: (len(contents) + 1) // 2] + contents[: len(contents) // 2][::-1]
        if self._arrangement == "repeated":
            return lambda contents: (contents[: (len(contents) + 1) // 2] * 2)[: len(contents)]
        alphabet = domain.element.alphabet if isinstance(domain.element, Characters) else None
        has_brackets = alphabet and any(pair[0] in alphabet and pair[1] in alphabet for pair in CLOSERS.items())
        return balanced if has_brackets and self._rng.random() < 0.6 else None


def _uniformly(values: Sequence[Value], rng: Random) -> DrawMany:
    """Where there are few values, a random byte picks one from a table, which is five times as fast as `choices`."""
    if not 0 < len(values) <= _BYTES:
        return lambda count: rng.choices(values, k=count)
    # The table favours a few values slightly, and which those are changes from one table to the next.
    start = rng.randrange(len(values))
    table = (list(values) * (_BYTES // len(values) + 2))[start : start + _BYTES]
    return lambda count: list(map(table.__getitem__, rng.randbytes(count)))
