"""The order in which inputs are tried: the examples' shape before wider ones, and small before large.

Lanes take turns in cycles. Each batch has a seed of its own, and shares are worked out from counts, so the clock can
only cut the sequence short, rest a lane whose calls are too slow, or give a slow solution fewer small inputs.
"""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, count, pairwise
from random import Random

from counterexample.errors import InvalidInput
from counterexample_orchestrator.search import enumeration, sizes
from counterexample_orchestrator.search.families import boundaries, floats, mutants, packed, randomized, vocabulary
from counterexample_orchestrator.search.feedback import FeedbackLanes, Probes
from counterexample_orchestrator.search.lanes import Batch, Lane, Stream
from counterexample_orchestrator.search.stated_sizes import stated_sizes
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.constraints import Constraint
from counterexample_orchestrator.spec.domains import Domain, Fixed, Integers, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, layers
from counterexample_orchestrator.statement.stdin.formats import Format
from counterexample_orchestrator.statement.stdin.layout import Repeat

_SMALL_SCALES = 3
_FEW_LARGE_NUMBERS, _LARGE_NUMBER = randomized.Scale(6, 10**18), 10**6
_BATCH_BY_SCALE = (100, 150, 150, 100, 40, 10)
# Larger batches cost less for each input, but would make large inputs wait longer for their turn.
_MOST_GROWTH, _MOST_GROWTH_IF_ALL_SMALL = 4, 16
_LONGEST_REST = 256
# Among so few inputs the other families soon repeat themselves, and running them all is a proof.
_TINY_SPACE, _TURNS_IN_A_TINY_SPACE = 10_000, 12
_SMALL_INPUTS_FIRST, _MOST_EXTRA_ROUNDS = 105, 6
# A program's first cycle is thin, so while the run is young it gets more small inputs before the large ones.
_SMALL_INPUTS_IF_EARLY, _SPARE_BATCH, _MOST_SPARE_ROUNDS = 4000, 400, 12
_SPARE_FAMILIES = "mutants", "random", "constants", "hazards"
# A batch is cut to hold about this many parts, where the constraints force every input to be large.
_PARTS_PER_BATCH = 20_000
# Where each input takes a process, or as long as one, smaller batches still give every family its turn in time.
_THINNING_IF_SLOW = 8
# A quick form needs no thinning, unless it has to load classes for each input.
_THINNING_FOR_JAVA = 4


class Plan:
    def __init__(
        self,
        spec: Spec,
        examples: Sequence[Args],
        seed: int,
        designed: Sequence[Stream] = (),
        awaited: Iterable[tuple[Stream, Args]] = (),
        earlier: Sequence[Args] = (),
        generated: Iterator[Args | None] | None = None,
        probes: Probes = Probes(),  # noqa: B008
        skipped: Collection[str] = (),
    ) -> None:
        """`examples` are run as they are. All the spec's examples are learned from.

        `awaited` gives more designed families, each with a valid input. It is read once the small inputs have had
        their first turn, so the search need not wait for it, and the sequence does not depend on when it is ready.
        `earlier` go before all else, and `generated` is what a user's program makes. `skipped` names families.
        """
        self._awaited = awaited
        self._allowed = spec.allowed
        self.has_given_inputs = False
        self._batches = self._new_inputs = 0
        self._first_thinning = self._thinning = _THINNING_IF_SLOW if spec.calling.stdin else 1
        self._is_slow = self._is_early = False
        self._has_java = any(target and target.file.runs_on_the_jvm for target in (spec.solution, spec.reference))
        self._seed = seed
        self._examples = [example.args for example in spec.examples]
        self._vocabulary = vocabulary.gather(self._examples, spec.quoted)
        example_like = self._small_lanes(spec.example_like)
        if spec.statement.unread:  # The examples' near relatives are the likeliest to keep a promise that we cannot.
            example_like.sort(key=lambda lane: lane.family != "mutants")
        claimable, wide = (
            self._small_lanes(space) if space.constraints != narrower.constraints else []
            for narrower, space in pairwise((spec.example_like, spec.claimable, spec.allowed))
        )
        large = [*(self._large_lanes(spec.example_like) if claimable else []), *self._large_lanes(spec.claimable)]
        grown = [spec.claimable, spec.example_like] if claimable else [spec.claimable]
        for name, single in _single_cases(spec):
            if _may_be_large(single, name):
                large, grown = [*self._large_lanes(single), *large], [single, *grown]
            if name in _lists_of_cases(spec):
                cases = packed.inputs(spec.claimable, single, name, self._vocabulary, Random(seed))
                large.insert(0, Lane("packed", spec.claimable, 40, cases, grows=False))
        if spec.oracle_range:
            example_like = [*self._small_lanes(spec.oracle_range), *example_like]
            large, grown = [*self._large_lanes(spec.oracle_range), *large], [*grown, spec.oracle_range]
        self.feedback_lanes = feedback_lanes = FeedbackLanes(spec, grown, self._vocabulary, probes, seed)
        large = [*feedback_lanes.small_lanes(), *large, *feedback_lanes.middle_lanes(), *feedback_lanes.large_lanes()]
        if stated_sizes(spec) and _has_large_integers(spec.claimable.domains):
            # An overflow or a missing modulus needs only a few large numbers, so those come before any long input.
            source = partial(randomized.inputs, spec.claimable.domains, _FEW_LARGE_NUMBERS, self._vocabulary)
            example_like.append(Lane("random", spec.claimable, 100, source))
        if spec.calling.is_opaque:
            example_like, claimable, large, wide = [], [], [], []
        if generated:
            users = Lane("generator", spec.allowed, 400, generated, grows=False, is_designed=True, is_the_users=True)
            example_like.insert(0, users)
        example_like, claimable, large, wide = (
            [lane for lane in lanes if lane.family not in skipped] for lanes in (example_like, claimable, large, wide)
        )
        from_the_spec = [self._designed_lane(source, is_the_users=True) for source in designed]
        self._lanes = [*example_like, *claimable, *from_the_spec, *large, *wide]
        self._most_growth = _MOST_GROWTH if any(lane.is_large for lane in large) else _MOST_GROWTH_IF_ALL_SMALL
        self._later_lanes = len(large) + len(wide)
        # A bug within the examples' shape makes the better counterexample, so that shape gets two turns first.
        self._opening = [Lane("examples", spec.allowed, len(examples) + 1, iter(examples)), *example_like, *self._lanes]
        self._top_lane = None if spec.calling.is_opaque or "growth" in skipped else feedback_lanes.top_lane()
        self._top_turn = len(example_like)
        # These are copies, so that what they yield changes no lane's share.
        self._spare_lanes = [
            replace(lane, batch_size=_SPARE_BATCH)
            for lane in (*example_like, *claimable, *large)
            if spec.calling.stdin and lane.family in _SPARE_FAMILIES and lane.grows
        ]
        self._earlier = Lane("earlier", spec.allowed, 0, iter(()), made=earlier)
        self._complete = next(
            (lane for lane in reversed(wide or claimable or example_like) if lane.family == "exhaustive"), None
        )

    def __iter__(self) -> Iterator[Batch]:
        if self._earlier.made:
            self.has_given_inputs = True
            yield Batch(self._earlier, 0, list(self._earlier.made))
        for cycle in count():
            if cycle and (self.is_exhausted or not any(lane.is_open and not lane.is_selective for lane in self._lanes)):
                return
            for turn, lane in enumerate(self._lanes if cycle else self._opening_lanes()):
                for again in range(lane.take_turns() if cycle or lane.is_large else 1):
                    # Tracing a slow function takes seconds, so that waits until the large inputs have had a turn.
                    is_put_off = lane.family == "guided" and self._is_slow and not cycle
                    if lane.is_open and lane.rests_until <= cycle and not is_put_off:
                        yield self._draw(lane, cycle, Random(f"{self._seed}/{cycle}/{turn}{'+' * again}"))
                if not cycle and turn == self._top_turn:
                    yield from self._more_small_batches()
                    yield from self.top_batches()

    def top_batches(self) -> Iterator[Batch]:
        """One input of the stated maximum size, if any. It comes once the small families have each had a turn."""
        if self._top_lane:
            yield self._draw(self._top_lane, 0, Random(self._seed))

    @property
    def is_young(self) -> bool:
        """Whether some family has yet to have its first turn."""
        return self._batches < len(self._lanes)

    def speed_up(self) -> None:
        """The programs now run in their quick forms. The first cycle stays thin, to reach every family soon."""
        self._thinning = _THINNING_FOR_JAVA if self._has_java else 1

    def pace(self, *, is_slow: bool, is_early: bool = False) -> None:
        """`is_early` says that little of the run's time has gone."""
        self._is_slow, self._is_early = is_slow, is_early

    def credit(self, batch: Batch, new_inputs: int) -> None:
        self._new_inputs -= len(batch.inputs) - new_inputs
        batch.lane.dry_draws = 0 if new_inputs or batch.lane.is_selective else batch.lane.dry_draws + 1
        if not new_inputs:
            self.reward(batch, 0, ())

    def reward(self, batch: Batch, useful: int, sample: Sequence[Args]) -> None:
        """`useful` of its inputs were new, and answered by the oracle if there is one. `sample` is some of those."""
        if batch.lane.family != "guided":  # only what it discovers is worth its cost
            batch.lane.earn(useful / max(1, batch.drawn))
        self.feedback_lanes.learn_from(batch.lane, sample)

    @property
    def is_exhausted(self) -> bool:
        """Whether every input that the constraints allow has been handed out."""
        lane = self._complete
        return lane is not None and lane.ended and all(map(enumeration.is_complete, lane.space.domains))

    def rest(self, batch: Batch) -> None:
        """The batch's calls were too slow to finish: its lane sits out, for longer each time."""
        batch.lane.setbacks += 1
        batch.lane.rests_until = batch.cycle + min(4**batch.lane.setbacks, _LONGEST_REST)

    def _more_small_batches(self) -> Iterator[Batch]:
        """One large input may take seconds, so the small ones that a pass needs come before any."""
        for turn, lane in enumerate(_MOST_EXTRA_ROUNDS * self._opening[1 : self._top_turn + 1]):
            if self._new_inputs < _SMALL_INPUTS_FIRST and lane.is_open and not lane.rests_until:
                yield self._draw(lane, 0, Random(f"{self._seed}/small/{turn}"))
        for turn, lane in enumerate(_MOST_SPARE_ROUNDS * self._spare_lanes):
            if self._is_early and self._new_inputs < _SMALL_INPUTS_IF_EARLY and lane.is_open and not lane.rests_until:
                yield self._draw(lane, 0, Random(f"{self._seed}/spare/{turn}"))

    def _opening_lanes(self) -> Iterator[Lane]:
        later = len(self._opening) - self._later_lanes
        yield from self._opening[:later]
        for source, sample in self._awaited:
            lane = self._designed_lane(source)
            lane.made = [sample]
            self._lanes.insert(len(self._lanes) - self._later_lanes, lane)
            yield lane
        yield from self._opening[later:]

    def _designed_lane(self, source: Stream, *, is_the_users: bool = False) -> Lane:
        return Lane("designed", self._allowed, 50, source, is_designed=True, is_the_users=is_the_users)

    def _draw(self, lane: Lane, cycle: int, rng: Random) -> Batch:
        made, lane.made = lane.made, ()
        self._batches += 1
        if made and _is_large(made):
            self.has_given_inputs = True
            return Batch(lane, cycle, list(made), len(made))
        growth = min(max(cycle + 1, 3 * cycle - 3), self._most_growth)
        wanted = lane.batch_size * (growth if lane.grows and not lane.setbacks else 1)
        if is_rationed := lane.family not in ("examples", "guided"):
            most = _PARTS_PER_BATCH // (1 + sum(map(sizes.fewest_parts, lane.space.domains)))
            thinning = _THINNING_IF_SLOW if self._is_slow else self._thinning if cycle else self._first_thinning
            wanted = max(1, min(wanted // thinning, most))
        batch = lane.draw(wanted, cycle, rng, made, is_rationed=is_rationed)
        if batch.was_cut_short and not batch.inputs:
            self.rest(batch)
        self.has_given_inputs |= bool(batch.inputs)
        self._new_inputs += len(batch.inputs)
        return batch

    def _small_lanes(self, space: Space) -> list[Lane]:
        lanes = [Lane("boundaries", space, 200, boundaries.near(space.domains))]
        if sizes.is_enumerable(space.domains):
            is_tiny = math.prod(min(domains.count(domain), _TINY_SPACE) for domain in space.domains) < _TINY_SPACE
            turns = _TURNS_IN_A_TINY_SPACE if is_tiny else 1
            lanes.append(Lane("exhaustive", space, 100, enumeration.in_order(Fixed(space.domains)), share=turns))
        lanes.append(Lane("mutants", space, 200, partial(mutants.inputs, self._examples, self._vocabulary)))
        return [*lanes, *(self._random_lane(space, scale) for scale in range(_SMALL_SCALES))]

    def _large_lanes(self, space: Space) -> list[Lane]:
        random = [self._random_lane(space, scale) for scale in range(_SMALL_SCALES, len(randomized.SCALES))]
        delicate = Lane("floats", space, 100, partial(floats.inputs, space.domains))
        return [
            *([delicate] if any(map(domains.has_floats, space.domains)) else []),
            random[0],
            Lane("boundaries", space, 100, boundaries.far(space.domains)),
            *random[1:],
        ]

    def _random_lane(self, space: Space, scale: int) -> Lane:
        source = partial(randomized.inputs, space.domains, randomized.SCALES[scale], self._vocabulary)
        return Lane("random", space, _BATCH_BY_SCALE[scale], source, grows=scale <= _SMALL_SCALES)


def _single_cases(spec: Spec) -> Iterator[tuple[str, Space]]:
    """Yields a program's list of test cases, and the space in which it has one member."""
    types, cases = {parameter.name: parameter.domain for parameter in spec.parameters}, _lists_of_cases(spec)
    for name in types if spec.calling.stdin else ():
        if name in cases or _may_be_large(spec.claimable, name):
            with suppress(InvalidInput):
                yield name, Space(types, [*spec.claimable.constraints, Constraint(f"len({name}) == 1", "guess")])
                return


def _has_large_integers(parts: Sequence[Domain]) -> bool:
    return any(
        (part.high or 0) >= _LARGE_NUMBER if isinstance(part, Integers) else _has_large_integers(domains.children(part))
        for part in parts
    )


def _lists_of_cases(spec: Spec) -> list[str]:
    block = spec.calling.stdin.block if isinstance(spec.calling.stdin, Format) else ()
    return [part.name for part in block if isinstance(part, Repeat) and part.is_cases]


def _may_be_large(space: Space, name: str) -> bool:
    """Among many such rows, none can be large."""
    domain = space.domains[space.names.index(name)]
    row = domain.element if isinstance(domain, Sequences) else None
    return isinstance(row, Fixed) and any(isinstance(item, Sequences) for item in row.items)


def _is_large(inputs: Sequence[Args]) -> bool:
    parts = (len(layer) + sum(len(part) for part in layer if type(part) is str) for layer in layers(inputs))
    return any(total > _PARTS_PER_BATCH // 4 for total in accumulate(parts))
