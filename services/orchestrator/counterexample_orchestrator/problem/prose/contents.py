"""Order, repeats, alphabets and choices in running text."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Place
from counterexample_orchestrator.problem.domains import Characters
from counterexample_orchestrator.problem.prose.clause import (
    Clause,
    holds_numbers,
    holds_text,
    is_sequence,
)

_ALPHABETS = (
    (r"\blower[- ]?case\b|\ba ?(?:-|to) ?z\b", "LOWERCASE"),
    (r"\b(?:upper[- ]?case|capital)\b", "UPPERCASE"),
    (r"\bdigits\b|\balphanumeric\b", "DIGITS"),
    (r"\bprintable\b|\bascii characters\b|\bsymbols\b|\bpunctuation\b", "PRINTABLE"),
    (r"(?<!by )\b(?:white)?spaces?\b|by (?:a |single )*spaces?", "' '"),
    (r"\bbinary strings?\b", "'01'"),
    (r"\bsquare brackets\b", "'[]'"),
    (r"\bparenthes[ie]s\b", "'()'"),
)


def structure(clause: Clause) -> Iterator[str]:
    text = clause.text
    is_task = re.search(r"\b(?:sort|sorting|sorts|unsorted|not sorted|rotated|should be|must be sorted by)\b", text)
    ordered = re.search(r"\b(?:sorted|(?:non-?)?(?:in|de)creasing|ascending|descending)\b(?! sub)", text)
    if ordered and not is_task:
        downwards = re.search(r"\bdescending|non-?increasing|(?<!non-)(?<!non)decreasing", text)
        for phrase in re.finditer(ordered[0], text):
            for name in clause.subjects(phrase, is_sequence):
                yield f"{'is_descending' if downwards else 'is_sorted'}({name})"
    unique = (
        r"\b(?:distinct|unique|different|no (?:duplicate|repeat)\w*|without duplicates|strictly (?:in|de)creasing)\b"
    )
    for phrase in re.finditer(
        rf"(?<!number of )(?<!many )(?<!\d ){unique}(?! (?:ways|solution|answer|sub|pair|ind))", text
    ):
        of_characters = re.search(r"\b(?:characters|letters)\b", text)
        for name in clause.subjects(phrase, is_sequence):
            if bool(of_characters) == domains.is_text(clause.types[name]):
                yield f"is_distinct({name})"
    for phrase in re.finditer(r"\b(?:balanced|well[- ]formed|valid) (?:parenthes|bracket)", text):
        yield from (f"is_balanced({name})" for name in clause.subjects(phrase, domains.is_text))


def alphabets(clause: Clause) -> Iterator[str]:
    cue = r"\b(?:consist\w*|only|composed|made (?:up )?of|strings? of|is an?|binary strings?|are|is either"
    cue += r"|(?<=\] )is|contain\w*)\b"
    phrase = re.search(rf"{cue}|\b(?:lower|upper)[- ]?case (?:english )?(?:strings?|words?)", clause.text)
    if not phrase:
        return
    parts = [name for pattern, name in _ALPHABETS if re.search(pattern, clause.text)]
    if re.search(r"\bletters?\b|\balpha", clause.text) and not {"LOWERCASE", "UPPERCASE"} & {*parts}:
        parts.insert(0, "LETTERS")
    quoted = "".join(
        first or second for first, second in re.findall(r"(?<!\w)(?:'([^'])'|\"([^\"])\")", clause.original)
    )
    quoted += "".join(re.findall(r"""(?<!\w)['"]([()\[\]{}<>]{2,})['"]""", clause.original))
    closed = re.search(
        r"\b(?:consist\w*|only|composed|made|strings? of|either|binary)\b|case (?:english )?(?:letter|str|word)",
        clause.text,
    )
    if quoted and not re.search(r"'\w' ?(?:-|to) ?'\w'", clause.original):
        parts = [part for part in parts if part not in ("'()'", "'[]'")] + [repr(quoted)]
    if cell := re.fullmatch(r"(\w+)((?:\[\w\])+) is (?:either )?(?:'.'|\".\"|,? (?:or )?)+", clause.original):
        place, levels = Place(cell[1], cell[2].count("[")), domains.nesting(clause.types.get(cell[1], Characters()))
        if place.depth < len(levels) and holds_text(levels[place.depth]):
            yield place.each(f"@ in {quoted!r}" if place.depth == len(levels) - 1 else f"@ in {list(quoted)!r}")
            return
    if parts and closed and parts != ["' '"]:
        for name in clause.subjects(phrase, holds_text):
            yield clause.innermost(name).each(f"@ in {' + '.join(parts)}")


def choices(clause: Clause) -> Iterator[str]:
    for phrase in re.finditer(
        r"\b(?:(?:is|are|either|only) (-?\d+(?:, -?\d+)*,? (?:or|and) -?\d+)|binary (?=array|matrix|grid|list))",
        clause.text,
    ):
        allowed = ", ".join(re.findall(r"-?\d+", phrase[1] or "0 1"))
        for name in clause.subjects(phrase, holds_numbers):
            yield clause.innermost(name).each(f"@ in ({allowed})")
