"""The table of stock phrases in phrases.toml."""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Any

_OPERAND = r"-? ?(?:[\w.]++(?:\([^()]*\)|\[[\w+-]+\])*+!?|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))"
_AMOUNT = rf"{_OPERAND}(?: ?(?:\*\*|[-+*/]) ?{_OPERAND})*"
_SLOTS = {
    **dict.fromkeys(("a", "b"), _AMOUNT),
    **dict.fromkeys(("x", "y", "chars", "values", "formula", "methods"), ".+?"),
    "value": r"""-?\d+|'[^']'|"[^"]"|[^\s'"]""",
}
_NOT_LITERAL = re.compile(r"\\.|\[(?:\\.|[^]\\])+\]|\$\{?\w+\}?")


class Phrase:
    def __init__(self, pattern: str, meaning: str = "", *more: str) -> None:
        self.meaning = meaning
        self.more = more
        self.looks_ahead = "$no_noun" in pattern or "(?=" in pattern
        self.keyword = _keyword(pattern)
        self._source = Template(pattern).safe_substitute(_words())

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        slots = {name: f"(?P<{name}>{form})" for name, form in _SLOTS.items()}
        return re.compile(Template(self._source).safe_substitute(slots), re.I)


@cache
def rows(table: str) -> list[Phrase]:
    return [Phrase(row) if isinstance(row, str) else Phrase(*row) for row in _tables()[table]]


def rows_for(table: str, text: str) -> list[Phrase]:
    """Returns the rows that may match the text. Compiling them all would take a tenth of a command's time."""
    lowered = text.casefold()
    return [phrase for phrase in rows(table) if phrase.keyword in lowered]


@cache
def word(name: str) -> re.Pattern[str]:
    return re.compile(_words()[name], re.I)


def _keyword(pattern: str) -> str:
    """Returns the longest run of letters that every match has, which may be empty."""
    bare, removed = _NOT_LITERAL.sub(" ", pattern), 1
    while removed:
        bare, removed = re.subn(r"\([^()]*\)", " ", bare)
    return "" if "|" in bare else max(re.findall(r"[a-z]+(?![?*{])", bare.lower()), key=len, default="")


@cache
def _words() -> dict[str, str]:
    words: dict[str, str] = {}
    for name, pattern in _tables()["words"].items():
        words[name] = f"(?:{Template(pattern.replace(chr(10), '')).safe_substitute(words)})"
    return words


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
