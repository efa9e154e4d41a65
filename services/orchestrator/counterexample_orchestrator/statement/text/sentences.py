"""A statement as sentences, each with the part of the statement that it stands in."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.statement import headings
from counterexample_orchestrator.statement.headings import Section
from counterexample_orchestrator.statement.text.typography import normalise, without_ellipses

MAX_LINES = 5000  # not counting a sample's rows of numbers or cells
_LONGEST_LINE = 1000  # a longer one without a full stop is data, such as a large example

Part = Literal["story", "constraints", "input", "output", "explanation"]

_BULLET = re.compile(r"(?:>\s+)?(?:[-*+–—]\s+|[•◦▪‣·●]\s*|\(?\d{1,2}[.)]\s+|\(?[a-z]\)\s+)")
_CONSTRAINTS = re.compile(r"(?:input )?(?:constraint|restriction|limit|guarantee|assumption|precondition|bounds|制約)")
_EXPLAINS = re.compile(r".*explanation|hint|scoring|subtask|custom|tags|source|editorial|added by|problem credits")
_DATA = re.compile(r"[\d .,+-]++|[\w#.*]{25,}+|\W*+")
# What a page has below its problem.
_FOOTER = re.compile(
    r"Seen this question in a real interview.*|Acceptance Rate.*|Accepted ?[\d.,/KM]{2,}|"
    r"Similar Questions|Related Topics|Discussion \(\d+\)"
)
_EXAMPLE = re.compile(r">>>|(?!(?:len|sum|min|max|abs)\()\w+ ?\(.*\)(?:;|$| *(?:#|//|==?|[=-]+>|[➞→]|returns?|should))")
_EXAMPLE_INPUT = re.compile(r"\W*(?:\w+ ?=|[\[\"'\d])")
_FULL_STOP = re.compile(r"(?<=[.!?])(?<!\.\.)(?<!i\.e\.)(?<!e\.g\.)(?<! [.!?])(?<! vs\.)\s+(?![)<≤\\]|\(\d)")
_NUMERIC_BOUNDS = re.compile(r"-?\d[\d* ]*+<=? ?(?![ijk]\b)[^<>=]++(?:<=?[^<>=]++)?<=? ?\d\d[\d* ]*+\.?")
_INEQUALITY = re.compile(r"<=|>=|\s[<>]\s")


class Sentence(NamedTuple):
    quote: str
    text: str  # in plain notation
    part: Part
    # For an item of a list, the text of the sentence that ends in a colon above it.
    lead: str = ""


def split(statement: str) -> list[Sentence]:
    """The examples' own data is left out."""
    kept = takewhile(lambda line: not _FOOTER.fullmatch(line.strip()), statement.splitlines())
    found = list(islice(_sentences(headings.sections("\n".join(kept))), MAX_LINES + 1))
    if len(found) > MAX_LINES:
        raise InvalidInput(f"the statement has over {MAX_LINES:,} lines of text; keep only the problem itself")
    return found


def _sentences(sections: list[Section]) -> Iterator[Sentence]:
    is_past_examples = False
    has_format = any(section.role == "format" or _describes(section, "input") for section in sections)
    has_heading = any(_CONSTRAINTS.match(section.title) for section in sections)
    for section in sections:
        part = _part(section, is_past_examples, has_format)
        is_past_examples |= section.is_sample or section.role == "examples"
        lead = ""
        for paragraph, is_item, own_part in _paragraphs(section.lines, part, has_heading) if part else ():
            lead = lead if is_item else ""
            for quote in _FULL_STOP.split(paragraph):
                if len(quote) <= _LONGEST_LINE and re.search(r"\w", quote):
                    text = without_ellipses(normalise(quote))
                    yield Sentence(quote, text, own_part, lead)
                    lead = text if text.endswith(":") and not (is_item and lead) else lead


def _describes(section: Section, role: str) -> bool:
    opening = next((line for line in section.lines if line.strip()), "")
    is_prose = any(map(headings.is_prose, section.lines)) and not _EXAMPLE_INPUT.match(opening)
    return section.role == role and not section.is_sample and is_prose


def _part(section: Section, is_past_examples: bool, has_format: bool) -> Part | None:
    if section.role == "format" or _describes(section, "input"):
        return "input"
    if _describes(section, "output") or re.match(
        "output|the output|returns?$", section.title if section.role == "other" else ""
    ):
        return "output"
    if _CONSTRAINTS.match(section.title):
        return "constraints"
    if section.title.startswith("follow"):
        return None
    # Below a program's samples, a note explains them. Below a function's, it often holds the constraints.
    is_note_on_samples = section.title.startswith("note") and is_past_examples and has_format
    return "explanation" if section.role != "other" or is_note_on_samples or _EXPLAINS.match(section.title) else "story"


def _paragraphs(lines: list[str], part: Part, has_heading: bool) -> Iterator[tuple[str, bool, Part]]:
    """Wrapped lines are joined. Each paragraph comes with whether it is an item of a list, and with its part.

    `has_heading` says that the statement has a heading for its constraints. If not, a list with a bound holds them.
    """
    words: list[str] = []
    is_item = has_entries = is_after_blank = is_after_prompt = False
    heading_part, is_under_constraints = part, part == "constraints"
    for raw in lines:
        line = " ".join(raw.split())
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        is_example = is_after_prompt or bool(_EXAMPLE.match(line))
        is_text = not (is_example or _DATA.fullmatch(line) or headings.is_fence(line))
        is_after_prompt = line.startswith(">>>")
        if words and (bullet or not is_text or not _continues(words[-1], line, part)):
            yield " ".join(words), is_item, part
            words = []
        if is_text and not words:
            is_item = bool(bullet)
            # Prose after a list of constraints goes back to the story, but a bound under that heading never does.
            if is_under_constraints and _INEQUALITY.search(normalise(line)):
                part = "constraints"
            elif is_under_constraints and has_entries and is_after_blank and not bullet:
                part = "story"
            elif heading_part == "story" and not has_heading:
                is_bound = _NUMERIC_BOUNDS.fullmatch(normalise(line))
                part = "constraints" if bullet and (is_bound or part == "constraints") else "story"
            has_entries = True
        words += [line] if is_text else []
        is_after_blank = not line
    yield from [(" ".join(words), is_item, part)] if words else []


def _continues(above: str, line: str, part: Part) -> bool:
    if part == "constraints":
        return bool(re.search(r"(?:,| (?:and|or|the|of|that|is|a|to|in))$", above) and re.match("[a-z]{2,} ", line))
    is_formula = any(not headings.is_prose(text) and _INEQUALITY.search(normalise(text)) for text in (above, line))
    return not (above.endswith(":") or is_formula or (len(above) < 40 and line[0].isupper()))
