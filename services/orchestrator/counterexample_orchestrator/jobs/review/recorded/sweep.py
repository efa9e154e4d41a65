"""The single edits of a call that are tried in order, since chance would seldom put the right value in the right place.

The likeliest come first: empty values, what the changed lines name, and the options that they read.
"""

from collections.abc import Iterator
from itertools import chain, cycle, islice, zip_longest
from random import Random

from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import RECEIVER
from counterexample_orchestrator.jobs.review.recorded import terms, text_edits
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Offer
from counterexample_orchestrator.jobs.review.recorded.places import Place, is_name, parts_of
from counterexample_orchestrator.jobs.review.recorded.terms import CALLS, SEQUENCES, callee_of
from counterexample_orchestrator.spec.values import Value, is_number

# This has the terms that enclose a place, from the innermost out, each with which of its parts leads there.
Way = tuple[tuple[Term, int], ...]

_MOST_PLACES, _MOST_CLUES, _SAMPLES = 24, 10, 3
_ENDS = ("\n", " ", "0", "-", ".", "/", "é")


def edits(scenario: Term, corpus: Corpus, rng: Random) -> Iterator[Offer]:
    """The places take turns, so that a long list does not hold up the other arguments."""
    chosen = list(islice(places(scenario), _MOST_PLACES))
    offers = [_offers(term, place, corpus, rng) for term, place, _ in chosen]
    # Some changes show only when the result is used.
    uses = {
        (method.value, method.labels): method for method in corpus.methods(scenario.parts[-1]) if len(method.parts) < 3
    }
    methods = islice(uses.values(), 2 * _MOST_CLUES)
    for row in zip_longest(*offers):
        yield from (Offer(corpus.continued(scenario, method)) for method in islice(methods, 4))
        for offer, (term, _, way) in zip(row, chosen, strict=True):
            if offer and offer.term.text != term.text:
                yield Offer(put(offer.term, way, corpus), offer.is_guessed)


def places(scenario: Term) -> Iterator[tuple[Term, Place, Way]]:
    """Yields the outermost first, from the last line back. Of a long list it takes only the ends."""
    pending: list[tuple[Term, Place, Way]] = [(scenario, (), ())]
    for term, place, way in pending:
        inner = [(part, own, ((term, at), *way)) for at, (part, own) in enumerate(parts_of(term, place))]
        if term.kind == "lines":
            inner = [(line, (), own) for line, _, own in reversed(inner)]
        elif term.kind == "pair" and is_name(term.parts[0].value):
            inner = inner[1:]
        elif term.kind in SEQUENCES:
            del inner[1:-1]
        pending += inner
        if term.kind not in ("lines", "pair") and term.text != RECEIVER:
            yield term, place, way


def put(term: Term, way: Way, corpus: Corpus) -> Term:
    """Returns the whole scenario, with `term` at the end of the way."""
    for outer, at in way:
        term = corpus.rebuilt(outer, [*outer.parts[:at], term, *outer.parts[at + 1 :]])
    return term


def _offers(term: Term, place: Place, corpus: Corpus, rng: Random) -> Iterator[Offer]:
    lazy = corpus.as_iterator(term) if place else None
    general = [*corpus.suggested, *map(Offer, corpus.compared(place)), *([Offer(lazy, True)] if lazy else [])]
    if term.kind in CALLS:
        own = _of_a_call(term, corpus)
    elif term.kind == "dict":
        own = _of_a_record(term, place, corpus)
    elif term.kind in SEQUENCES:
        own = _of_a_sequence(term, corpus)
    else:
        values = _of_a_scalar(term.value, corpus, rng) if term.kind == "scalar" and not term.style else ()
        own = map(Offer, map(corpus.scalar, values))
    return chain(
        islice(own, 1), general if place else (), own, map(Offer, corpus.donors(place)[:_MOST_CLUES] if place else ())
    )


def _of_a_scalar(value: Value, corpus: Corpus, rng: Random) -> Iterator[Value]:
    changed, near = corpus.clues.changed, corpus.clues.near
    if type(value) is bool:
        yield not value
    elif is_number(value):
        bounds = list(dict.fromkeys([*changed.numbers, *near.numbers]))[:_MOST_CLUES]
        around = (bound + step for bound in bounds for step in (0, 1, -1))
        numbers = chain((0, -1, 1, -value, value + 1, value - 1), around)
        yield from (type(value)(number) for number in numbers if abs(number) < 1e100)
    elif type(value) is str:
        constants = list(dict.fromkeys([*changed.texts[:_MOST_CLUES], *near.texts[:_MOST_CLUES]]))
        matches = [patterns.sample(pattern, rng) for pattern in changed.patterns[:_MOST_CLUES] * _SAMPLES]
        # A name, such as a format's, is likeliest to give way to another name.
        alike = sorted(constants, key=lambda constant: constant.isidentifier() != value.isidentifier())
        long = [text for limit in corpus.clues.limits for text in text_edits.past(limit, value)]
        yield from ("", *matches, *alike[:_MOST_CLUES], *long[:_MOST_CLUES], *alike[_MOST_CLUES:])
        for piece in (*_ENDS[:2], *constants, *matches, *_ENDS[2:]):
            yield from (value + piece, piece + value, value[: len(value) // 2] + piece + value[len(value) // 2 :])
        yield from (value[:-1], value[1:], value.upper(), value.lower(), value + value, *long[_MOST_CLUES:])


def _of_a_sequence(term: Term, corpus: Corpus) -> Iterator[Offer]:
    members = term.parts
    yield Offer(corpus.rebuilt(term, ()))
    for value, is_guessed in corpus.suggested:
        yield Offer(corpus.rebuilt(term, (*members, value)), is_guessed)
    for parts in (members[:1], members[:-1], (*members, *members[:1]), members[::-1]):
        yield Offer(corpus.rebuilt(term, parts))
    for limit in corpus.clues.limits if members else ():
        yield Offer(corpus.rebuilt(term, islice(cycle(members), limit + 1)))


def _of_a_record(term: Term, place: Place, corpus: Corpus) -> Iterator[Offer]:
    if corpus.material.stays_near:
        return
    yield Offer(corpus.rebuilt(term, ()))
    yield from _with_options(term, corpus) if corpus.takes_options(place) else ()
    for at in range(min(len(term.parts), _MOST_CLUES)):
        yield Offer(corpus.rebuilt(term, [*term.parts[:at], *term.parts[at + 1 :]]))


def _with_options(record: Term, corpus: Corpus) -> Iterator[Offer]:
    clues = corpus.clues
    named = [name for name in clues.far.options if name in clues.near_words]
    for name in dict.fromkeys([*clues.changed.options, *clues.near.options, *named, *clues.far.options[:30]]):
        for value, is_guessed in corpus.for_option(name)[:3]:
            yield Offer(corpus.with_entry(record, corpus.scalar(name), value), is_guessed)


def _of_a_call(call: Term, corpus: Corpus) -> Iterator[Offer]:
    name, words = callee_of(call), corpus.clues.near_words
    for keyword in sorted(corpus.unused_keywords(call), key=lambda keyword: keyword not in words):
        for value, is_guessed in corpus.for_keyword(name, keyword)[: _MOST_CLUES if keyword in words else 2]:
            is_default = value == corpus.material.optional.get(name, {}).get(keyword)
            others = _of_a_scalar(value.value, corpus, Random(0)) if is_default else ()
            for given in [*map(corpus.scalar, islice(others, 6))] or [value]:
                yield Offer(corpus.rebuilt(call, [*call.parts, given], [*call.labels, keyword]), is_guessed)
    if corpus.material.options_at.get(name) == len(call.parts) and not corpus.material.stays_near:
        for options, is_guessed in _with_options(terms.compound("dict", "", (), (), corpus.language), corpus):
            yield Offer(corpus.rebuilt(call, [*call.parts, options], [*call.labels, ""]), is_guessed)
