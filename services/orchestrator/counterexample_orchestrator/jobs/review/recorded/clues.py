"""What the text of a change suggests trying: its constants, what its patterns match, and the types it tests for."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import chain, takewhile
from typing import Any, NamedTuple, TypeVar

from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, words_in
from counterexample_orchestrator.spec.values import Value

T = TypeVar("T")

_STRING = re.compile(
    r"""(?<!\w)[rRbf]{0,2}('''[\s\S]*?'''|\"\"\"[\s\S]*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")"""
)
_TEMPLATE = re.compile(r"`([^`]{1,200})`")
_SCRIPT_PATTERN = re.compile(
    r"(?<![\w)\]/*<])/((?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/*\\\n[])(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n[])*)/[a-z]*"
)
_LIKE_A_PATTERN = re.compile(r"\\[dwsbS.]|\[.+\]|\(\?|\w\|\w|^\^.|.\$$")
_NUMBER = re.compile(r"(?<![\w.])(?:0[xX][0-9a-fA-F]{1,16}|\d[\d_]{0,20}(?:\.\d+)?(?:e-?\d{1,2})?)\b")
_KEY = re.compile(r"^\s*([A-Za-z_]\w*):\s", re.MULTILINE)
_OPTIONS = r"(?:[oO]pt(?:ion)?s?|[cC]onfig|settings|kwargs|kw)"
_OPTION = re.compile(rf"""{_OPTIONS}(?:\??\.(?:get\(|pop\()?|\[)['"]?(\w+)""")
_TAKEN_APART = re.compile(rf"\{{([^{{}}]{{1,600}})\}}\s*(?::\s*\w+\s*)?=\s*(?:[\w.]*{_OPTIONS}\b|\{{\}})")
_COMPARISON = re.compile(r"(?<!typeof )(?<![\w.])[\w.]*?(\w+) (?:[=!]==?|[<>]=?|(?:not )?in) (?=([(\[{].*?[)\]}]|\S+))")
_TESTS_A_TYPE = re.compile(
    r"\b(?:is|isinstance|type|except|isnan|isinf|isfinite|typeof|instanceof|isArray|isNaN|isFinite|hasOwnProperty)\b|[=!]="
)
_TESTED_MEMBER = re.compile(r"\btypeof [\w$]+\??\.([\w$]+) *[=!]=")
_CHARACTER_CODES = re.compile(r"\b(?:ord|charCodeAt|codePointAt)\(")
_COMMENT = re.compile(r"^\s*(?:#|//|/?\*).*$", re.MULTILINE)
_LIMITS, _MOST_LIMITS = range(5, 2900), 4
_MOST_CONSTANTS, _LONGEST_CONSTANT, _MOST_CODE, _LONGEST_LINE = 200, 30, 60_000, 2000


class Constants(NamedTuple):
    texts: list[str]
    numbers: list[int | float]
    patterns: list[patterns.Part]
    options: list[str]


class Clues(NamedTuple):
    # These are what one version has more often than the other; what stands on the changed lines, on the conditions
    # around them or in what they name; and what stands anywhere in the function or in what it uses.
    changed: Constants
    near: Constants
    far: Constants
    # The tests of a value's type hold each of these words more often in one version, as `None` where a test for it was
    # dropped. It maps to whether that is the old version, which then took such a value on purpose.
    tested_words: dict[str, bool]
    # These stand on the changed lines or their conditions; on the changed lines; and more often in one version.
    near_words: set[str]
    changed_line_words: set[str]
    changed_words: set[str]
    # A changed line tests the type of these members of an object.
    tested_members: list[str]
    # By the name of a variable or a field, these are the constants that the code compares it with.
    compared: dict[str, list[Value]]

    @property
    def limits(self) -> list[int]:
        """These numbers may bound a length, a count or a depth, the nearest first."""
        numbers = (*self.changed.numbers, *self.near.numbers, *self.far.numbers)
        return _first([number for number in numbers if type(number) is int and number in _LIMITS])[:_MOST_LIMITS]


def code_of(definitions: Iterable[Definition]) -> str:
    """A Python function's normalised code has no docstring. All else keeps its lines as they were written."""
    codes = (one.code if one.is_function and one.path.endswith(".py") else one.text for one in definitions)
    return "\n".join(dict.fromkeys(codes))[:_MOST_CODE]


def clues_in(old: str, new: str, used: str, named: Mapping[str, str] = {}) -> Clues:
    """`old` and `new` are the code that differs, and `used` is the code around it.

    `named` has the code of values and helpers, which counts as near if a changed line or its condition names them.
    """
    old, new, used = (_COMMENT.sub("", code) for code in (old, new, used))
    sides = [code.split("\n") for code in (old, new)]
    places = changed_lines(*sides)
    changed = "\n".join(lines[at] for lines, own in zip(sides, places, strict=True) for at in own)
    around = "\n".join(chain(*map(_leading_to, sides, places)))
    helpers = [_COMMENT.sub("", named[word]) for word in sorted(words_in(f"{changed} {around}") & named.keys())]
    whole, (before, after) = "\n".join((old, new, used)), map(_found_in, (old, new))
    old_tests, new_tests = (re.findall(r"\w+", " ".join(filter(_TESTS_A_TYPE.search, lines))) for lines in sides)
    return Clues(
        _differing(before, after),
        _constants(_found_in("\n".join((changed, around, *helpers)))),
        _constants(_found_in(whole)),
        {word: old_tests.count(word) > new_tests.count(word) for word in _unshared(old_tests, new_tests)},
        words_in(f"{changed} {around}"),
        words_in(changed),
        differing_words(old, new),
        _first(_TESTED_MEMBER.findall(changed)),
        _comparisons(whole),
    )


def differing_words(old: str, new: str) -> set[str]:
    return set(_unshared(*(re.findall(r"[A-Za-z_$][\w$]*", code) for code in (old, new))))


def changed_lines(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """Returns the places of the lines that differ, in each version."""
    matcher = SequenceMatcher(None, list(map(str.strip, old)), list(map(str.strip, new)))
    edits = [opcode[1:] for opcode in matcher.get_opcodes() if opcode[0] != "equal"]
    return [at for edit in edits for at in range(*edit[:2])], [at for edit in edits for at in range(*edit[2:])]


def _leading_to(lines: Sequence[str], places: Iterable[int]) -> Iterator[str]:
    """Yields the lines that enclose these, such as a condition or a table's key, but not the heading."""
    for place in places:
        depth = len(lines[place]) - len(lines[place].lstrip())
        for line in reversed(lines[1:place]):
            if line.strip() and (own := len(line) - len(line.lstrip())) < depth:
                depth = own
                yield line


class _Found(NamedTuple):
    texts: list[str]
    numbers: list[int | float]
    sources: list[str]
    options: list[str]


def _found_in(code: str) -> _Found:
    texts = [*filter(None, map(_value, (found[0] for found in _STRING.finditer(code))))]
    texts += [piece for template in _TEMPLATE.findall(code) for piece in re.split(r"\$\{.*?\}", template) if piece]
    sources = [*_SCRIPT_PATTERN.findall(code), *filter(_LIKE_A_PATTERN.search, texts)]
    numbers = [number for number in map(_value, _NUMBER.findall(code)) if number is not None]
    if _CHARACTER_CODES.search(code):
        texts += [chr(number) for number in numbers if type(number) is int and 8 < number < 0x110000]
    texts += [key for key in _KEY.findall(code) if key not in ("else", "try", "finally", "default")]
    taken = (name for names in _TAKEN_APART.findall(code) for name in re.findall(r"(?:^|,)\s*(\w+)", names))
    options = [*_OPTION.findall(code), *taken]
    return _Found([text for text in texts if len(text) <= _LONGEST_CONSTANT], numbers, sources, options)


def _constants(found: _Found, rivals: Sequence[str] = ()) -> Constants:
    parsed = (patterns.parse(source, _likest(source, rivals)) for source in _first(found.sources))
    return Constants(_first(found.texts), _first(found.numbers), list(filter(None, parsed)), _first(found.options))


def _first(listed: Sequence[T]) -> list[T]:
    return list(dict.fromkeys(listed))[:_MOST_CONSTANTS]


def _unshared(one: Sequence[Any], other: Sequence[Any]) -> list[Any]:
    return [*(Counter(one) - Counter(other)), *(Counter(other) - Counter(one))]


def _differing(old: _Found, new: _Found) -> Constants:
    found = _Found(*(_unshared(getattr(old, kind), getattr(new, kind)) for kind in _Found._fields))
    return _constants(found, found.sources[:_MOST_CONSTANTS])


def _likest(source: str, rivals: Sequence[str]) -> str:
    """Two versions of a pattern begin or end alike."""

    def likeness(rival: str) -> int:
        ends = (map(str.__eq__, source[::step], rival[::step]) for step in (1, -1))
        return sum(sum(takewhile(bool, end)) for end in ends)

    return max((rival for rival in rivals if rival != source), key=likeness, default="")


def _comparisons(code: str) -> dict[str, list[Value]]:
    compared: dict[str, list[Value]] = {}
    for line in (line for line in code.split("\n") if len(line) < _LONGEST_LINE):
        for name, other in _COMPARISON.findall(line):
            literals = [found[0] for found in _STRING.finditer(other)] or _NUMBER.findall(other)
            known = compared.setdefault(name, [])
            known += [value for value in map(_value, literals) if value is not None and value not in known]
    return compared


def _value(source: str) -> Any:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        value = ast.literal_eval(re.sub(r"^[rR]?[bf]", lambda prefix: prefix[0][:-1], source))
        return value if isinstance(value, str | int | float) else None
    return None
