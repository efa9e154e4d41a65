"""Finding the constraints in a statement, line by line."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from counterexample_orchestrator.problem import prose
from counterexample_orchestrator.problem.constraints import Constraint
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.notation import NotUnderstood, Translator, normalise

MAX_CONSTRAINTS = 200
_LONGEST_LINE = 1000  # a longer one is data, such as a large example

_BULLET = re.compile(r"(?:>\s+)?(?:[-*+–—]\s+|[•◦▪‣·●]\s*|\(?\d{1,2}[.)]\s+|\(?[a-z]\)\s+)")
_SECTIONS = r"(?:input )?(?:constraints?|restrictions?|limits|limitations|guarantees|assumptions|preconditions?|bounds)"
_OTHER_SECTIONS = (
    r"examples?(?: ?\d+)?|samples?[\w ]{0,12}|notes?|inputs?|outputs?|follow[- ]?up|returns?|explanation|hints?"
)
_HEADING = re.compile(rf"[#*_= ]*(?:({_SECTIONS})|{_OTHER_SECTIONS})[*_ ]*(?::[*_]*|[#= ]*$)", re.I)
_INEQUALITY = re.compile(r"<=|>=|\s[<>]\s")
_SIDE = r"-?[\w.*()\[\]]+(?: ?[-+*] ?[\w.*()\[\]]+)*"
_INLINE = re.compile(
    r"\(((?:[^()]|\([^()]*\))*[<>](?:[^()]|\([^()]*\))*)\)|\b(?:where|with|assume(?: that)?|such that) (.*[<>].*)"
)
_NEW_CLAUSE = re.compile(r",? and (?=(?:does|do|has|have) no|\w+ is\b)|, where ")
_NAMED_LENGTH = re.compile(r"\b(\w+) is len\((\w+)\)")
_PROMISE = re.compile(r"\b(?:(?:may|can) (?:safely )?assume|assume that|guaranteed?|always (?:exists?|valid))\b", re.I)
_CONDITIONAL = re.compile(r"\b(?:if|when|whether|unless|otherwise|else)\b", re.I)
_SPEAKS_OF_NEGATIVES = re.compile(r"(?<!non-)(?<!non )\bnegative|less than (?:0|zero)|<=? ?0\b", re.I)
_EXAMPLE_LINE = re.compile(r">>>|=>|->|➞|→|^\W*(?:explanation|output)\b|^\W*input\W*(?:\w+ ?=|[\[\"'\d])", re.I)


class Reading(NamedTuple):
    constraints: list[Constraint]
    not_understood: list[str]


class _Line(NamedTuple):
    quote: str
    text: str  # in plain notation
    listed: bool  # under a heading such as "Constraints"


def read(statement: str, types: dict[str, Domain], examples_allow: Callable[[str], bool]) -> Reading:
    """`examples_allow` tells whether an expression holds for every example; words that fail it were misread."""
    lines = list(_lines(statement))
    translator = Translator(types)
    for name, owner in _NAMED_LENGTH.findall(" ".join(line.text for line in lines)):
        if owner in types:
            translator.define(f"{name} == len({owner})")
    definitions = {line for line in lines if translator.define(line.text)}
    reading, running_text = Reading([], []), []
    for line in lines:
        if line in definitions:
            continue
        found = _formulas(line, translator, examples_allow)
        is_whole = bool(found)
        if line.listed and not found:
            found, is_whole = _clause_by_clause(line, translator, examples_allow)
        reading.constraints.extend(Constraint(expression, "statement", line.quote) for expression in found)
        if not is_whole and (line.listed or _looks_like_a_bound(line.text)):
            reading.not_understood.append(line.quote)
        if not line.listed:
            running_text.append("." if _EXAMPLE_LINE.search(line.quote) else line.quote)
    sentences = [
        each for each in re.split(r"(?<=[.!?:])(?:\s+|$)", " ".join(running_text)) if len(each) <= _LONGEST_LINE
    ]
    for sentence in sentences:
        found = list(filter(examples_allow, prose.read(normalise(sentence), types, is_constraint=False)))
        reading.constraints.extend(Constraint(expression, "statement", sentence) for expression in found)
        if _PROMISE.search(sentence) and not any(sentence.rstrip(".") in each.quote for each in reading.constraints):
            reading.not_understood.append(sentence)
    for sentence in [] if _SPEAKS_OF_NEGATIVES.search(statement) else sentences:
        bounded = " ".join(each.expression for each in reading.constraints)
        unbounded = {name: each for name, each in types.items() if not re.search(rf"<=? {name}\b|\b{name} >", bounded)}
        found = list(filter(examples_allow, prose.counts(normalise(sentence), unbounded)))
        reading.constraints.extend(Constraint(expression, "statement", sentence) for expression in found)
    return reading


def _lines(statement: str) -> Iterator[_Line]:
    listed = False
    entries = 0  # under the current heading
    after_blank = False
    for raw in statement.splitlines():
        line = " ".join(raw.split())
        if not re.search(r"\w", line) or len(line) > _LONGEST_LINE or line.startswith("```"):
            after_blank = True
            continue
        bullet = _BULLET.match(line)
        line = line[bullet.end() :] if bullet else line
        if heading := _HEADING.match(line):
            listed, entries = bool(heading[1]), 0
            if listed or line.lower().lstrip("#*_ ").startswith("note"):
                line = line[heading.end() :].strip()
        elif line.startswith("#") or (
            entries and after_blank and not bullet and not _INEQUALITY.search(normalise(line))
        ):
            listed = False
        after_blank = False
        if line:
            entries += 1
            is_example = _EXAMPLE_LINE.search(line) or (
                re.match(r"\w+\(.*\) *(==?|returns) ", line) and "len(" not in line
            )
            # A bullet starts a new sentence even where the last one had no full stop.
            yield from [_Line(".", "", False)] if bullet or heading else []
            yield _Line(line, normalise(line).rstrip(".,;"), listed and not is_example)


def _clause_by_clause(
    line: _Line, translator: Translator, examples_allow: Callable[[str], bool]
) -> tuple[list[str], bool]:
    """What a line in words, or partly in words, says; and whether that is all of it."""
    clauses = [line._replace(text=each) for each in _NEW_CLAUSE.split(line.text) if not _NAMED_LENGTH.fullmatch(each)]
    found = [
        _formulas(clause, translator, examples_allow)
        or list(filter(examples_allow, prose.read(clause.text, translator.types, is_constraint=True)))
        for clause in clauses
    ]
    return [expression for each in found for expression in each], all(found)


def _formulas(line: _Line, translator: Translator, examples_allow: Callable[[str], bool]) -> list[str]:
    if line.listed or _INEQUALITY.search(line.text) or re.match(r"[^=]*len\([^=]*==", line.text):
        with suppress(NotUnderstood):
            text = re.sub(r",? (?:for (?:all|every|each)\b.*|\(inclusive\))$", "", line.text)
            found = translator.comparisons(text)
            # Outside a list of constraints, a bare formula may be a case of the answer's definition.
            return found if line.listed or _looks_like_a_bound(text) else list(filter(examples_allow, found))
    found = []
    for inline in _INLINE.finditer(line.text):
        if not _CONDITIONAL.search(line.text[: inline.start()]):
            with suppress(NotUnderstood):
                formula = re.split(r"\. |, (?:return|find)\b", inline[1] or inline[2])[0]
                found += filter(examples_allow, translator.comparisons(formula))
    return found


def _looks_like_a_bound(text: str) -> bool:
    return bool(re.fullmatch(rf"-?\d[\d* +-]* ?<=? ?[^<>=]+ ?<=? ?{_SIDE}", text))
