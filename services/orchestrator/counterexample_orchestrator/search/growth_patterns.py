"""A shape is one kind of input at every size: all equal, sorted, periodic with a flaw at the end, a chain, a star.

A size counts the members of the largest argument, or is the number itself where there are only numbers.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import cycle, islice, pairwise, permutations
from random import Random
from typing import Protocol, TypeVar, cast

from counterexample_orchestrator.search import hash_tables, pattern_values, patterns, random_graphs, sizes
from counterexample_orchestrator.search.mending.conform import simplest
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Domain, Fixed, Integers, OneOf, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value, build

_MOST_DRAWN = 2000
_LARGEST_KEY = 10**18
_SECOND_HALVES = ("",) * 6 + ("equal", "rising", "falling", "shuffled")
_Gene = TypeVar("_Gene")


class GrowthPattern(Protocol):
    def at(self, size: int) -> Args | None:
        """None where the space allows no such input."""


class Patterned:
    """Each choice, such as a list's pattern or a number's level, is a gene: as given, or else by the seed."""

    def __init__(
        self, space: Space, seed: str, genes: Mapping[str, object] = {}, numbers: Sequence[Value] = ()
    ) -> None:
        """A gene's name holds for every argument, and its name with `2` for all containers but the first."""
        self._space = space
        self._seed = seed
        self._given = genes
        self._numbers = [number for number in numbers if type(number) is int] or [1]
        self._genes: dict[tuple[str, str], Value] = {}
        self._chooser = Random(seed)
        self._rng = self._chooser
        self._is_first = True
        self._lacks_keys = False
        self._nodes = 0
        self._haystack: Value = None

    def at(self, size: int) -> Args | None:
        space, made = self._space, dict[str, Value]()
        self._rng, self._is_first, self._nodes = Random(self._seed), True, 0
        self._lacks_keys = "table" in self._given
        with suppress(TypeError):  # members that cannot be in a set
            for name, domain in zip(space.names, space.domains, strict=True):
                if sizes.capacity(domain):
                    share = 1 if self._is_first else self._gene(name, "share", (1, 1, 1, 0.5, 0.5, 0.01))
                    value = self._value(domain, name, math.ceil(size * share))
                    made[name] = self._needle(value, self._haystack, name) if made else value
                    self._haystack, self._is_first = next(iter(made.values())), False
            if self._lacks_keys:
                return None
            counts, made = sizes.node_counts(space), made | sizes.lengths_named(space, made)
            for name, domain in zip(space.names, space.domains, strict=True):
                if name in counts - made.keys() and self._nodes and isinstance(domain, Integers):
                    made[name] = self._nodes
                elif name not in made:
                    made[name] = self._scalar(domain, name, size)
            return fit(tuple(made[name] for name in space.names), space, wrap="random" in self._genes.values())
        return None

    def _gene(self, place: str, name: str, options: Sequence[_Gene]) -> _Gene:
        if (place, name) not in self._genes:
            given = self._given.get(name if self._is_first else f"{name}2", self._given.get(name))
            self._genes[place, name] = self._chooser.choice(options) if given is None else given
        gene: _Gene = self._genes[place, name]
        return gene

    def _clue(self, place: str) -> int:
        return self._gene(place, "clue", self._numbers)

    def _ranks(self, place: str, length: int) -> list[int]:
        return patterns.RUNS[self._gene(place, "run", tuple(patterns.RUNS))](length, self._rng)

    def _value(self, domain: Domain, place: str, size: int) -> Value:
        match domain:
            case OneOf(options):
                return self._value(max(options, key=sizes.capacity), place, size)
            case Fixed(items):
                return domain.build([self._value(item, f"{place}.{at}", size) for at, item in enumerate(items)])
            case Sequences(element) if sizes.is_nested(domain):
                return build(domain.container, self._nested(domain, place, size))
            case Sequences(element):
                is_distinct = domain.distinct or domain.container in (set, dict)
                contents = self._run(element, place, sizes.clamp_length(size, domain), is_distinct)
                if domain.nodes == "tree":
                    growth = self._gene(place, "tree", ("right", "left", "zigzag", "full", "random"))
                    return random_graphs.binary_tree(contents, growth, self._rng)
                return build(domain.container, contents)
        return self._scalar(domain, place, size)

    def _needle(self, value: Value, haystack: Value, place: str) -> Value:
        """Now and then a piece of the first container, so that a search for it succeeds, and late."""
        where = self._gene(place, "piece", ("", "", "", "end", "end", "middle", "clue"))
        if not where or type(value) is not type(haystack) or type(value) not in (str, list):
            return value
        centres = {"end": len(haystack), "middle": len(haystack) // 2, "clue": self._clue(place)}
        start = max(0, min(centres[where] - len(value) // 2, len(haystack) - len(value)))
        return haystack[start : start + len(value)]

    def _scalar(self, domain: Domain, place: str, size: int) -> Value:
        if not isinstance(domain, Integers):
            return self._run(domain, place, 2)[self._gene(place, "end", (0, -1))]
        low, high = domains.limits(domain)
        top = max(1, sizes.largest_size(self._space.domains))
        growing = size if high == math.inf else int(high) * size // top
        levels = {"growing": growing, "half": min(size, growing) // 2, "size": size, "zero": 0, "one": 1, "two": 2}
        levels |= {"high": size if high == math.inf else int(high), "low": -size if low == -math.inf else int(low)}
        levels |= {"clue": self._clue(place)}
        last = [member for member in self._haystack[-2:] if type(member) is int] if type(self._haystack) is list else []
        level = self._gene(place, "number", ("growing", "growing", "half", "last", "last two", *levels))
        levels |= {"last": sum(last[-1:]), "last two": sum(last)}
        return int(max(low, min(high, levels[level])))

    def _run(self, element: Domain, place: str, length: int, is_distinct: bool = False) -> list[Value]:
        """That many members, none of which grows with the size."""
        if items := sizes.fields(element):
            return self._rows(element, items, place, length)
        if isinstance(element, OneOf):
            return self._phases(element.options, place, length)
        if isinstance(element, Sequences):  # a word, or a short list
            return self._words(element, place, length, sizes.clamp_length(sizes.UNSTATED_ROW, element))
        if "table" in self._given and (keys := self._keys(element, length, is_distinct)):
            self._lacks_keys = False
            return keys
        order = self._gene(place, "run", ("rising", "falling", "shuffled") if is_distinct else tuple(patterns.RUNS))
        order = "shuffled" if is_distinct and order not in ("rising", "falling") else order
        second = "" if is_distinct else self._gene(place, "then", _SECOND_HALVES)
        ranks = patterns.RUNS[order](length - length // 2 if second else length, self._rng)
        return self._spelled(ranks + patterns.RUNS[second](length // 2, self._rng) if second else ranks, element, place)

    def _keys(self, element: Domain, length: int, is_distinct: bool) -> list[int]:
        """Returns none where there is no room. With the gene `is_summed`, the keys are the running totals."""
        if not isinstance(element, Integers):
            return []
        low, high = (int(max(-_LARGEST_KEY, min(end, _LARGEST_KEY))) for end in domains.limits(element))
        attack = cast(hash_tables.Attack, self._given["table"])
        if self._given["is_summed"] and is_distinct:
            return []
        if self._given["is_summed"]:
            # Totals that only rise may go far past the members' own bound. An attack's repeats come in its second half.
            only_rise = "totals_only_rise" in self._given
            keys = attack(2 * length, 0, 2 * high * length) if only_rise else attack(length, max(low, 0), high)
            steps = [key - before for before, key in pairwise([0, *keys[:length]])]
            return steps if steps and low <= min(steps) and max(steps) <= high else []
        # An attack's repeats come after its first half.
        keys = attack(length << is_distinct, low, high)[:length]
        return keys if not is_distinct or domains.is_distinct(keys) else []

    def _spelled(self, ranks: list[int], element: Domain, place: str) -> list[Value]:
        flaw = self._gene(place, "flaw", ("", "", "", "end", "end", "low end", "start", "middle"))
        level = self._gene(place, "level", pattern_values.LEVELS)
        return pattern_values.spelled(pattern_values.flawed(ranks, flaw), element, level, self._clue(place))

    def _rows(self, row: Domain, items: Sequence[Domain], place: str, length: int) -> list[Value]:
        numbered = [at for at, item in enumerate(items) if isinstance(item, Integers)][:2]
        pattern = self._gene(place, "pairs", (*patterns.PAIRS, "", "", "")) if len(numbered) == 2 else ""
        is_keyed = isinstance(row, Fixed) and row.container is tuple and len(items) == 2
        columns: dict[int, Sequence[Value]] = {}
        if pattern and length:
            columns = dict(zip(numbered, self._ends(pattern, items[numbered[0]], place, length), strict=True))
        filled = [
            columns.get(at) or self._run(item, f"{place}.{at}", length, is_keyed and not at and not numbered[1:])
            for at, item in enumerate(items)
        ]
        assert isinstance(row, Fixed | Sequences)
        make = row.build if isinstance(row, Fixed) and row.names else row.container
        return list(map(make, zip(*filled, strict=False)))

    def _ends(self, pattern: str, label: Domain, place: str, length: int) -> tuple[list[int], list[int]]:
        """The two columns of a list of edges or intervals. What does not fit the labels is left out."""
        assert isinstance(label, Integers)
        first, room = simplest(label), domains.limits(label)[1] - simplest(label)
        pairs = [pair for pair in patterns.PAIRS[pattern](length, self._rng) if max(pair) <= room + 1] or [(0, 0)]
        pairs = pairs[::-1] if self._gene(place, "is_reversed", (False, False, True)) else pairs
        starts, ends = ([pair[side] + first for pair in pairs] for side in (0, 1))
        self._nodes = max(self._nodes, max(ends) + 1 - first, max(starts) + 1 - first)
        return (ends, starts) if self._gene(place, "is_turned", (False, False, True)) else (starts, ends)

    def _phases(self, options: Sequence[Domain], place: str, length: int) -> list[Value]:
        """As for a class's calls: many of one method and then many of another, or in turn."""
        chosen = [self._gene(f"{place}|{turn}", "option", range(len(options))) % len(options) for turn in range(3)]
        chosen[0] = self._gene(place, "opening", (chosen[0], 0))
        order = self._gene(place, "phases", ("halves", "halves", "alternating", "few", "equal"))
        turns = [chosen[rank % 3] for rank in pattern_values.flawed(patterns.RUNS[order](length, self._rng), "end")]
        supplies = {at: cycle(self._run(options[at], f"{place}|{at}", turns.count(at))) for at in dict.fromkeys(turns)}
        return [next(supplies[at]) for at in turns]

    def _nested(self, domain: Sequences, place: str, size: int) -> list[Value]:
        element = domain.element
        inner = max(1, sizes.capacity(element, sizes.UNSTATED_ROW if domain.max_length else 45))
        aspect = self._gene(place, "aspect", ("square", "square", "tall", "wide"))
        width = min(inner, {"square": math.isqrt(size), "tall": min(4, size), "wide": size}[aspect])
        height = max(1, sizes.clamp_length(min(sizes.MOST_ROWS, size // max(1, width)), domain))
        width = min(inner, max(1, size // height))
        if isinstance(element, Sequences) and not (sizes.is_nested(element) or element.nodes):
            is_grid = domain.rectangular or self._gene(place, "is_grid", (False, element.container is not str))
            width = sizes.clamp_length(width, element)
            return (self._grid if is_grid else self._words)(element, place, height, width)
        return [self._value(element, f"{place}[]", width)] * height

    def _grid(self, row: Sequences, place: str, height: int, width: int) -> list[Value]:
        picture = self._gene(place, "grid", (*patterns.GRIDS, "", "", "", ""))
        cell = row.element
        if picture and not sizes.fields(cell) and not isinstance(cell, OneOf):
            cells = self._spelled(patterns.GRIDS[picture](height, width), cell, place)
        else:
            cells = self._run(cell, place, height * width)
        return [build(row.container, cells[at * width : (at + 1) * width]) for at in range(height)]

    def _words(self, word: Sequences, place: str, count: int, length: int) -> list[Value]:
        if word.max_length == 1:
            return self._spelled(self._ranks(place, count), word, place)
        stem = self._run(word.element, f"{place}[]", length)
        kind = self._gene(place, "words", ("numbered", "numbered", "growing", "runs", "runs", "random", "anagrams"))
        if kind == "random":  # Among 100,000 of these, two are likely to share any hash of 32 bits.
            drawn = self._rng.choices(pattern_values.symbols(word.element), k=count * length)
            return [build(word.container, drawn[at * length : (at + 1) * length]) for at in range(count)]
        if kind == "anagrams":  # They share any hash that ignores order.
            orders = permutations(islice(cycle(pattern_values.symbols(word.element)), length))
            return [build(word.container, order) for order in islice(cycle(orders), count)]
        if kind == "runs":
            letters = pattern_values.symbols(word.element)[: self._gene(place, "letters", (2, 2, 3))]
            distinct = [
                pattern_values.of_runs(letters, length, word, self._rng) for _ in range(min(count, _MOST_DRAWN))
            ]
            return list(islice(cycle(distinct), count))
        if kind == "growing":
            lengths = islice(cycle(range(max(1, word.min_length), length + 1) or [length]), count)
            return [build(word.container, stem[:end]) for end in lengths]
        return pattern_values.numbered(self._ranks(place, count), stem, word)
