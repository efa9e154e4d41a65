"""What the recorded calls and the change show of each place in a call: the values that may stand there.

A place keeps its value's type, unless a test has shown another type there or the change itself suggests one. That
keeps the calls to those that a caller could well make.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import RECEIVER
from counterexample_orchestrator.jobs.review.recorded import terms
from counterexample_orchestrator.jobs.review.recorded.clues import Clues
from counterexample_orchestrator.jobs.review.recorded.fixed_parts import Declared, FixedParts
from counterexample_orchestrator.jobs.review.recorded.places import Place, is_for_options, is_name, parts_of
from counterexample_orchestrator.jobs.review.recorded.terms import CALLS, callee_of
from counterexample_orchestrator.spec.values import Value

_MOST_DONORS = 300
# Code that has gained or lost a test with one of these words may now treat such values differently.
_SUGGESTED = {
    "python": {"None": ["None"], "bytes": ["b'a'"], "str": ["'a'"], "float": ["1.5"], "bool": ["True", "False"]}
    | {"tuple": ["()"], "dict": ["{}"], "Mapping": ["{}"], "list": ["[]"], "set": ["set()"], "int": ["1"]}
    | {"isnan": ["float('nan')"], "isfinite": ["float('inf')", "float('nan')"], "isinf": ["float('-inf')"]}
    | {"TypeError": ["None", "[]", "1"], "AttributeError": ["None", "1"], "OverflowError": ["float('inf')", "10**400"]},
    "javascript": {"null": ["null"], "undefined": ["undefined"], "isArray": ["[]"], "string": ['"a"'], "number": ["1"]}
    | {"object": ["{}"], "boolean": ["true", "false"], "isNaN": ["NaN"], "isFinite": ["Infinity", "NaN"]}
    | {"Infinity": ["Infinity"], "Date": ["new Date(0)"], "bigint": ["1n"], "RegExp": ["/a/"], "Map": ["new Map()"]}
    | {"Set": ["new Set()"], "hasOwnProperty": ["Object.create(null)"]},
}
_FOR_NONE: tuple[Value, ...] = (0, 1, 2, -1, "", "a", True, False, 0.5, -0.5)


class Material(NamedTuple):
    """All that a function's mutants are made from."""

    language: str
    seeds: Sequence[Term]
    clues: Clues
    # By function: its optional parameters with their defaults; and the position of a parameter for options.
    optional: Mapping[str, Mapping[str, Term]] = {}
    options_at: Mapping[str, int] = {}
    # With no old version to say what is legal, a mutant keeps every type, field and option of its parent.
    stays_near: bool = False
    # These scenarios are not known to reach the function, and only lend their values and methods.
    others: Sequence[Term] = ()
    # By function, this is the class of the object that it returned.
    classes: Mapping[str, str] = {}
    declared: Declared = Declared()


class Offer(NamedTuple):
    term: Term
    # Nothing vouches for its type, so a TypeError is not held against the function.
    is_guessed: bool = False


class Corpus:
    def __init__(self, material: Material) -> None:
        self.material, self.language, self.clues = material, material.language, material.clues
        # By function: the fewest arguments that it was given by position, and the keywords that it was given.
        self.fewest: dict[str, int] = {}
        self._keywords: dict[str, dict[str, None]] = {}
        self._donors: dict[Place, list[Term]] = {}
        self._methods: dict[str, list[Term]] = {}
        self._makers: dict[str, dict[Term, None]] = {}
        known = set[tuple[Place, str]]()
        for scenario in chain(material.seeds, material.others):
            self._learn(scenario, (), known)
            if maker := terms.maker_of(scenario):
                self._methods.setdefault(self.class_of(maker), []).append(scenario.parts[-1])
                self._makers.setdefault(self.class_of(maker), {})[maker] = None
        self.fixed_parts = FixedParts([*material.seeds, *material.others], material.options_at, material.declared)
        tested = {} if material.stays_near else self.clues.tested_words
        suggested = {
            text: Offer(Term(text), is_guessed=not tested[word])
            for word, texts in _SUGGESTED[self.language].items()
            if word in tested
            for text in texts
        }
        self.suggested = list(suggested.values())

    @property
    def texts(self) -> list[str]:
        values = (term.value for donors in self._donors.values() for term in donors[:40] if term.kind == "scalar")
        return [value for value in values if type(value) is str]

    def donors(self, place: Place) -> Sequence[Term]:
        return self._donors.get(place, ())

    def class_of(self, call: Term) -> str:
        return self.material.classes.get(callee_of(call), callee_of(call))

    def methods(self, maker: Term) -> Sequence[Term]:
        """Returns the calls that were made on objects of the class that `maker` gives."""
        return self._methods.get(self.class_of(maker), ())

    def makers(self, maker: Term) -> list[Term]:
        """Returns the calls that made objects of the class that `maker` gives."""
        return list(self._makers.get(self.class_of(maker), [maker]))

    def continued(self, scenario: Term, method: Term) -> Term:
        """Puts what the last call returns to use, as the object of `method`."""
        *earlier, last = scenario.parts
        if terms.maker_of(scenario):
            return self.rebuilt(scenario, [*earlier, terms.substituted(method, terms.OBJECT, last, self.language)])
        return self.rebuilt(scenario, [*earlier, last, method], [*scenario.labels[:-1], RECEIVER, ""])

    def scalar(self, value: Value) -> Term:
        return terms.scalar(value, self.language)

    def rebuilt(self, term: Term, parts: Iterable[Term], labels: Sequence[str] | None = None) -> Term:
        listed = term.labels if labels is None else labels
        return terms.compound(term.kind, str(term.value or ""), list(parts), listed, self.language)

    def with_entry(self, record: Term, key: Term, value: Term) -> Term:
        pair = terms.compound("pair", "", [key, value], (), self.language)
        return self.rebuilt(record, [*(kept for kept in record.parts if kept.parts[0] != key), pair])

    def as_iterator(self, term: Term) -> Term | None:
        """A text or a range passes for an iterable only where the change speaks of one."""
        is_wanted = term.kind in terms.SEQUENCES or any("iter" in word for word in self.clues.near_words)
        is_iterable = term.kind in terms.SEQUENCES or (type(term.value) is str and term.kind == "scalar")
        if self.language != "python" or self.material.stays_near or not is_wanted:
            return None
        return terms.compound("call", "iter", [term], [""], "python") if is_iterable or term.value == "range" else None

    def compared(self, place: Place) -> list[Term]:
        values = (
            [*self.clues.compared.get(str(place[-1]), ()), *self.fixed_parts.choices.get(place, ())] if place else []
        )
        return list(map(self.scalar, values))

    def unused_keywords(self, call: Term) -> list[str]:
        name = callee_of(call)
        declared, given = self.material.optional.get(name, {}), self._keywords.get(name, {})
        takes_any = not given.keys() <= declared.keys() and not self.material.stays_near
        known = [*declared, *given, *(self.clues.near.options if takes_any else ())]
        return [keyword for keyword in dict.fromkeys(known) if keyword not in call.labels and keyword[0] != "_"]

    def for_keyword(self, callee: str, keyword: str) -> list[Offer]:
        """Returns values for it, or else its default, which is then to be edited."""
        place, default = (callee, keyword), self.material.optional.get(callee, {}).get(keyword, Term("None"))
        offers = list(map(Offer, [*self.compared(place), *self.donors(place)]))
        if offers or default.text != "None" or self.material.stays_near:
            return offers or [Offer(default)]
        empty = terms.compound("list", "", (), (), self.language)
        guesses = self.donors(("keyword", keyword)) or [*map(self.scalar, _FOR_NONE), empty]
        return [Offer(guess, is_guessed=True) for guess in guesses]

    def takes_options(self, place: Place) -> bool:
        entries = self.donors((*place[:4], "entry"))
        return is_for_options(place, self.material.options_at) or any(
            is_name(pair.parts[0].value) for pair in entries[:5]
        )

    def for_option(self, name: str) -> list[Offer]:
        known = [*self.compared(("field", name)), *self.donors(("field", name))]
        return list(map(Offer, known)) or [Offer(self.scalar(value), is_guessed=True) for value in (True, False)]

    def _learn(self, term: Term, place: Place, known: set[tuple[Place, str]]) -> None:
        if term.kind in CALLS:
            name = callee_of(term)
            self.fewest[name] = min(term.labels.count(""), self.fewest.get(name, len(term.parts)))
            self._keywords.setdefault(name, {}).update(dict.fromkeys(filter(None, term.labels)))
        for at, (part, inner) in enumerate(parts_of(term, place)):
            if (inner, part.text) not in known and part.text != RECEIVER:
                known.add((inner, part.text))
                keyword = term.labels[at] if term.kind in CALLS else ""
                for shown in (inner, *[("keyword", keyword)] * bool(keyword)):
                    donors = self._donors.setdefault(shown, [])
                    donors += [part] * (len(donors) < _MOST_DONORS)
                self._learn(part, inner, known)
