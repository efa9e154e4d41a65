"""The few edits that the kind of a change calls for, which are tried on every call that comes to it.

A change of `==` to `.upper() ==` shows only on the one call that has the right words, once those are in lower case.
"""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain, islice

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.changes.outlines import Imports
from counterexample_orchestrator.jobs.review.recorded import sweep, terms, text_edits
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Offer
from counterexample_orchestrator.jobs.review.recorded.places import Place
from counterexample_orchestrator.jobs.review.recorded.terms import CALLS, SEQUENCES, callee_of
from counterexample_orchestrator.spec.values import is_number

# These are the names that the edits below need in Python.
IMPORTS: Imports = {
    **{name: ("collections", name) for name in ("UserDict", "deque")},
    **{name: ("datetime", name) for name in ("timezone", "timedelta")},
    "Decimal": ("decimal", "Decimal"),
}

_MOST_PLACES, _MOST_EDITS = 200, 14
# By the words of a type test that has come or gone: what sort of value becomes what, by calling which function.
_CONVERSIONS = {
    "python": [
        ("dict|Mapping|MutableMapping", "dict", "UserDict"),
        ("list|tuple|Sequence", "list", "tuple"),
        ("list|tuple|Sequence", "tuple", "list"),
        ("list|Sequence|Iterable|Collection|Sized", "list", "deque"),
        ("set|Set|Iterable|Collection", "list", "set"),
        ("bytes|str", "str", "str.encode"),
        ("float|int|Number|Real", "int", "float"),
        ("Decimal|Number", "int", "Decimal"),
        ("str", "int", "str"),
    ],
    "javascript": [
        ("isArray|Array|Set|iterator", "list", "new Set"),
        ("string|number", "int", "String"),
        ("bigint|BigInt", "int", "BigInt"),
    ],
}
# By the words that one version has more often than the other, these are the edits of a text.
_OF_TEXT: list[tuple[str, Callable[[str], Iterator[str]]]] = [
    (r"(?i)(?:to(?:locale)?)?(?:upper|lower)(?:case)?|casefold|ignorecase|capitalize|title", text_edits.in_other_cases),
    (r"[lr]?strip|trim(?:Start|End|Left|Right)?|split(?:lines)?|isspace", text_edits.with_other_spaces),
    (r"(?i)(?:is)?(?:ascii|digit|decimal|numeric|alpha|alnum)|unicode|normalize", text_edits.with_look_alikes),
]
_OF_THE_CLOCK = {"now", "utcnow", "today", "time"}
# Both harnesses fix the clock at this.
_CLOCK = datetime(2024, 3, 15, 12, 34, 56, 789_000, UTC)
_OF_ZONES = {"tz", "tzinfo", "timezone", "astimezone", "utc", "UTC", "utcnow", "utcoffset"}


def edits(scenario: Term, corpus: Corpus) -> Iterator[Offer]:
    """The places that the changed lines name come first."""
    words = corpus.clues.changed_line_words
    places = sorted(islice(sweep.places(scenario), _MOST_PLACES), key=lambda found: words.isdisjoint(found[1][-1:]))
    offers = (
        Offer(sweep.put(offer.term, way, corpus), offer.is_guessed)
        for term, place, way in places
        for offer in chain(
            _emptied(term, place, corpus),
            *(edit(term, corpus) for edit in (converted, _of_a_text, _zoned, _near_the_clock)),
        )
        if offer.term.text != term.text
    )
    return islice(offers, _MOST_EDITS)


def _emptied(term: Term, place: Place, corpus: Corpus) -> Iterator[Offer]:
    """A test of truth and a test for None part on an empty value."""
    words = corpus.clues.changed_line_words
    if not words.isdisjoint(place[-1:]) and (empty := _empty(term, corpus)):
        yield Offer(empty)
    if term.kind in CALLS:
        for keyword in filter(words.__contains__, corpus.unused_keywords(term)):
            for given, is_guessed in corpus.for_keyword(callee_of(term), keyword)[:1]:
                for value in filter(None, (_empty(given, corpus), given)):
                    yield Offer(corpus.rebuilt(term, [*term.parts, value], [*term.labels, keyword]), is_guessed)
    if term.kind == "dict" and not corpus.material.stays_near:
        for name in corpus.clues.tested_members:
            yield Offer(corpus.with_entry(term, corpus.scalar(name), corpus.scalar(1)))


def _empty(term: Term, corpus: Corpus) -> Term | None:
    if term.kind in SEQUENCES or (term.kind == "dict" and not corpus.material.stays_near):
        return corpus.rebuilt(term, ())
    is_plain = term.kind == "scalar" and not term.style and (is_number(term.value) or type(term.value) in (str, bool))
    return corpus.scalar(type(term.value)()) if is_plain else None


def converted(term: Term, corpus: Corpus) -> Iterator[Offer]:
    sort = type(term.value).__name__ if term.kind == "scalar" and not term.style else term.kind
    named_types = dict.fromkeys(corpus.clues.changed_words & {"list", "tuple"}, False)
    tested = {} if corpus.material.stays_near else named_types | corpus.clues.tested_words
    for words, converts, converter in _CONVERSIONS[corpus.language]:
        if sort == converts and (named := [word for word in words.split("|") if word in tested]):
            call = terms.compound("call", converter, [term], [""], corpus.language)
            yield Offer(call, is_guessed=not any(tested[word] for word in named))


def _of_a_text(term: Term, corpus: Corpus) -> Iterator[Offer]:
    if not terms.is_text(term):
        return
    clues = corpus.clues
    ways = [way for words, way in _OF_TEXT if any(re.fullmatch(words, word) for word in clues.changed_words)]
    ways += [text_edits.with_look_alikes, text_edits.in_other_cases] * bool(clues.changed.patterns)
    yield from (Offer(corpus.scalar(text)) for way in dict.fromkeys(ways) for text in way(term.value))


def _zoned(term: Term, corpus: Corpus) -> Iterator[Offer]:
    """Far to the east or the west it is another day than in UTC, also on the day of the jail's clock."""
    is_a_time = corpus.language == "python" and term.kind == "call" and callee_of(term) == "datetime"
    if is_a_time and not corpus.material.stays_near and not _OF_ZONES.isdisjoint(corpus.clues.changed_words):
        for fields in (term.parts[:6], [*map(corpus.scalar, _CLOCK.replace(hour=23).timetuple()[:6])]):
            for hours in (13, -13):
                zone = Term(f"timezone(timedelta(hours={hours}))")
                yield Offer(corpus.rebuilt(term, [*fields, zone], [*[""] * len(fields), "tzinfo"]))


def _near_the_clock(term: Term, corpus: Corpus) -> Iterator[Offer]:
    """A test's times are far from the jail's clock, so no small edit of one comes near it."""
    kind = callee_of(term) if term.kind == "call" else ""
    if kind not in ("Date", "datetime", "date") or _OF_THE_CLOCK.isdisjoint(corpus.clues.near_words):
        return
    for seconds in (0, -60, 60, -7200, 7200, -86_400, 86_400, -10 * 86_400, 10 * 86_400):
        at = _CLOCK + timedelta(seconds=seconds)
        fields = {"Date": [round(at.timestamp() * 1000)], "date": at.timetuple()[:3]}.get(kind, at.timetuple()[:6])
        yield Offer(corpus.rebuilt(term, [*map(corpus.scalar, fields), *term.parts[len(fields) :]]))
