"""The lanes that seek what chance does not bring: rare values, new branches, and worst cases."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.search import constants
from counterexample_orchestrator.search.constants import Clues
from counterexample_orchestrator.search.families import collisions, grammar, planted, related
from counterexample_orchestrator.search.families.calls import CallSequences
from counterexample_orchestrator.search.families.growth import LARGEST_IN_A_BATCH, Growth, Stopwatch
from counterexample_orchestrator.search.families.guided import Guide, Tracer
from counterexample_orchestrator.search.families.substitution import Substitutions
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.search.lanes import Family, Lane, Source
from counterexample_orchestrator.search.stated_sizes import stated_sizes
from counterexample_orchestrator.spec.domains import MAX_LENGTH
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

_CLUED: tuple[Family, ...] = ("constants", "hazards")
_QUICK_TO_COUNT = 5000
_SHORT = 8, 70
# Past Python's recursion limit, and still within reach of a quadratic brute force.
_MIDDLING = 1200
_HUGE = 250_000
_MOST_TO_LEARN = 800
_COSTLY_STEPS = 2000
_LONGEST_MODEL = 100


class Probes(NamedTuple):
    """What a back end can do for the search, beyond running inputs."""

    tracer: Tracer | None = None
    stopwatch: Stopwatch | None = None
    most_members: int = MAX_LENGTH


class FeedbackLanes:
    """Nothing is read or built before its lane's first turn, which most wrong solutions do not last until."""

    def __init__(self, spec: Spec, spaces: Sequence[Space], vocabulary: Vocabulary, probes: Probes, seed: int) -> None:
        """`spaces` are those to grow in."""
        self.growth = Growth(spaces, lambda: self._clues["constants"].numbers, self._models, probes.most_members)
        self._spec = spec
        self._space = spec.oracle_range or spec.claimable
        self._vocabulary = vocabulary
        self._probes = probes
        self._seed = seed
        examples = [example.args for example in spec.examples]
        self._texts = grammar.texts_of(examples)
        self._substitutions = Substitutions(examples)
        self._substituting = Lane("grammar", self._space, 100, self._substitutions.inputs)
        self._calls = CallSequences(self._space, vocabulary, examples) if spec.calling.is_class else None
        self._unlearnt: list[tuple[Lane, Args]] = []
        self._guided = Lane("guided", self._space, 1000, self._guide_turn, grows=False, is_validated=True)

    def top_lane(self) -> Lane | None:
        """For one input of the stated maximum size. Ordinary batches reach a small maximum by themselves."""
        if self.growth.top <= _SHORT[0] or not stated_sizes(self._spec):
            return None
        return replace(self._large("growth", lambda _: self.growth.one_at_the_top(self._seed), 1), is_early=True)

    def small_lanes(self) -> list[Lane]:
        lanes = [Lane(family, self._space, 150, partial(self._plant, family, _QUICK_TO_COUNT)) for family in _CLUED]
        if grammar.has_structure(self._texts):
            lanes.append(Lane("grammar", self._space, 200, self._well_formed))
        if self._substitutions.places:
            lanes.append(self._substituting)
        return [*lanes, Lane("calls", self._space, 60, self._call_sequences)] if self._calls else lanes

    def middle_lanes(self) -> list[Lane]:
        growth, space = self.growth, self._space
        lanes = [Lane(family, space, 100, partial(self._plant, family, math.inf)) for family in _CLUED]
        lanes.append(Lane("constants", space, 100, partial(self._related, "constants")))
        lanes.append(Lane("hazards", space, 100, partial(self._related, "hazards")))
        colliding = collisions.inputs(self._spec.solution, space, self._vocabulary, Random(self._seed))
        lanes.append(Lane("collisions", space, 200 if self._spec.calling.stdin else 72, colliding))
        if growth.counts_members and growth.top > _SHORT[0]:
            lanes.append(self._shaped("growth", 40, partial(growth.between, *_SHORT)))
            for family in _CLUED:
                near = partial(growth.near, partial(self._lengths, family))
                lanes.append(self._shaped(family, 20, partial(near, 0, LARGEST_IN_A_BATCH)))
        return [*lanes, self._guided] if self._probes.tracer else lanes

    def large_lanes(self) -> list[Lane]:
        growth, top = self.growth, self.growth.top
        if top <= LARGEST_IN_A_BATCH:
            return [self._shaped("growth", 10, growth.classics(top, self._seed))] if top > _SHORT[0] else []
        lanes = [self._large("growth", growth.classics(top, self._seed), 4 if top < _HUGE else 2)]
        if not growth.counts_members:
            return lanes
        lanes[:0] = [self._shaped("growth", 6, partial(growth.between, _SHORT[1], LARGEST_IN_A_BATCH))]
        if top > 2 * _MIDDLING:
            lanes.insert(1, self._large("growth", growth.classics(_MIDDLING, self._seed), 2))
        for family, turns in zip(_CLUED, (5, 1), strict=True):
            near = partial(growth.near, partial(self._lengths, family), LARGEST_IN_A_BATCH, top)
            lanes.insert(-1, self._large(family, near, turns))
        if top > 2 * _MIDDLING:
            aimed = growth.aimed(collisions.worst_cases(self._spec, top), self._seed)
            # A table of the solution's own is the likeliest place for it to be slow.
            turn = 0 if collisions.builds_a_table(self._spec.solution) else len(lanes)
            lanes.insert(turn, self._large("collisions", aimed, 3))
        if self._probes.stopwatch and top > _MIDDLING // 2:
            climbing = partial(growth.climbing, self._probes.stopwatch, self._spec.time_limit)
            lanes.append(replace(self._large("growth", climbing, 2), is_selective=True))
        return lanes

    def learn_from(self, lane: Lane, inputs: Sequence[Args]) -> None:
        """The oracle has answered these. They are traced at the guided lane's next turn."""
        if self._calls and not lane.is_large:
            self._calls.note_accepted(inputs)
        if lane is self._substituting:
            self._substitutions.note_accepted(inputs)
        if self._probes.tracer and lane is not self._guided and not lane.is_large:
            self._unlearnt += [(lane, args) for args in inputs[: _MOST_TO_LEARN - len(self._unlearnt)]]

    @property
    def discoveries(self) -> list[Args]:
        """The inputs that reached something new. Some may never have been run."""
        return [entry.args for entry in self._guide.corpus.entries] if self._probes.tracer else []

    @property
    def has_taken_every_branch(self) -> bool:
        """It is False where nothing is traced."""
        paths = [entry.trace.path for entry in self._guide.corpus.entries] if self._probes.tracer else []
        return bool(paths) and all(set(digits) != {"0"} for digits in zip(*paths, strict=True))

    @property
    def calls_are_costly(self) -> bool:
        entries = self._guide.corpus.entries if self._probes.tracer else []
        return sum(entry.trace.steps > _COSTLY_STEPS for entry in entries) > len(entries) / 2

    @cached_property
    def _clues(self) -> dict[Family, Clues]:
        return {"constants": constants.constants(self._spec), "hazards": constants.hazards(self._spec)}

    @cached_property
    def _guide(self) -> Guide:
        assert self._probes.tracer
        per_round = 16 if self._spec.calling.stdin else 64
        return Guide(self._space, self._vocabulary, self._clues["constants"], self._probes.tracer, per_round)

    def _lengths(self, family: Family) -> Sequence[int]:
        return self._clues[family].lengths

    def _models(self) -> list[Args]:
        corpus = self._guide.corpus if self._probes.tracer else None
        entries = [*corpus.heaviest * 3, *corpus.entries[-10:]] if corpus else []
        learnt = (entry.args for entry in entries if entry.size <= _LONGEST_MODEL)
        return [*(example.args for example in self._spec.examples[:5]), *learnt]

    def _plant(self, family: Family, most: float, rng: Random) -> Iterator[Args]:
        return planted.inputs(self._space.domains, self._clues[family], self._vocabulary, most, rng)

    def _related(self, family: Family, rng: Random) -> Iterator[Args]:
        pools = related.apart(self._clues[family]) if family == "constants" else related.lossy(self._spec.solution.file)
        return related.inputs(self._space.domains, pools, self._vocabulary, rng)

    def _call_sequences(self, rng: Random) -> Iterator[Args]:
        assert self._calls
        return self._calls.inputs(self._lengths("constants"), rng)

    def _well_formed(self, rng: Random) -> Iterator[Args]:
        return grammar.inputs(self._space, grammar.Grammar(self._texts), self._vocabulary, rng)

    def _guide_turn(self, rng: Random) -> Iterator[Args]:
        guide = self._guide
        unlearnt, self._unlearnt = [pair for pair in self._unlearnt if self._space.contains(pair[1])], []
        for (lane, _), is_new in zip(unlearnt, guide.catch_up([args for _, args in unlearnt]), strict=False):
            if is_new:
                lane.earn(3)
        known = guide.discoveries
        inputs = list(guide.inputs(rng))
        self._guided.earn(3 if guide.discoveries > known else 0.25)
        return iter(inputs)

    def _shaped(self, family: Family, batch_size: int, source: Source) -> Lane:
        return Lane(family, self._spec.claimable, batch_size, source, grows=False, is_validated=True)

    def _large(self, family: Family, source: Source, turns: int) -> Lane:
        return Lane(family, self._spec.claimable, 1, source, grows=False, is_validated=True, is_large=True, share=turns)
