"""Inputs on which floating point loses its digits: cancellation, accumulated error, and huge and tiny magnitudes."""

import math
from collections.abc import Callable, Iterator, Sequence
from random import Random

from counterexample_orchestrator.search import scalars
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Fixed, Floats, OneOf, Sequences
from counterexample_orchestrator.spec.values import Args, Value, build

_LARGEST_UNSTATED = 1e12
_LONGEST = 2000


def inputs(parameters: Sequence[Domain], rng: Random) -> Iterator[Args]:
    """Ordinary random inputs, whose floats are then all drawn in one way."""
    for args in randomized.inputs(parameters, randomized.SCALES[1], Vocabulary(), rng):
        yield tuple(map(_Drawer(rng).redrawn, args, parameters))


class _Drawer:
    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._closeness = rng.choice((1, 1, 1, 0.9, rng.random()))  # of the large numbers to the bound, in its digits
        self._sign = rng.choice((1, 1, -1))
        self._fraction = rng.choice((0.1, 0.1, 0.2, 0.3, 0.7, 0.01, 1.1, 1 / 3))
        self._repeats = 1
        ways = (self._clustered, self._swamped, self._tiny, self._huge, self._tenths, self._accumulating, self._special)
        self._draw: Callable[[Floats], float] = rng.choice(ways)
        if self._draw == self._accumulating:
            self._repeats = rng.choice((3, 10, 10, 100, _LONGEST // 10))

    def redrawn(self, value: Value, domain: Domain) -> Value:
        match domain:
            case Floats():
                drawn = self._draw(domain)
                return scalars.clamp(drawn, domain) if math.isfinite(drawn) else drawn
            case _ if not domains.has_floats(domain):
                return value
            case OneOf(options):
                return next(
                    (self.redrawn(value, option) for option in options if domains.checker(option)(value)), value
                )
            case Fixed(items):
                return domain.build(list(map(self.redrawn, domain.parts(value), items)))
            case Sequences(element, container) if container in (list, tuple):
                repeats = self._repeats if isinstance(element, Floats) else 1
                kept = (value * repeats)[: domain.max_length]
                return build(container, [self.redrawn(member, element) for member in kept])
        return value

    def _large(self, domain: Floats) -> float:
        low, high = domains.limits(domain)
        end = low if (self._sign < 0 and low < 0) or high <= 0 else high
        size = abs(end) if math.isfinite(end) else _LARGEST_UNSTATED
        return math.copysign(10.0 ** math.floor(math.log10(size) * self._closeness) if size > 10 else size, end)

    def _clustered(self, domain: Floats) -> float:
        """Their differences cancel nearly all their digits."""
        large = self._large(domain)
        return large - math.copysign(self._rng.randint(0, 9) * self._rng.choice((1, 1, 0.5, self._fraction)), large)

    def _swamped(self, domain: Floats) -> float:
        return self._rng.choice((self._large(domain), -self._large(domain), 1.0, self._fraction))

    def _tiny(self, _: Floats) -> float:
        return self._rng.choice((0, 1, 1, 3, -1)) * self._rng.choice((1e-7, 1e-9, 1e-12, 1e-17, 1e-170, 1e-300))

    def _huge(self, domain: Floats) -> float:
        return self._large(domain) * self._rng.choice((1, 1, 0.5, 0.3, 0.4, -1))

    def _tenths(self, _: Floats) -> float:
        return self._rng.randint(1, 9) / 10

    def _accumulating(self, _: Floats) -> float:
        return self._fraction

    def _special(self, domain: Floats) -> float:
        return self._rng.choice((*map(float, domain.specials), -0.0, 0.0, 1.0, -1.0))
