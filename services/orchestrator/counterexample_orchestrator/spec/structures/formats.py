"""Text in a well-known format: times, dates, addresses, paths, numerals and arithmetic."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Sequences
from counterexample_orchestrator.spec.structures.brackets import is_balanced
from counterexample_orchestrator.spec.structures.structure import Structure

_NUMBER = r"(?:0|[1-9][0-9]*)"
_OCTET = r"(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_CLOCK = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_NUMERALS = (
    *(("M", 1000), ("CM", 900), ("D", 500), ("CD", 400), ("C", 100), ("XC", 90), ("L", 50), ("XL", 40)),
    *(("X", 10), ("IX", 9), ("V", 5), ("IV", 4), ("I", 1)),
)
# Statements about dates allow at least these years.
_YEARS = range(1971, 2020)


class _Format(NamedTuple):
    check: Callable[[str], object]
    # Takes a source of randomness, about how long the text should be, and the characters that it may use.
    generate: Callable[[Random, int, str], str]
    simplest: tuple[str, ...]


def has_format(text: str, name: str) -> bool:
    return bool(FORMATS[name].check(text))


def layout(text: str) -> str:
    """Has `9` for each run of digits and `a` for each run of letters, so that "12/ab" gives "9/a"."""
    return re.sub("[0-9]+", "9", re.sub("[A-Za-z]+", "a", text))


def _matching(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text)


def _field(rng: Random, highest: int, lowest: int = 0) -> int:
    """Bugs gather at the ends of a range."""
    return rng.choice((lowest, highest, highest // 2 + 1, rng.randint(lowest, highest), rng.randint(lowest, highest)))


def _clock(rng: Random, *_: object) -> str:
    return f"{_field(rng, 23):02}:{_field(rng, 59):02}"


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text and int(text[:4]) in _YEARS
    except ValueError:
        return False


def _date(rng: Random, *_: object) -> str:
    first = date(rng.choice((2000, rng.choice(_YEARS[1:]))), rng.choice((1, 3, rng.randint(1, 12))), 1)
    return date.fromordinal(first.toordinal() + _field(rng, 27, -1)).isoformat()


def _roman(rng: Random, length: int, _: str) -> str:
    number, text = rng.randint(1, min(3999, 5 ** min(length + 1, 6))), ""
    for numeral, value in _NUMERALS:
        times, number = divmod(number, value)
        text += numeral * times
    return text


def _path(rng: Random, length: int, alphabet: str) -> str:
    names = [name for name in ("a", "b", "ab", ".", "..", "...", "") if set(name) <= set(alphabet)]
    return "/" + "/".join(rng.choices(names, k=length // 3))


def _words(rng: Random, length: int, alphabet: str) -> str:
    letters = alphabet.replace(" ", "")[: rng.choice((2, 4, 99))]
    return " ".join("".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(1 + length // 4))


def _is_expression(text: str) -> bool:
    """A divisor is a plain number, so that nothing is divided by zero."""
    operand = rf"[( ]*{_NUMBER}[) ]*"
    is_well_formed = re.fullmatch(rf"{operand}(?:[-+*/]{operand})*", text) and is_balanced(text)
    return bool(is_well_formed) and not re.search(r"/ *[(0]", text)


def _expression(rng: Random, length: int, alphabet: str) -> str:
    operators = [operator for operator in "+-*/" if operator in alphabet] or ["+"]
    text, grouping = str(rng.randint(0, 9)), rng.choice((0.3, 0.3, 0.3, 1))
    while len(text) + 2 <= min(length, 2000):
        operator, number = rng.choice(operators), rng.choice((1, 2, 3, rng.randint(1, 12)))
        is_grouped = "(" in alphabet and rng.random() < grouping
        if is_grouped and operator != "/" and rng.random() < 0.5:
            text = f"{number}{operator}({text})"
        else:
            space = " " if " " in alphabet and rng.random() < 0.2 else ""
            text = f"{f'({text})' if is_grouped else text}{space}{operator}{space}{number}"
    return text


FORMATS = {
    "HH:MM": _Format(_matching(_CLOCK), _clock, ("00:00", "00:01", "01:00", "12:00")),
    "HH:MM:SS": _Format(
        _matching(rf"{_CLOCK}:[0-5][0-9]"), lambda rng, *_: f"{_clock(rng)}:{_field(rng, 59):02}", ("00:00:00",)
    ),
    "YYYY-MM-DD": _Format(_is_date, _date, ("2000-01-01", "2000-03-01", "2001-01-01")),
    "IPv4": _Format(
        _matching(rf"{_OCTET}(?:\.{_OCTET}){{3}}"),
        lambda rng, *_: ".".join(str(_field(rng, 255)) for _ in range(4)),
        ("0.0.0.0",),
    ),
    "roman": _Format(
        _matching(r"(?=.)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})"), _roman, ("I", "IV", "IX")
    ),
    "path": _Format(_matching(r"/[\w./]*"), _path, ("/", "/a")),
    "number": _Format(
        _matching(_NUMBER),
        lambda rng, length, alphabet: "".join(rng.choices(re.sub(r"\D", "", alphabet), k=length)).lstrip("0") or "0",
        ("0", "1"),
    ),
    "words": _Format(_matching(r"\S+(?: \S+)*"), _words, ("a", "a a")),
    "expression": _Format(_is_expression, _expression, ("0", "1")),
}


def _generated(domain: Domain, text: str, name: str) -> str:
    """The text that was there only gives the seed and the length."""
    element = domain.element if isinstance(domain, Sequences) else None
    alphabet = element.alphabet if isinstance(element, Characters) and element.alphabet else domains.PRINTABLE
    return FORMATS[name].generate(Random(text[:200]), len(text), alphabet)


def _simpler(text: str, name: str) -> Iterator[str]:
    yield from FORMATS[name].simplest
    for term in re.finditer(r"[-+*/ ]+\w+|\w+[-+*/ ]+|\([^()]*\)", text):
        yield text[: term.start()] + ("1" if term[0][0] == "(" else "") + text[term.end() :]


STRUCTURES = (
    Structure(
        has_format,
        f"has_format(s, name): `s` is in one of {', '.join(map(repr, FORMATS))}",
        _generated,
        shrink=_simpler,
    ),
)
