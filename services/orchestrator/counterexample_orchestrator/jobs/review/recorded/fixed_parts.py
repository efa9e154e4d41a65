"""The parts of a recorded value that no caller may leave out or make up: a record's fields, and a union's texts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.changes.outlines import Version, text_of
from counterexample_orchestrator.jobs.review.recorded.places import Place, is_for_options, parts_of
from counterexample_orchestrator.jobs.review.recorded.terms import is_text

_MOST_SOURCE = 2_000_000
_QUOTED = re.compile(r"""["']([^"'\\\n]{0,60})["']""")
_UNION = re.compile(rf"{_QUOTED.pattern}(?:\s*\|\s*{_QUOTED.pattern})+|\bLiteral\[[^\]]{{1,500}}\]")
_INTERFACE = re.compile(r"\b(?:interface \w+[^{;]{0,100}|type \w+ = )\{([^{}]{0,4000})")
_DECLARED_OPTIONAL = re.compile(r"\b(\w+)(?:\?:|: NotRequired\b)")
# The code looks whether such a field is there.
_LOOKED_FOR = re.compile(
    r"""\.(?:get|pop|setdefault)\(["'](\w+)|["'](\w+)["'] (?:not )?in |[{,] *(\w+) = """
    r"|\.(\w+) *(?:\|\||&&|\?|[=!]==? *(?:undefined|null))|(?:if \(|!|typeof )[\w$.]+\.(\w+)\b(?![.(])"
)


class Declared(NamedTuple):
    """What the project's source says of its values."""

    unions: Sequence[list[str]] = ()
    optional_fields: Set[str] = frozenset()
    required_fields: Set[str] = frozenset()


def declared_in(version: Version, path: str) -> Declared:
    """Reads the sources in the language of `path`, from that file on."""
    sources, room = [], _MOST_SOURCE
    for other in version.own_sources(path):
        if room > 0:
            sources.append(text_of(version.files, other))
            room -= len(sources[-1])
    source = "\n".join(sources)
    unions = [_QUOTED.findall(found[0]) for found in _UNION.finditer(source)]
    optional = set(_DECLARED_OPTIONAL.findall(source))
    required = set(re.findall(r"\b(\w+):(?! *(?:any|unknown)\b)", " ".join(_INTERFACE.findall(source)))) - optional
    looked_for = {name for names in _LOOKED_FOR.findall(source) for name in names if name}
    return Declared(unions, optional | (looked_for - required), required)


class FixedParts:
    def __init__(self, recorded: Iterable[Term], options_at: Mapping[str, int], declared: Declared) -> None:
        # By place, these are the fields that every recorded record has there, and the union that holds all its texts.
        self._fields: dict[Place, set[str]] = {}
        self.choices: dict[Place, list[str]] = {}
        # A field that an interface declares keeps to the sorts of value that were recorded for it.
        self._sorts: dict[Place, set[object]] = {}
        texts: dict[Place, set[str]] = {}
        for term, place in _placed(recorded):
            if place[:1] == ("field",) and len(place) == 2 and place[1] in declared.required_fields:
                self._sorts.setdefault(place, set()).add(_sort_of(term))
            if term.kind == "dict" and not is_for_options(place, options_at):
                fields = _fields_of(term) - declared.optional_fields
                self._fields[place] = self._fields.get(place, fields) & fields
            elif is_text(term):
                texts.setdefault(place, set()).add(term.value)
        self._fields = {place: fields for place, fields in self._fields.items() if fields}
        for place, shown in texts.items():
            if fitting := [text for union in declared.unions if shown <= {*union} for text in union]:
                self.choices[place] = list(dict.fromkeys(fitting))

    def allow(self, scenario: Term) -> bool:
        for term, place in _placed([scenario]) if self._fields or self.choices or self._sorts else ():
            if term.kind == "dict" and not self._fields.get(place, set()) <= _fields_of(term):
                return False
            if is_text(term) and term.value not in self.choices.get(place, [term.value]):
                return False
            if place in self._sorts and _sort_of(term) not in self._sorts[place]:
                return False
        return True

    def fixed_in(self, scenario: Term) -> set[Term]:
        """Returns the entries that shrinking must keep, and the texts that it must leave as they are."""
        fixed = set()
        for term, place in _placed([scenario]):
            if term.kind == "dict":
                fixed |= {pair for pair in term.parts if pair.parts[0].value in self._fields.get(place, ())}
            elif is_text(term) and place in self.choices:
                fixed.add(term)
        return fixed


def _placed(scenarios: Iterable[Term]) -> Iterator[tuple[Term, Place]]:
    pending: list[tuple[Term, Place]] = [(scenario, ()) for scenario in scenarios]
    while pending:
        yield (found := pending.pop())
        pending += parts_of(*found)


def _fields_of(record: Term) -> set[str]:
    """A key of one letter is a test's stand-in for any key."""
    keys = (pair.parts[0].value for pair in record.parts if pair.parts)
    return {key for key in keys if type(key) is str and len(key) > 1 and key.isidentifier()}


def _sort_of(term: Term) -> object:
    if term.kind != "scalar":
        return term.kind
    return float if type(term.value) is int else type(term.value)
