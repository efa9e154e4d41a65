"""Long sequences of calls that keep a class's preconditions, which are learnt from the calls that the oracle accepts.

One call in ten that is made too soon spoils nearly every long random sequence, and a statement seldom lists the rules.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.search import sizes
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Choices, Fixed, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.structures.calls import Calls, never_underflows
from counterexample_orchestrator.spec.values import Args, Value, is_number

_MOST_ACCEPTED, _MOST_GUESSES = 300, 200
_LENGTHS = (12, 25, 60, 60, 150)
# A constant in this range may be the count at which the object grows or compacts. Filling it and draining it past that
# count, with looks in between, takes several times as many calls.
_THRESHOLDS, _MOST_THRESHOLDS, _CALLS_PER_ITEM = range(20, 513), 2, 6

# Which item a call names: any, the oldest, the newest, or the one whose last argument is least or greatest.
_Pick = Callable[[list[Value], Random], Value]
_PICKS: tuple[_Pick, ...] = (
    *[lambda held, rng: rng.choice(held)] * 3,
    lambda held, _: held[0],
    lambda held, _: held[-1],
    lambda held, _: min(held, key=_rank),
    lambda held, _: max(held, key=_rank),
)


class Preconditions(NamedTuple):
    """The object holds items. Some methods add one, and some need one, which they may remove."""

    adding: Sequence[str] = ()
    needing: Sequence[str] = ()
    removing: Sequence[str] = ()
    # A call that needs an item names it by its first argument, as the call that added it did.
    is_keyed: bool = False
    # No key is added while it is held.
    is_unique: bool = False

    def allows(self, calls: Calls) -> bool:
        if not never_underflows(calls, self.adding, self.removing, self.needing):
            return False
        held: list[Value] = []
        for method, *key in (call[:2] for call in calls if self.is_keyed or self.is_unique):
            is_absent = self.is_keyed and method in self.needing and key and key not in held
            if is_absent or (self.is_unique and method in self.adding and key in held):
                return False
            if method in self.adding:
                held.append(key)
            elif method in self.removing and held:
                held.remove(key if key in held else held[-1])
        return True


def learn(methods: Sequence[str], accepted: Sequence[Calls]) -> Preconditions:
    """Returns the strictest preconditions that every accepted sequence keeps."""
    first = {calls[0][0] for calls in accepted if calls}
    needing = [method for method in methods if method not in first]
    guesses = (
        Preconditions(adding, needing, removing)
        for adding in _subsets([method for method in methods if method in first])
        for removing in reversed(list(_subsets(needing)))
    )
    kept = (guess for guess in islice(guesses, _MOST_GUESSES) if all(map(guess.allows, accepted)))
    best = next(kept, Preconditions())
    for stricter in ({"is_keyed": True}, {"is_unique": True}):
        if all(map((guess := best._replace(**stricter)).allows, accepted)):  # type: ignore[arg-type]
            best = guess
    return best


def _subsets(methods: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return (subset for size in range(len(methods) + 1) for subset in combinations(methods[:8], size))


class CallSequences:
    def __init__(self, space: Space, vocabulary: Vocabulary, examples: Sequence[Args]) -> None:
        calls = space.domains[-1]
        assert isinstance(calls, Sequences)
        rows = (row for row in domains.alternatives(calls.element) if isinstance(row, Fixed))
        self._rows = {row.items[0].values[0]: row for row in rows if isinstance(row.items[0], Choices)}
        self._longest = calls.max_length or sizes.UNSTATED_LENGTH
        self._space = space
        self._vocabulary = vocabulary
        self._accepted = [args[-1] for args in examples]
        self._learnt: Preconditions | None = None

    def note_accepted(self, inputs: Sequence[Args]) -> None:
        if added := [args[-1] for args in inputs[: _MOST_ACCEPTED - len(self._accepted)]]:
            self._accepted, self._learnt = self._accepted + added, None

    def inputs(self, constants: Sequence[int], rng: Random) -> Iterator[Args]:
        thresholds = [constant for constant in constants if constant in _THRESHOLDS][:_MOST_THRESHOLDS]
        lengths = [*_LENGTHS, *(_CALLS_PER_ITEM * threshold for threshold in thresholds)]
        rules = self._learnt = self._learnt or learn(list(self._rows), self._accepted)
        while self._rows:
            style = randomized.Style(rng.choice(randomized.SCALES[1:4]), self._vocabulary, rng)
            [first] = style.inputs(self._space.domains[:-1], 1)
            yield (*first, self._sequence(rules, style, rng.choice(lengths), rng))

    def _sequence(self, rules: Preconditions, style: randomized.Style, length: int, rng: Random) -> list[Value]:
        """Each phase favours some methods, so that the object fills up, changes and drains."""
        draws = {method: style.column(row, 4) for method, row in self._rows.items()}
        length, phases = min(self._longest, length), rng.randint(1, 4)
        # Damage shows only if something looks, so one method may be called after every other.
        readers = [method for method in draws if method not in (*rules.adding, *rules.removing)]
        watcher = rng.choices(readers, k=rng.randint(0, 1)) if readers else []
        sequence = _Sequence(rules, rng)
        for phase in range(phases):
            favoured = rules.adding if not phase else rules.removing if phase == phases - 1 else ()
            weights = [rng.choice((0.3, 1, 3)) * (10 if method in favoured else 1) for method in draws]
            pick = rng.choice(_PICKS)
            for method in rng.choices(list(draws), weights, k=max(1, length // phases)):
                for called in (method, *watcher):
                    sequence.add(draws[called](1)[0], pick)
        return sequence.calls[: self._longest]


class _Sequence:
    def __init__(self, rules: Preconditions, rng: Random) -> None:
        self.calls: list[Value] = []
        self._rules = rules
        self._rng = rng
        self._reuse = rng.choice((0, 0.5, 0.9))
        # These calls added the items that are held.
        self._held: list[Value] = []

    def add(self, call: list[Value], pick: _Pick) -> None:
        """Adds the call if the preconditions allow it, with its first argument changed to suit them."""
        rules, held, method = self._rules, self._held, call[0]
        if method in rules.adding:
            if rules.is_unique and any(call[1:2] == other[1:2] for other in held):
                return
            held.append(call)
        elif method in rules.needing:
            if not held:
                return
            item = pick(held, self._rng)
            call[1:2] = item[1:2] if rules.is_keyed and call[1:] and item[1:] else call[1:2]
            if method in rules.removing:
                held.remove(item)
        elif call[1:] and self.calls and self._rng.random() < self._reuse:
            call[1:2] = self._rng.choice(self.calls)[1:2] or call[1:2]
        self.calls.append(call)


def _rank(call: Value) -> Value:
    return call[-1] if is_number(call[-1]) else 0
