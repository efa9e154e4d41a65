"""Values as statements write them, in Python, JavaScript, C++ or Java, and with a word processor's quotes."""

import codecs
import math
import re
from collections.abc import Callable
from typing import TypeVar

from counterexample_orchestrator.spec.values import Value, hashable

_Item = TypeVar("_Item")

_WORDS = {
    **{"true": True, "false": False, "none": None, "null": None, "undefined": None, "nullptr": None},
    **{"nan": math.nan, "inf": math.inf, "infinity": math.inf},
}
_NUMBER = re.compile(
    r"([-+−]?) ?(\d+(?:_\d+)*(\.\d+|\.(?=\s*[,\])]))?|\.\d+)([eE][-+]?\d+)?"
    r"((?:n|[uU]?(?:LL?|ll?)|[fFdD])\b|\s*(?:\*\*|\^)\s*(\d{1,3})\b)?"
)
_WORD = re.compile(r"(-?)(float\(['\"](-?)(inf|nan)['\"]\)|set\(\)|[A-Za-z_$][\w$]*)")
_STRING = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|“[^“”\n]*”|‘[^‘’\n]*’)""")
_ESCAPE = re.compile(r"""\\(?:[ntr0\\'"]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})""")
_SPACE = re.compile(r"(?:\s|(?<=\n)\.\.\.)*")
_KEYWORD = re.compile(r"([A-Za-z_]\w*)\s*=(?![=>])")
_TYPE_ARGUMENTS = r"(?:<[\w<>, :\[\]]{0,80}>)?"
_FACTORY = re.compile(
    rf"(Arrays?\.asList|(?:List|Set|Map|Optional)\.of|Optional\.ofNullable|(?:std::)?make_(?:pair|tuple)"
    rf"|new (?:Array|Linked)List|new Hash(?:Set|Map)){_TYPE_ARGUMENTS} ?\("
)
_TYPED_BRACES = re.compile(rf"(?:new \w+ ?(?:\[\] ?)+|(?:std::)?vector{_TYPE_ARGUMENTS} ?)(?=\{{)")
_EMPTY_OPTIONAL = re.compile(r"Optional\.empty(?:\(\))?|(?:std::)?nullopt\b")
_PRINTED_OPTIONAL = re.compile(r"Optional\[")
_MAX_DEPTH = 30


class NotALiteral(Exception):
    pass


class Reader:
    """Reads from `position` onwards, and leaves it just past what was read."""

    def __init__(
        self, text: str, position: int = 0, *, bare_words: bool = False, braces_are_lists: bool = False
    ) -> None:
        self.braces_are_lists = braces_are_lists
        self.text = text
        self.position = position
        self.saw_bigint = False
        self._bare_words = bare_words
        self._depth = 0

    def value(self) -> Value:
        self.match(_SPACE)
        if self.take("["):
            return self._until("]", self.value)
        if self.take("("):
            items = self._until(")", self.value)
            parenthesised = len(items) == 1 and not self.text[: self.position - 1].rstrip().endswith(",")
            return items[0] if parenthesised else tuple(items)
        if self.take("{"):
            return self._braces()
        if found := self.match(_STRING):
            return _ESCAPE.sub(lambda escape: codecs.decode(escape[0], "unicode_escape"), found[0][1:-1])
        if found := self.match(_NUMBER):
            return self._number(found)
        if found := self.match(_FACTORY):
            return _made_by(found[1], self._until(")", self.value))
        if self.match(_TYPED_BRACES):
            return self._array()
        if self.match(_EMPTY_OPTIONAL):
            return None
        if self.match(_PRINTED_OPTIONAL):
            # Java prints a string without its quotes.
            bare_words, self._bare_words = self._bare_words, True
            inside = self._until("]", self.value)
            self._bare_words = bare_words
            return _made_by("Optional", inside)
        if found := self.match(_WORD):
            return self._word(found)
        raise NotALiteral

    def arguments(self) -> list[tuple[str | None, Value]]:
        """The rest of a call whose opening parenthesis has been read, each argument with its keyword if any."""

        def argument() -> tuple[str | None, Value]:
            keyword = self.match(_KEYWORD)
            return keyword[1] if keyword else None, self.value()

        return self._until(")", argument)

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def take(self, symbol: str) -> bool:
        self.match(_SPACE)
        taken = self.text.startswith(symbol, self.position)
        self.position += taken
        return taken

    def _until(self, closer: str, read: Callable[[], _Item]) -> list[_Item]:
        self._depth += 1
        items: list[_Item] = []
        while not self.take(closer):
            if self._depth > _MAX_DEPTH or (items and not self.take(",")):
                raise NotALiteral
            if items and self.take(closer):
                break
            self.match(_SPACE)
            items.append(read())
        self._depth -= 1
        return items

    def _array(self) -> Value:
        outside, self.braces_are_lists = self.braces_are_lists, True
        array = self.value()
        self.braces_are_lists = outside
        return array

    def _braces(self) -> Value:
        def entry() -> tuple[Value, ...]:
            bare_key = self.match(re.compile(r"(?!(?:True|False|None)\b)[A-Za-z_$][\w$]*(?=\s*:)"))
            key = bare_key[0] if bare_key else self.value()
            return (hashable(key), self.value()) if self.take(":") else (key,)

        entries = self._until("}", entry)
        if self.braces_are_lists and all(len(entry) == 1 for entry in entries):
            return [entry[0] for entry in entries]
        if all(len(entry) == 2 for entry in entries):
            return dict(entries)
        if all(len(entry) == 1 for entry in entries):
            return {hashable(entry[0]) for entry in entries}
        raise NotALiteral

    def _number(self, found: re.Match[str]) -> Value:
        sign, digits, _, exponent, suffix, power = found.groups()
        if len(digits) > 4000:
            raise NotALiteral
        is_real = "." in digits or exponent or suffix in ("f", "F", "d", "D")
        number: Value = float(digits + (exponent or "")) if is_real else int(digits)
        if re.fullmatch("[01]{32}|[01]{64}", digits):  # a machine word, bit by bit
            number = int(digits, 2)
        self.saw_bigint |= suffix == "n"
        if power:
            if not isinstance(number, int) or len(digits) > 4:
                raise NotALiteral
            number **= int(power)
        return -number if sign in ("-", "−") else number

    def _word(self, found: re.Match[str]) -> Value:
        minus, word, inner_minus, special = found.groups()
        if word == "set()":
            return set()
        if (key := (special or word).lower()) in _WORDS:
            value = _WORDS[key]
            return -value if isinstance(value, float) and (minus or inner_minus) else value
        if self._bare_words:
            return found[0]
        raise NotALiteral


def _made_by(factory: str, items: list[Value]) -> Value:
    if factory.startswith("Optional"):
        if len(items) != 1:
            raise NotALiteral
        return items[0]
    if factory.startswith("new"):  # it copies a collection, or is empty
        source = items[0] if items else {}
        if len(items) > 1 or not isinstance(source, dict if "Map" in factory else list | set | dict):
            raise NotALiteral
        if "Map" in factory:
            return source
        items = list(source)
    if "Map" in factory:
        if len(items) % 2:
            raise NotALiteral
        return dict(zip(map(hashable, items[::2]), items[1::2], strict=True))
    return set(map(hashable, items)) if "Set" in factory else tuple(items) if "make_" in factory else items


def parse(text: str) -> Value:
    """The whole of `text` as one value."""
    reader = Reader(text.strip())
    value = reader.value()
    if reader.position != len(reader.text):
        raise NotALiteral
    return value
