"""Texts that a regular expression matches, and most often by the parts that the other version's pattern lacks.

No pattern is ever run here, since one from a project could take any time to match.
"""

import re
import string
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import islice
from random import Random
from typing import Any, NamedTuple

_LONGEST_SAMPLE, _MOST_REPEATS = 300, 80
_CATEGORIES = {"DIGIT": "0123456789", "SPACE": " \t\n\r", "WORD": "abzAZ09_"}
_ORDINARY = string.ascii_lowercase[:6] + "A1.-/ "
# This is how often a choice falls on a part that has changed.
_STEERING = 0.75


class Choice(NamedTuple):
    options: Sequence["Part"]
    changed: Sequence["Part"] = ()


class Repeat(NamedTuple):
    part: "Part"
    counts: Sequence[int]


Part = str | Choice | Repeat | list["Part"]


def parse(source: str, rival: str = "") -> Part | None:
    """`rival` is the pattern that stands in its place in the other version."""
    with suppress(re.error, OverflowError, RecursionError), warnings.catch_warnings(action="ignore"):
        tree, other = _tree(source), ""
        with suppress(re.error):
            other = repr(_tree(rival))
        return _sequence(tree, other)
    return None


def sample(pattern: Part, rng: Random) -> str:
    """Returns a text that the pattern matches, but for its lookarounds and backreferences."""
    return "".join(islice(_pieces(pattern, rng), _LONGEST_SAMPLE))


def _tree(source: str) -> Any:
    """JavaScript's syntax is near enough to Python's, but for named groups and a few escapes."""
    source = re.sub(r"\(\?<(?=\w)", "(?P<", source)
    source = re.sub(r"\\u\{(\w{1,6})\}", lambda code: rf"\U{code[1]:0>8}", source)
    source = re.sub(r"\\[pP]\{[\w=]+\}", r"\\w", source).replace("[^]", r"[\s\S]")
    source = re.sub(r"\[(?:\\.|[^\]\\])*\]", lambda members: re.sub(r"(\\[dsw])-", r"\1\\-", members[0]), source)
    return import_module("re._parser").parse(source, re.VERBOSE * ("\n" in source))


def _sequence(tree: Any, rival: str) -> Part:
    return [_part(str(code), operand, rival) for code, operand in tree]


def _part(code: str, operand: Any, rival: str) -> Part:
    match code:
        case "LITERAL":
            return chr(operand)
        case "ANY" | "NOT_LITERAL":
            return Choice([character for character in _ORDINARY if ord(character) != operand])
        case "IN" if str(operand[0][0]) == "NEGATE":
            return Choice([character for character in _ORDINARY if not _is_among(character, operand)] or "~")
        case "IN":
            members = [(item, _member(str(item[0]), item[1])) for item in operand]
            return Choice([part for _, part in members], [part for item, part in members if repr(item) not in rival])
        case "BRANCH":
            ways = [(way, _sequence(way, rival)) for way in operand[1]]
            return Choice([part for _, part in ways], [part for way, part in ways if repr(way) not in rival])
        case "SUBPATTERN":
            return _sequence(operand[-1], rival)
        case "ATOMIC_GROUP":
            return _sequence(operand, rival)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, repeated = operand
            counts = [least, least + 1, least + 2, most if most < _MOST_REPEATS else least]
            counts += [max(least, 1)] * 2 * (repr(repeated) not in rival)
            return Repeat(_sequence(repeated, rival), [min(count, most, _MOST_REPEATS) for count in counts])
    return ""


def _member(code: str, operand: Any) -> Part:
    if code == "RANGE":
        first, last = operand
        return Choice([chr(first + (last - first) * step // 9) for step in range(10)])
    return chr(operand) if code == "LITERAL" else Choice(_CATEGORIES.get(str(operand)[9:], "a-."))


def _is_among(character: str, items: Any) -> bool:
    return any(
        operand[0] <= ord(character) <= operand[1] if str(code) == "RANGE" else operand == ord(character)
        for code, operand in items
    ) or any(character in _CATEGORIES.get(str(operand)[9:], "") for _, operand in items)


def _pieces(part: Part, rng: Random) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, Choice):
        yield from _pieces(rng.choice(part.changed if part.changed and rng.random() < _STEERING else part.options), rng)
    elif isinstance(part, Repeat):
        for _ in range(rng.choice(part.counts)):
            yield ""  # This counts towards the length, so that repeating nothing comes to an end too.
            yield from _pieces(part.part, rng)
    else:
        for inner in part:
            yield from _pieces(inner, rng)
