"""A statement as lines, each known to stand in a list of constraints or not."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem.phrases.typography import normalise

MAX_LINES = 5000  # not counting a sample's rows of numbers or cells
LONGEST_LINE = 1000  # a longer one without a full stop is data, such as a large example
INEQUALITY = re.compile(r"<=|>=|\s[<>]\s")

_BULLET = re.compile(r"(?:>\s+)?(?:[-*+–—]\s+|[•◦▪‣·●]\s*|\(?\d{1,2}[.)]\s+|\(?[a-z]\)\s+)")
_SECTIONS = r"(?:input )?(?:constraints?|restrictions?|limits|limitations|guarantees|assumptions|preconditions?|bounds)"
_OTHER_SECTIONS = (
    r"examples?(?: ?\d+)?|samples?[\w ]{0,12}|notes?|(?:in|out)puts?(?: format| specification)?|follow[- ]?ups?"
    r"|returns?|explanation|hints?|scoring|subtasks?|interaction|custom (?:judge|testing)"
)
_HEADING = re.compile(rf"[#*_= ]*+(?:({_SECTIONS})|({_OTHER_SECTIONS}))[*_ ]*+(?::[*_]*|[#= ]*$)", re.I)
_DATA = re.compile(r"[\d .,+-]++|[\w#.*]{25,}+")
# What a page has below its problem.
_FOOTER = re.compile(
    r"Seen this question in a real interview.*|Acceptance Rate.*|Accepted ?[\d.,/KM]{2,}|"
    r"Similar Questions|Related Topics|Discussion \(\d+\)"
)
_ASIDE = re.compile(r"[*_]*follow[- ]?up\b", re.I)
_EXAMPLE_LINE = re.compile(r">>>|=>|->|➞|→|^\W*(?:explanation|output)\b|^\W*input\W*(?:\w+ ?=|[\[\"'\d])", re.I)
_CALL = re.compile(r"(?!(?:len|sum|min|max|abs)\()\w+\(.*\) *(?:==?|returns) ")


class Line(NamedTuple):
    quote: str
    text: str  # in plain notation
    listed: bool = False  # under a heading such as "Constraints"
    is_example: bool = False
    section: str = ""  # the heading above it, in lower case


def lines(statement: str) -> Iterator[Line]:
    listed, section = False, ""
    entries = 0  # under the current heading
    after_blank, counter = False, count(1)
    for line in _short_lines(statement):
        if not re.search(r"\w", line) or line.startswith("```"):
            after_blank = True
            continue
        if _DATA.fullmatch(line):
            after_blank = False
            continue
        if section and _FOOTER.fullmatch(line):
            return
        if next(counter) > MAX_LINES:
            raise InvalidInput(f"the statement has over {MAX_LINES:,} lines of text; keep only the problem itself")
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        if heading := _HEADING.match(line):
            listed, entries, section = bool(heading[1]), 0, (heading[1] or heading[2]).lower()
            if listed or section.startswith("note") or heading.end() == len(line):
                line = line[heading.end() :].strip()
        elif line.startswith("#") or _ASIDE.match(line):
            listed, section = False, ""
        elif entries > 0 and after_blank and not bullet and not INEQUALITY.search(normalise(line)):
            listed = False
        after_blank = False
        # A bullet starts a new sentence even where the last one had no full stop.
        yield from [Line(".", "")] if bullet or heading else []
        if line:
            entries += 1
            is_call = bool(_CALL.match(line)) and "len(" not in line
            is_example = bool(_EXAMPLE_LINE.search(line))
            is_listed = listed and not is_call and not (is_example and re.match(r">>>|\w+\(|\W*(?:In|Out)put", line))
            yield Line(line, normalise(line).rstrip(".,;"), is_listed, is_example, section)


def sentences(running_text: list[Line]) -> Iterator[Line]:
    """Those of the lines that are no examples, however the lines were wrapped."""
    sections: list[tuple[str, list[str]]] = []
    for line in running_text:
        if not sections or sections[-1][0] != line.section:
            sections.append((line.section, []))
        sections[-1][1].append("." if line.is_example else line.quote)
    for section, quotes in sections:
        for quote in re.split(r"(?<=[.!?:])(?<!\.\.)(?<!i\.e\.)(?<!e\.g\.)(?:\s+|$)", " ".join(quotes)):
            if 1 < len(quote) <= LONGEST_LINE:
                yield Line(quote, normalise(quote), section=section)


def _short_lines(statement: str) -> Iterator[str]:
    for raw in statement.splitlines():
        line = " ".join(raw.split())
        for part in re.split(r"(?<=\.) (?=[A-Z])", line) if len(line) > LONGEST_LINE else [line]:
            yield part if len(part) <= LONGEST_LINE else ""
