"""Small inputs in which every integer comes from a few that careless code takes for one another."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random

from counterexample_orchestrator.search import scalars
from counterexample_orchestrator.search.constants import Clues
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.randomized import DrawMany
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Integers
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.values import Args

# It gives the few integers. They are used where the domain allows the first two.
Pool = Callable[[Integers, Random], Sequence[int]]

_SHORTEST_DISTANCE = 8  # Random inputs have plenty of shorter ones.
# Below this, a float of 32 bits holds the product of any two integers.
_EXACT = 1 << 12
_USES_FLOATS = re.compile(r"(?<![/*])/(?![/*])|\b(?:double|float|sqrt|hypot|atan2|log)")
_MAKES_TEXT = re.compile(r"""str\(|[sS]tring|join\(|f["']|`|["']{2} ?\+""")


def inputs(parameters: Sequence[Domain], pools: Sequence[Pool], vocabulary: Vocabulary, rng: Random) -> Iterator[Args]:
    def new_style() -> _Related:
        return _Related(rng.choice(randomized.SCALES[:4]), vocabulary, rng, rng.choice(pools))

    return randomized.in_styles(parameters, new_style) if pools else iter(())


def apart(clues: Clues) -> list[Pool]:
    """Integers that lie a constant apart share a slot, a bucket or a packed key."""
    whole = [number for number in clues.numbers if type(number) is int and number >= _SHORTEST_DISTANCE]
    return [partial(_apart, distance) for distance in (*whole, *(mask + 1 for mask in whole if not mask & mask + 1))]


def lossy(file: TextFile) -> list[Pool]:
    """Returns pools for the ways in which this source may lose the difference between two pairs of integers."""
    uses_floats = file.runs_as_javascript or _USES_FLOATS.search(file.text)
    return [
        *([_large_neighbours] if uses_floats else []),
        *([_repeated_digits] if _MAKES_TEXT.search(file.text) else []),
    ]


def _apart(distance: int, domain: Integers, rng: Random) -> list[int]:
    first = scalars.clamp(rng.choice((0, 0, 1, rng.randrange(distance))), domain)
    offsets = 0, distance, *rng.sample((1, 1, 2 * distance, distance + 1, -distance), rng.randint(0, 2))
    return [first + offset for offset in offsets]


def _large_neighbours(domain: Integers, rng: Random) -> list[int]:
    """As ratios, n / (n - 1) and (n - 1) / (n - 2) are the closest there are. Their cross products differ by 1."""
    top = (domain.high or 0) - rng.choice((0, 0, rng.randrange(_EXACT)))
    return [top, top - 1, top - 2, *[0] * rng.randint(0, 2)] if top > _EXACT else []


def _repeated_digits(domain: Integers, rng: Random) -> list[int]:
    """Written side by side, 1 and 11 read as 11 and 1 do."""
    digit, shortest = str(rng.randint(1, 9)), len(str(max(1, domain.low or 0))[:20])
    return [int(digit * (shortest + more)) for more in range(rng.randint(2, 3))]


class _Related(randomized.Style):
    def __init__(self, scale: randomized.Scale, vocabulary: Vocabulary, rng: Random, pool: Pool) -> None:
        super().__init__(scale, vocabulary, rng)
        self._pool = pool
        # Every parameter gets the same choices, so that a key turns up in two of them.
        self._seed = rng.random()

    def _many(self, domain: Domain, room: int) -> DrawMany:
        pool = self._pool(domain, Random(self._seed)) if isinstance(domain, Integers) else ()
        allowed = list(filter(domains.checker(domain), pool))
        if allowed and allowed[:2] == pool[:2]:
            return lambda count: self._rng.choices(allowed, k=count)
        return super()._many(domain, room)
