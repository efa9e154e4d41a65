"""Shapes at growing sizes, up to the largest that the constraints allow."""

import ast
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.search import sizes
from counterexample_orchestrator.search.growth_patterns import GrowthPattern, Patterned
from counterexample_orchestrator.search.stretching import WAYS, Stretched
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value

# The CPU time of one call, or None if it ran past that many seconds.
Stopwatch = Callable[[Args, float], float | None]

# Inputs up to this size are cheap enough to go in batches.
LARGEST_IN_A_BATCH = 400

_USUAL = {
    "flaw": "",
    "then": "",
    "piece": "",
    "share": 1,
    "is_reversed": False,
    "is_turned": False,
    "aspect": "square",
    "words": "numbered",
}
# The usual suspects, which go to the largest size however they fare at smaller ones.
_CLASSICS = [
    _USUAL | genes
    for genes in (
        {"run": "rising", "level": "one", "pairs": "chain", "tree": "right", "number": "growing", "grid": "winding"},
        {"run": "equal", "level": "high", "pairs": "star", "tree": "left", "number": "half", "grid": ""},
        {"run": "equal", "level": "zero", "pairs": "chain", "is_turned": True, "number": "one", "grid": ""}
        | {"share2": 0.5, "flaw2": "end"},
        {"run": "falling", "level": "one", "pairs": "star", "is_turned": True, "number": "half", "grid": "snake"},
        {"run": "shuffled", "level": "spread", "pairs": "layers", "tree": "random", "number": "growing", "grid": ""}
        | {"words": "random"},
        {"run": "equal", "level": "high", "pairs": "widest", "number": "high", "grid": ""},
        {"run": "equal", "level": "one", "flaw": "end", "pairs": "widest", "number": "growing", "grid": ""},
        {"run": "halves", "level": "zero", "pairs": "chain", "is_reversed": True, "tree": "zigzag", "aspect": "tall"},
        {"run": "alternating", "level": "spread", "flaw": "end", "pairs": "nested", "tree": "full", "grid": "snake"},
        {"run": "equal", "level": "low", "pairs": "complete", "number": "low", "aspect": "wide", "grid": ""},
        {
            "run": "equal",
            "then": "rising",
            "level": "zero",
            "pairs": "caterpillar",
            "number": "last two",
            "piece": "end",
        },
        {"run": "random", "level": "high", "pairs": "tree", "number": "high", "grid": "chequered", "words": "random"},
    )
]
_PLAINEST_CLASSICS = 4, 0, 1
_SMALL_SIZE = 24
_REMEMBERED, _REMEMBERED_IF_LARGE = 30, 3
_MOST_FAILURES = 2
_LONGEST_TIMED = 0.3
_SHAPES_PER_CLIMB = 8


class _Made(NamedTuple):
    args: Args
    shape: GrowthPattern
    size: int


class Growth:
    def __init__(
        self,
        spaces: Sequence[Space],
        numbers: Callable[[], Sequence[Value]],
        models: Callable[[], Sequence[Args]],
        most: int,
    ) -> None:
        """`models` are small inputs that are worth scaling up, and `most` bounds the members of any input."""
        self._spaces = spaces
        self._numbers = numbers
        self._models = models
        self.counts_members = sizes.counts_members(spaces[0].domains)
        tops = (sizes.largest_size(space.domains) for space in spaces)
        self._tops = {
            space: min(top, most) if self.counts_members else top for space, top in zip(spaces, tops, strict=True)
        }
        self._failures = dict.fromkeys(spaces, 0.0)
        self._recent = deque[_Made](maxlen=_REMEMBERED)
        # A failure on the input that came out of turn waits while many others are made.
        self._out_of_turn: list[_Made] = []

    @property
    def top(self) -> int:
        return max(self._tops.values())

    def origin(self, args: Args) -> tuple[GrowthPattern, int] | None:
        """The shape and size of one of the last few large inputs."""
        known = (*self._recent, *self._out_of_turn)
        return next(((made.shape, made.size) for made in known if made.args is args), None)

    def is_at_the_top(self, args: Args) -> bool:
        return any(made.args is args and made.size >= min(self._tops.values()) for made in self._recent)

    def between(self, low: int, high: int, rng: Random) -> Iterator[Args | None]:
        while True:
            space, size = rng.choice(self._spaces), round(low * (high / low) ** rng.random())
            yield self._make(self._any_shape(space, rng), min(size, self._tops[space]))

    def near(self, lengths: Callable[[], Sequence[int]], low: int, high: int, rng: Random) -> Iterator[Args | None]:
        """At a length that a clue names, just past it, and at its multiples, where a block ends."""
        named = [length for length in lengths() if low <= length <= min(high, self.top)]
        while named:
            length, space = rng.choice(named), rng.choice(self._spaces)
            past = rng.choice((0, 1, 1, 1, 2, -1, length, length + 1, rng.randint(0, length)))
            yield self._make(self._any_shape(space, rng), min(length + past, self._tops[space]))

    def classics(self, size: int, seed: int) -> Iterator[Args | None]:
        """Then other shapes, without end."""
        for number in count():
            space, rng = self._spaces[number // len(_CLASSICS) % len(self._spaces)], Random(f"{seed}/{size}/{number}")
            genes = _CLASSICS[number] if number < len(_CLASSICS) else None
            shape = Patterned(space, f"{seed}/{number}", genes) if genes else self._any_shape(space, rng)
            yield self._largest(shape, space) if size >= self._tops[space] else self._make(shape, size)

    def aimed(self, genes: Iterable[Mapping[str, object]], seed: int) -> Iterator[Args]:
        """Each of these patterns at the largest size, where the space allows it."""
        space = self._spaces[0]
        shapes = (Patterned(space, f"{seed}/aimed", _CLASSICS[0] | dict(own)) for own in genes)
        yield from filter(None, (self._make(shape, self._tops[space]) for shape in shapes))

    def one_at_the_top(self, seed: int) -> Iterator[Args | None]:
        """Shuffled if it can be, since that is seldom a worst case, and so the call is likely to finish."""
        space = self._spaces[0]
        shapes = (Patterned(space, f"{seed}/top/{at}", _CLASSICS[at]) for at in _PLAINEST_CLASSICS)
        args = next(filter(None, (self._make(shape, self._tops[space]) for shape in shapes)), None)
        self._out_of_turn = [made for made in self._recent if made.args is args]
        yield args

    def climbing(self, stopwatch: Stopwatch, limit: float, rng: Random) -> Iterator[Args | None]:
        """Many shapes are timed at a fraction of the size. Only one that is heading past the limit is made in full."""
        for _ in range(_SHAPES_PER_CLIMB):
            space = rng.choice(self._spaces)
            shape = self._any_shape(space, rng)
            if _is_steep(shape, self._tops[space], stopwatch, limit):
                yield self._largest(shape, space)
                return

    def _any_shape(self, space: Space, rng: Random) -> GrowthPattern:
        if rng.random() < 0.2 and (models := self._models()):
            return Stretched(rng.choice(models), space, rng.choice(WAYS))
        return Patterned(space, str(rng.random()), numbers=self._numbers())

    def _make(self, shape: GrowthPattern, size: int) -> Args | None:
        args = shape.at(size)
        if args is not None and size >= min(LARGEST_IN_A_BATCH, *self._tops.values()):
            self._recent.append(_Made(args, shape, size))
            if size > LARGEST_IN_A_BATCH and len(self._recent) > _REMEMBERED_IF_LARGE:
                self._recent.popleft()
        return args

    def _largest(self, shape: GrowthPattern, space: Space) -> Args | None:
        """A condition such as `m * n <= 10**5` may allow less than the domains do. That is learnt by trying."""
        top = self._tops[space]
        if shape.at(min(top, _SMALL_SIZE)) is None:
            return None
        args = self._make(shape, top)
        self._failures[space] += 1 if args is None else -math.inf
        failures = self._failures[space]
        if failures >= _MOST_FAILURES or (failures > 0 and top // 20 <= _next_bound(space, top)):
            self._tops[space], self._failures[space] = max(_next_bound(space, top), top // 20, 1), 0
            return self._largest(shape, space) if top > _SMALL_SIZE else None
        return args


def _is_steep(shape: GrowthPattern, top: int, stopwatch: Stopwatch, limit: float) -> bool:
    # A bound in the thousands is meant for quadratic code, so there it is cubic code that must show.
    fraction, power, step = (32, 2, 4) if top >= 20_000 else (8, 3, 3)
    seconds = []
    for size in (top // fraction, top // fraction * step):
        if (args := shape.at(size)) is None:
            return False
        if (taken := stopwatch(args, min(limit, _LONGEST_TIMED))) is None:
            return True
        if taken < limit / fraction**power / 2:
            return False
        seconds.append(taken)
    exponent = math.log(seconds[1] / seconds[0], step)
    return bool(exponent > 1.4 and seconds[1] * (fraction / step) ** max(2, exponent) > limit)


def _next_bound(space: Space, top: int) -> int:
    """The largest number below `top` that a condition compares something with."""
    bounds = [0]
    for node in (part for condition in space.conditions for part in ast.walk(condition.tree)):
        for side in (node.left, *node.comparators) if isinstance(node, ast.Compare) else ():
            if not any(isinstance(part, ast.Name) for part in ast.walk(side)):
                with suppress(Undefined):
                    bounds.append(Expression(side, ()).evaluate({}))
    return max(bound for bound in bounds if type(bound) is int and bound < top)
