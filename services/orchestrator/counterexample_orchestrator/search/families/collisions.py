"""Inputs built against the solution's own hash, its hash tables and its choice of pivot."""

import re
import string
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations, groupby, islice, product
from math import gcd
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.search import constants, hash_tables, sizes
from counterexample_orchestrator.search.families import randomized
from counterexample_orchestrator.search.families.randomized import DrawMany
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.search.hash_collisions import Hash, difference
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Integers, Sequences
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value, build

_MOST_HASHES, _MOST_KINDS = 16, 2
_INPUTS_PER_PAIR, _ROUNDS = 12, 8
_SMALLEST_MODULUS = 1000
# Code subtracts these from a character far more often than it multiplies by them.
_CHARACTER_CODES = (48, 64, 65, 96, 97)
_UNBOUNDED_INTEGERS = ("python", "ruby")
_WIDEST_SPREAD = 200
_MULTIPLIES_AND_ADDS = re.compile(r"^(?=.*(?:\*|<<))(?=.*[+^]).*[=%]", re.MULTILINE)
_PIVOTS = re.compile(r"pivot|partition|quick|qsort|select|\[[^\]\n]{0,40}(?:/ ?2|>> ?1)\)?\]", re.IGNORECASE)
_SWAPS = re.compile(r"swap|te?mp|\], ?\w+\[[^\]\n]{1,40}\]\]? ?=", re.IGNORECASE)
# A remainder or a mask gives an index: in place, through a variable, or from a function whose name says so.
_OWN_TABLE = re.compile(
    r"[%&][^\[\]\n;]{1,40}\]|\b(\w+) ?= ?[^;\n]{0,80}[%&](?s:.{0,400}?)\[\1\]|(?i:hash|bucket|slot)(?s:.{0,200}?)[%&]"
)
_OWN_SIZES, _MOST_OWN_SIZES = range(64, 1 << 25), 3
# Its multiples crowd any table whose size is a power of two.
_POWER_OF_TWO = 1 << 16
_TABLES = {
    "cpp": {"buckets": re.compile(r"unordered_(?:multi)?(?:map|set)")},
    "python": {
        "dict": re.compile(r"dict\b|Counter|= ?\{(?:[^{}\n]{0,99}:|\})"),
        "set": re.compile(r"set\(|\{[^{}:\n]{1,99} for "),
    },
}


def worst_cases(spec: Spec, length: int) -> list[dict[str, object]]:
    """Returns the genes of the patterns that are aimed at what the source uses, in a list of that length.

    Using the language's own table is a fault only where rivals choose the input, or the reference does without one.
    """
    file = spec.solution.file
    is_avoidable = not _tables(spec.reference.file) if spec.reference else bool(spec.calling.stdin)
    shared = _own_sizes(spec.reference, length) if spec.reference else []
    moduli = [size for size in _own_sizes(spec.solution, length) if size not in shared]
    attacks = [partial(hash_tables.against_modulus, modulus) for modulus in moduli]
    tables = [*attacks, *(hash_tables.ATTACKS[name] for name in _tables(file) if is_avoidable)]
    genes: list[dict[str, object]] = [
        {"table": table, "is_summed": is_summed, "pairs": ""} for is_summed in (False, True) for table in tables
    ]
    genes[len(tables) : len(tables)] = [
        {"table": attack, "is_summed": True, "totals_only_rise": True, "pairs": ""} for attack in attacks
    ]
    genes += [{"words": "anagrams"}] if moduli else []
    orders: Sequence[str] = ("middle last", "median last", "peak") if _SWAPS.search(file.text) else ("peak",)
    orders = orders if _PIVOTS.search(file.text) else ()
    return genes + [{"run": order, "level": "one", "number": "one"} for order in orders]


def builds_a_table(program: Target) -> bool:
    return bool(_OWN_TABLE.search(_short_lines(program.file)))


def _tables(file: TextFile) -> list[str]:
    return [name for name, sign in _TABLES.get(file.language, {}).items() if sign.search(file.text)]


def _own_sizes(program: Target, length: int) -> list[int]:
    """Guesses the size of a table that the program builds for itself. One that no constant gives follows the input."""
    if not builds_a_table(program):
        return []
    numbers = {number for number in constants.literals(program) if type(number) is int and number in _OWN_SIZES}
    stated = {number if number & number + 1 else number + 1 for number in numbers}
    return sorted(stated, reverse=True)[:_MOST_OWN_SIZES] or [_POWER_OF_TWO, length]


def _short_lines(file: TextFile) -> str:
    return "\n".join(line[:200] for line in file.text.splitlines())


def hashes(solution: Target) -> list[Hash]:
    """Guesses which constants are a base and a modulus, the likeliest first."""
    text = _short_lines(solution.file)
    if "hashCode" not in text and not _MULTIPLIES_AND_ADDS.search(text):
        return []
    numbers = [
        int(number)
        for number in dict.fromkeys(constants.literals(solution))
        if isinstance(number, int | float) and 2 <= number < 2**128 and number % 1 == 0
    ]
    moduli = [number for number in numbers if number > _SMALLEST_MODULUS and number % 10]
    moduli.sort(key=lambda number: (pow(2, number - 1, number) != 1, -number))  # primes first
    masks = [number + 1 for number in moduli if not number & number + 1]
    wrapping = [] if solution.file.language in _UNBOUNDED_INTEGERS else [2**64, 2**32]
    shifted = [31, 33] if re.search(r"hashCode|<< ?5\b", text) else []
    bases = [*shifted, *(number for number in numbers if number < 10**6 or number % 10)]
    bases.sort(key=lambda number: (number in moduli[:2], number in _CHARACTER_CODES, number % 2 == 0))
    singles = [Hash(base, modulus) for base in bases for modulus in (*moduli, *masks, *wrapping) if base < modulus]
    doubles = [
        Hash(first, one).beside(Hash(second, other))
        for one, other in combinations(moduli[:2], 2)
        if gcd(one, other) == 1
        for first, second in product(bases[:2], repeat=2)
    ]
    return [*singles[: _MOST_HASHES // 2], *doubles, *singles[_MOST_HASHES // 2 :]][:_MOST_HASHES]


class _Pair(NamedTuple):
    """Two values of `domain` that differ in this way have one hash."""

    domain: Sequences
    symbols: Sequence[Value]
    difference: list[int]
    is_mirrored: bool


def inputs(solution: Target, space: Space, vocabulary: Vocabulary, rng: Random) -> Iterator[Args | None]:
    """Each pair is worked out when its turn first comes. The stream ends, since more of the same would add nothing."""
    pairs = []
    for target in hashes(solution):
        for domain, is_mirrored in product(islice(_hashable(space.domains), _MOST_KINDS), (False, True)):
            symbols, longest = _symbols(domain.element), (domain.max_length or sizes.UNSTATED_LENGTH) >> is_mirrored
            if len(symbols) < 2 or longest < 2:
                continue
            if found := difference(target, len(symbols) - 1, longest, is_mirrored=is_mirrored):
                pairs.append(_Pair(domain, symbols, found, is_mirrored))
            # A pair that was not found counts as its inputs would, so that a batch ends in time.
            yield from _planted(pairs[-1], space, vocabulary, rng) if found else [None] * _INPUTS_PER_PAIR
    for pair in pairs * _ROUNDS:
        yield from _planted(pair, space, vocabulary, rng)


def _hashable(parameters: Sequence[Domain]) -> Iterator[Sequences]:
    """Strings, and then lists of integers."""
    found, layer = list[Sequences](), list(parameters)
    while layer:
        found += [domain for domain in layer if isinstance(domain, Sequences) and not sizes.fields(domain)]
        layer = [child for domain in layer for child in domains.children(domain)]
    for kind in (Characters, Integers):
        alike = [domain for domain in found if isinstance(domain.element, kind) and not domains.is_tree(domain)]
        yield from sorted(alike, key=lambda domain: domain.max_length or sizes.UNSTATED_LENGTH)[:1]


def _symbols(element: Domain) -> Sequence[Value]:
    """Returns values that follow each other, or else any two."""
    if isinstance(element, Integers):
        low, high = domains.limits(element)
        first = int(max(low, min(1, high - _WIDEST_SPREAD)))
        return range(first, int(min(high, first + _WIDEST_SPREAD)) + 1)
    assert isinstance(element, Characters)
    alphabet = sorted(element.alphabet or string.ascii_lowercase)
    runs = groupby(enumerate(alphabet), key=lambda numbered: ord(numbered[1]) - numbered[0])
    longest = max(([symbol for _, symbol in run] for _, run in runs), key=lambda run: (len(run), run))
    return longest if len(longest) > 1 else alphabet[:2]


def _planted(pair: _Pair, space: Space, vocabulary: Vocabulary, rng: Random) -> Iterator[Args]:
    for turn in range(_INPUTS_PER_PAIR):
        [args] = _Colliding(pair, turn, vocabulary, rng).inputs(space.domains, 1)
        yield sizes.with_named_lengths(args, space)


class _Colliding(randomized.Style):
    def __init__(self, pair: _Pair, turn: int, vocabulary: Vocabulary, rng: Random) -> None:
        """Successive turns go through every way of placing the pair."""
        super().__init__(randomized.SCALES[0], vocabulary, rng)
        self._pair = pair
        # Some hashes give the first member the highest power, and some the last.
        steps = pair.difference if pair.is_mirrored else pair.difference[:: (1, -1)[turn % 2]]
        floors = [rng.randrange(len(pair.symbols) - abs(step)) for step in steps]
        one, other = (
            [pair.symbols[floor + max(0, sign * step)] for floor, step in zip(floors, steps, strict=True)]
            for sign in (1, -1)
        )
        gap = rng.choices(pair.symbols, k=rng.randint(1, 2))
        if pair.is_mirrored:
            self._forms = [one + other[::-1], one + other[::-1], one + other[::-1] + gap]
        else:
            self._forms = ([one, other], [one, other, one + gap], [one + other, one + gap + other])[turn // 2 % 3]
        self._drawn = turn // 6

    def column(self, domain: Domain, room: int) -> DrawMany:
        pair, rng = self._pair, self._rng
        if isinstance(domain, Sequences) and type(domain.element) is type(pair.domain.element) and not domain.nodes:
            return lambda count: [build(domain.container, self._next_form()) for _ in range(count)]
        if isinstance(domain, Integers) and rng.random() < 0.7:  # It may be the length of a window.
            return lambda count: [len(pair.difference) << pair.is_mirrored] * count
        return super().column(domain, room)

    def _next_form(self) -> list[Value]:
        self._drawn += 1
        return self._forms[self._drawn % len(self._forms)]
