"""A lane is one family at one scale in one space. Its share of the turns follows from what it has yielded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args

Family = Literal[
    "earlier",
    "examples",
    "boundaries",
    "exhaustive",
    "mutants",
    "random",
    "floats",
    "constants",
    "hazards",
    "collisions",
    "grammar",
    "calls",
    "packed",
    "guided",
    "growth",
    "designed",
    "generator",
    "tests",
    "shrinking",
]
OPTIONAL_FAMILIES: tuple[Family, ...] = (
    *("boundaries", "exhaustive", "mutants", "random", "floats"),
    *("constants", "hazards", "collisions", "grammar", "calls", "packed", "guided", "growth"),
)
Stream = Callable[[Random], Iterator[Args]]
# Either a fresh stream for each batch, or one stream that is taken up where it was left.
Source = Callable[[Random], Iterator[Args | None]] | Iterator[Args | None]

_MOST_DRY_DRAWS = 10
_LEAST_SHARE, _MOST_SHARE = 1 / 8, 2
# A batch is cut to about this much checking, so that the budget is looked at several times a second.
_STEPS_PER_BATCH, _STEPS_PER_MENDED_PART = 100_000, 10
_STEPS_PER_DRAW = 500
_CHECKED_AT_ONCE = 32


@dataclass
class Lane:
    family: Family
    space: Space
    batch_size: int
    source: Source
    grows: bool = True
    # Its inputs are never mended, which would spoil their structure, and it cuts its own batches.
    is_designed: bool = False
    # Its inputs come from the user, and so are known to be legal.
    is_the_users: bool = False
    # Valid inputs that are already in hand. If they are large, they are its whole first batch.
    made: Sequence[Args] = ()
    ended: bool = False
    rests_until: int = 0
    setbacks: int = 0
    dry_draws: int = 0
    # Its source has validated each input, and gives None for one that it could not make.
    is_validated: bool = False
    # Its inputs go one at a time, and both programs are given longer for them.
    is_large: bool = False
    # It tries the stated maximum out of turn. What fails on it waits, since a small witness is the better one.
    is_early: bool = False
    # It looks at many inputs for each that it gives, so an empty batch is no sign that it has run dry.
    is_selective: bool = False
    # Turns in a cycle, and what is left over from the last.
    share: float = 1
    owed: float = 0.5

    @property
    def is_open(self) -> bool:
        # An enumeration may be passing through inputs that others have tried, on its way to its end.
        return not self.ended and self.dry_draws < _MOST_DRY_DRAWS * (10 if self.family == "exhaustive" else 1)

    def draw(self, wanted: int, cycle: int, rng: Random, made: Sequence[Args], *, is_rationed: bool) -> "Batch":
        """Returns the valid inputs among so many candidates. With `is_rationed`, much checking ends it sooner."""
        is_random, space = callable(self.source), self.space
        candidates = islice(self.source(rng) if callable(self.source) else self.source, wanted)
        at_once = 1 if space.conditions or self.is_validated or self.is_designed else _CHECKED_AT_ONCE
        inputs, drawn, last_step, is_spent = list(made), 0, space.steps_spent + _STEPS_PER_BATCH, False
        while not is_spent and (group := list(islice(candidates, at_once))):
            drawn += len(group)
            present = [candidate for candidate in group if candidate is not None]
            if self.is_validated or space.plainly_contains(present):
                inputs += present
            elif self.is_designed:
                inputs += filter(space.contains, present)
            else:
                for candidate in present:
                    args = fit(candidate, space, wrap=is_random)
                    inputs += [] if args is None else [args]
                    if args and args is not candidate:  # It may have grown, as when a number says how many edges.
                        last_step -= _STEPS_PER_MENDED_PART * sum(len(part) for part in args if type(part) is list)
            is_spent = is_rationed and space.steps_spent > last_step
        is_endless = self.is_designed or (self.is_validated and is_random)
        self.ended = drawn < wanted and not (is_spent or is_endless)
        work = _STEPS_PER_BATCH + space.steps_spent - last_step
        return Batch(self, cycle, inputs, max(drawn, work // _STEPS_PER_DRAW), is_spent)

    def take_turns(self) -> int:
        turns, self.owed = divmod(self.owed + self.share, 1)
        return int(turns)

    def earn(self, worth: float) -> None:
        """Its share moves halfway to `worth`, which is 1 for a batch of new inputs that the oracle answered."""
        if self.family not in ("exhaustive", "collisions") and not self.is_large:
            self.share = min(_MOST_SHARE, max(_LEAST_SHARE, (self.share + worth) / 2))


class Batch(NamedTuple):
    lane: Lane
    cycle: int
    inputs: list[Args]
    # The candidates that were drawn for it, valid or not; or more, if they took much mending.
    drawn: int = 0
    was_cut_short: bool = False
