"""Turning a pattern's whole numbers into values of a domain."""

import math
from collections.abc import Sequence
from itertools import islice
from random import Random

from counterexample_orchestrator.search import scalars
from counterexample_orchestrator.search.enumeration import in_order
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Floats, Integers, Sequences
from counterexample_orchestrator.spec.values import Value, build

LEVELS = ("zero", "one", "one", "low", "high", "spread", "clue")

_MOST_SYMBOLS = 26
_UNSTATED_END = 1000


def flawed(ranks: list[int], flaw: str) -> list[int]:
    """With one member that is unlike the rest."""
    if len(ranks) < 2 or not flaw:
        return ranks
    if flaw == "low end":
        return [*(rank + 1 for rank in ranks[:-1]), 0]
    ranks[{"end": -1, "start": 0, "middle": len(ranks) // 2}[flaw]] = max(ranks) + 1
    return ranks


def spelled(ranks: list[int], element: Domain, level: str, clue: int) -> list[Value]:
    """Equal ranks give equal values, and where the domain has room, their order is kept."""
    if isinstance(element, Floats):
        ends = (None if end is None or abs(end) > 1e300 else int(end) for end in (element.low, element.high))
        return [scalars.clamp(float(member), element) for member in spelled(ranks, Integers(*ends), level, clue)]
    distinct = max(ranks, default=0) + 1
    if isinstance(element, Integers):
        values = _integers(distinct, element, level, clue)
    else:
        values = symbols(element)[:: -1 if level == "high" else 1]
        values = [*values[1:], values[0]] if level == "one" and len(values) == 2 else values
    if len(values) >= distinct:
        return list(map(values.__getitem__, ranks))
    if level == "spread":
        return [values[rank * len(values) // distinct] for rank in ranks]
    return [values[rank % len(values)] for rank in ranks]


def numbered(ranks: list[int], stem: list[Value], word: Sequences) -> list[Value]:
    """Words that differ only where they end, in a rank written with the element's symbols."""
    digits, words = symbols(word.element), {}
    for rank in dict.fromkeys(ranks):
        ending, rest = list[Value](), rank
        while rest and len(ending) < len(stem) and len(digits) > 1:
            rest, digit = divmod(rest, len(digits))
            ending.insert(0, digits[digit])
        words[rank] = build(word.container, [*stem[: len(stem) - len(ending)], *ending])
    return list(map(words.__getitem__, ranks))


def of_runs(letters: Sequence[Value], longest: int, word: Sequences, rng: Random) -> Value:
    """Each letter some number of times, as in "aaab". Among many such words, a careless key makes two alike."""
    contents = [letter for letter in letters for _ in range(rng.randint(0, max(1, longest // len(letters))))]
    return build(word.container, (contents + [letters[0]] * word.min_length)[: max(len(contents), word.min_length)])


def symbols(element: Domain) -> Sequence[Value]:
    """A few values, of which the first two are alike in kind: "ab", "01" or "()"."""
    if isinstance(element, Sequences) and element.container is str:
        return symbols(element.element)
    if isinstance(element, Characters):
        return sorted(element.alphabet or domains.PRINTABLE, key=domains.character_rank)[:_MOST_SYMBOLS]
    return list(islice(in_order(element), _MOST_SYMBOLS))


def _integers(count: int, domain: Integers, level: str, clue: int) -> Sequence[int]:
    low, high = domains.limits(domain)
    bottom = int(min(high - count, -_UNSTATED_END) if low == -math.inf else low)
    top = int(max(bottom + count, _UNSTATED_END) if high == math.inf else high)
    if top - bottom < count:
        return range(bottom, top + 1)
    if level == "spread" and count > 1:
        return range(bottom, top + 1, (top - bottom) // (count - 1))[:count]
    start = {"low": bottom, "high": top, "spread": top, "one": 1, "clue": clue}.get(level, 0)
    start = max(bottom, min(start, top - count + 1))
    return range(start, start + count)
