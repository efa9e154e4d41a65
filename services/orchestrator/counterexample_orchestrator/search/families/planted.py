"""Small random inputs with clues planted in them: alone, beside their neighbours, and combined."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random

from counterexample_orchestrator.search.constants import Clues
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.randomized import DrawMany
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Floats, Integers, Sequences
from counterexample_orchestrator.spec.values import Args, Value

_TRIES = 12
_WITNESSES = (2, 3, 5, 7)


def inputs(
    parameters: Sequence[Domain], clues: Clues, vocabulary: Vocabulary, most: float, rng: Random
) -> Iterator[Args]:
    """No planted number is above `most`, since a brute force may count up to it."""

    def new_style() -> _Planting:
        return _Planting(rng.choice(randomized.SCALES[:3]), vocabulary, rng, clues, most)

    return randomized.in_styles(parameters, new_style) if any(clues) else iter(())


def around(number: Value, others: Sequence[Value], rng: Random) -> Value:
    """The number itself, a neighbour, or something that a little arithmetic turns into it."""
    if type(number) is float:
        return rng.choice((number, number, -number, number + rng.randint(1, 9), number * rng.randint(2, 9), number / 2))
    other, step, size = rng.choice(others), rng.choice((-1, 0, 0, 1)), abs(number)
    other = other if type(other) is int and other else rng.randint(2, 9)
    match rng.randrange(20):
        case 0:
            return -number + step
        case 1:
            return rng.choice((number + other, number - other, other - number))
        case 2:
            return number * rng.choice((other, 2, 3, rng.randint(2, 99))) + rng.choice((step, other))
        case 3:
            return number // rng.choice((other, 2, 2, 3, 10)) + step
        case 4:
            return math.isqrt(size) + step
        case 5:  # a root that is taken in floating point goes wrong next to a perfect power
            power = rng.choice((2, 2, 3))
            return (int(size ** (1 / power) * rng.choice((1, rng.random()))) + rng.randint(-2, 2)) ** power + step
        case 6:
            base = rng.choice((2, 2, 3, 5, 10))
            return base ** rng.randint(*sorted((1, int(math.log(size + 1, base))))) + step
        case 7:
            return _prime_up_to(size)
        case 8:
            return number + rng.randint(-9, 9)
        case 9:
            return rng.randint(size // 2, size)
    return number + step


class _Planting(randomized.Style):
    def __init__(self, scale: randomized.Scale, vocabulary: Vocabulary, rng: Random, clues: Clues, most: float) -> None:
        super().__init__(scale, vocabulary, rng)
        self._clues = clues
        self._most = most
        self._density = rng.choice((0.25, 0.5, 0.8, 1.0))
        self._how_many = rng.choice((1, 2, 2, 3, 5))
        self._planted: dict[Domain, list[Value]] = {}

    def column(self, domain: Domain, room: int) -> DrawMany:
        ordinary, rng = super().column(domain, room), self._rng
        if not (isinstance(domain, Sequences) and isinstance(domain.element, Characters) and domain.container is str):
            return ordinary
        words = self._pool(domain)
        if not words:
            return ordinary

        def draw() -> Value:
            count = rng.choice((1, 1, 2, 3, room))
            pieces = [rng.choice(words) if rng.random() < self._density else ordinary(1)[0][:3] for _ in range(count)]
            return rng.choice(("", "", *self._vocabulary.separators[:2])).join(pieces)

        return lambda count: [draw() for _ in range(count)]

    def _many(self, domain: Domain, room: int) -> DrawMany:
        ordinary, rng = super()._many(domain, room), self._rng
        pool = self._pool(domain) if isinstance(domain, Integers | Floats) else None
        if not pool:
            return ordinary
        return lambda count: [
            rng.choice(pool) if rng.random() < self._density else member for member in ordinary(count)
        ]

    def _pool(self, domain: Integers | Floats | Sequences) -> list[Value]:
        if domain not in self._planted:
            self._planted[domain] = self._words(domain) if isinstance(domain, Sequences) else self._numbers(domain)
        return self._planted[domain]

    def _numbers(self, domain: Integers | Floats) -> list[Value]:
        rng, (low, high) = self._rng, domains.limits(domain)
        sources, pool = _sources(domain, self._clues.numbers, self._most), list[Value]()
        for _ in range(_TRIES if sources else 0):
            source = rng.choice(sources)
            number = around(source, sources, rng)
            # With the last one it makes a sum, or a close pair.
            number = rng.choice((source - pool[-1], pool[-1] + 1, -pool[-1])) if pool and rng.random() < 0.3 else number
            if low <= number <= high and abs(number) <= self._most:
                pool.append(float(number) if isinstance(domain, Floats) else int(number))
            if len(pool) == self._how_many:
                break
        return pool

    def _words(self, domain: Sequences) -> list[Value]:
        rng, numbers = self._rng, self._clues.numbers
        allowed = _allowed_words(domain, self._clues.texts)
        words = rng.choices(allowed, k=self._how_many) if allowed else []
        if numbers and rng.random() < (0.2 if words else 1):
            words += _allowed_words.__wrapped__(domain, (str(around(rng.choice(numbers), numbers, rng)),))[:1]
        return words


@lru_cache(maxsize=256)
def _sources(domain: Integers | Floats, numbers: tuple[Value, ...], most: float) -> list[Value]:
    """One that is out of range may still be a sum or a product of those in it."""
    ends = [end for end in (domain.low, domain.high) if end is not None and 2 < abs(end) < 1e38]
    reach = min(most, max(map(abs, domains.limits(domain))))
    fitting = (number for number in numbers if isinstance(domain, Floats) or type(number) is int)
    return [
        number for number in (*fitting, *ends) if abs(number) <= 10 * reach or (abs(number) <= reach**2 and most > 1e9)
    ]


@lru_cache(maxsize=256)
def _allowed_words(domain: Sequences, texts: tuple[str, ...]) -> list[str]:
    fits = domains.checker(domain.element)
    spellings = (
        next((spelling for spelling in (text, text.lower(), text.upper()) if all(map(fits, spelling))), "")
        for text in texts
    )
    return [spelling for spelling in spellings if 0 < len(spelling) <= (domain.max_length or len(spelling))]


@lru_cache(maxsize=1024)
def _prime_up_to(number: int) -> int:
    """Probably prime, which is enough to make trial division slow."""
    candidates = range(number, max(7, number - 2000), -1)
    return next(
        (candidate for candidate in candidates if all(pow(base, candidate - 1, candidate) == 1 for base in _WITNESSES)),
        7,
    )
