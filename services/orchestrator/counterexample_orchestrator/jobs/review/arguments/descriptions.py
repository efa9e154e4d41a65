"""Builders from declared types, and from the tests' arguments where those leave a gap."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from counterexample_orchestrator.jobs.review.arguments import builders
from counterexample_orchestrator.jobs.review.arguments.builders import (
    Builder,
    Group,
    Many,
    Mismatch,
    Scalar,
    Term,
    Written,
)
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Floats, Integers, Sequences
from counterexample_orchestrator.spec.type_hints import UNKNOWN, Description, Parameter
from counterexample_orchestrator.statement import guesses

_BYTES = Scalar(Sequences(Characters(domains.PRINTABLE + "\n\0\x7f\x80\xc3\xa9\xff"), str), "bytes")
_PLAIN = {
    "bool": Scalar(domains.BOOLEANS),
    "none": Scalar(domains.NOTHING),
    "bytes": _BYTES,
    "bigint": Scalar(Integers(), "bigint"),
    "quoted": Scalar(Floats(), "quoted"),
}
_FRACTIONS = re.compile(r"Math\.(?:round|trunc)|toFixed|toPrecision|isInteger|\d\.\d")
_NOT_FINITE = re.compile(r"\b(?:is_?nan|isinf|isfinite|nan|inf|infinity)\b", re.IGNORECASE)
_NOT_ARITHMETIC = re.compile(r"=>|&&|\|\|")
_USUAL: tuple[Domain, ...] = (domains.TEXT, Integers(), Sequences(Integers()))
# Room for a time in milliseconds. Nearer to 2^53, even a sum depends on the order of its terms.
_SCRIPT_INTEGERS = Integers(-(10**13), 10**13)
_MOST_WRITTEN, _LONGEST_FIXED = 40, 4


class BuilderFactory:
    def __init__(self, language: str, code: str, *, guesses_widely: bool = False) -> None:
        """`code` is the function's, and that of what it uses."""
        self.has_guessed = False
        self._language = language
        self._code = code
        self._guesses_widely = guesses_widely
        self._floats = Floats(specials=("nan", "inf", "-inf") if _NOT_FINITE.search(code) else ())
        self._integers = Integers() if language == "python" else _SCRIPT_INTEGERS

    def of_parameter(self, parameter: Parameter, terms: Sequence[Term]) -> Builder | None:
        """Returns the builder for the parameter when it is passed. None if nothing says how to make it."""
        terms = [term for term in terms if term.text]
        if parameter["type"] == UNKNOWN and not terms and "default" in parameter:
            return self._inferred([Term("", "scalar", parameter["default"])])
        builder = self.of_type(parameter["type"], terms)
        if builder or parameter["optional"] or parameter["type"] not in (UNKNOWN, ["any"]):
            return builder
        self.has_guessed = True
        if self._guesses_widely:
            return builders.either(map(self._of_guess, _USUAL))
        guess = guesses.from_name_and_use(parameter["name"], _NOT_ARITHMETIC.sub(";", self._code))
        return self._of_guess(guess) if guess else None

    def of_type(self, description: Description, terms: Sequence[Term]) -> Builder | None:
        return self._declared(description, terms) or (self._inferred(terms) if terms else None)

    def call(self, callee: str, parameters: Sequence[Parameter], terms: Sequence[Term] = ()) -> Builder | None:
        own = [term for term in terms if term.kind == "call" and term.value.endswith(callee.removeprefix("new "))]
        if own and any(parameter["passing"] == "spread" for parameter in parameters):
            return self._inferred(own)  # Only the examples say how many arguments it takes.
        parameters = [parameter for parameter in parameters if parameter["passing"] != "spread"]
        labels = tuple(parameter["name"] * (parameter["passing"] != "position") for parameter in parameters)
        return self._group(Group("call", (), labels, callee), parameters, own)

    def _group(self, outline: Group, parameters: Sequence[Parameter], terms: Sequence[Term]) -> Builder | None:
        named = replace(outline, labels=tuple(parameter["name"] for parameter in parameters))
        rows = []
        for term in terms:
            with suppress(Mismatch):
                rows.append(named.matched(term))
        parts = []
        for at, parameter in enumerate(parameters):
            builder = self.of_parameter(parameter, [row[at] for row in rows])
            if not (builder := builders.optional(builder) if parameter["optional"] else builder):
                return None
            parts.append(builder)
        return Group(outline.kind, tuple(parts), outline.labels, outline.callee)

    def _declared(self, description: Description, terms: Sequence[Term]) -> Builder | None:
        inside = [part for term in terms if term.kind in ("list", "tuple", "set") for part in term.parts]
        match description:
            case ["either", options]:
                made = [builder for option in options if (builder := self._declared(option, terms))]
                has_gap = len(made) < len(options)
                strays = [term for term in terms if has_gap and not any(_fits(builder, term) for builder in made)]
                made += [self._inferred(strays)] if strays else []
                return builders.either(made) if made else None
            case ["many", kind, element, least, most]:
                if builder := self._member(element, inside):
                    return Many(kind, builder, least or 0, most)
                return None if least or terms else Many(kind, Scalar(domains.NOTHING), 0, 0)
            case ["tuple", items]:
                rows = [term.parts for term in terms if len(term.parts) == len(items)]
                parts = [self._member(item, [row[at] for row in rows]) for at, item in enumerate(items)]
                is_python = self._language == "python"
                return Group("tuple" if is_python else "list", tuple(filter(None, parts))) if all(parts) else None
            case ["map", key, value]:
                pairs = [pair.parts for term in terms if term.kind == "dict" for pair in term.parts]
                if pairs and value in (UNKNOWN, ["any"]):  # it may well be a record
                    return None
                keys = self.of_type(key if key not in (UNKNOWN, ["any"]) else ["str", 0, None], [p[0] for p in pairs])
                values = self._member(value, [pair[1] for pair in pairs])
                return Many("dict", Group("pair", (keys, values))) if keys and values else None
            case ["call", callee, parameters]:
                return self.call(callee, parameters, terms)
            case ["record", parameters]:
                outline = Group("dict", (), tuple(parameter["name"] for parameter in parameters))
                return self._group(outline, parameters, [term for term in terms if term.kind == "dict"])
        return self._scalar(description, terms)

    def _member(self, description: Description, terms: Sequence[Term]) -> Builder | None:
        if description == UNKNOWN and not terms:
            self.has_guessed = True
            return Scalar(self._integers)
        return self.of_type(description, terms)

    def _scalar(self, description: Description, terms: Sequence[Term]) -> Builder | None:
        match description:
            case ["int", low, high]:
                return Scalar(Integers(low and math.ceil(low), high and math.floor(high)))
            case ["float", None, None]:
                return Scalar(self._floats)
            case ["float", low, high]:
                return Scalar(Floats(None if low is None else float(low), None if high is None else float(high)))
            case ["number"]:  # it is nearly always whole
                has_fractions = _FRACTIONS.search(self._code) or any(type(term.value) is float for term in terms)
                return Scalar(domains.one_of([self._integers, *[self._floats] * bool(has_fractions)]))
            case ["str", least, most]:
                return Scalar(Sequences(Characters(), str, least or 0, most))
            case ["written", [_, *_] as texts, *_]:
                return Written(tuple(map(str, texts)))
            case ["any"] if not terms:
                self.has_guessed = True
                return Scalar(domains.one_of([self._integers, domains.TEXT]))
        return _PLAIN.get(description[0])

    def _of_guess(self, domain: Domain) -> Builder:
        if isinstance(domain, Sequences) and domain.container is list:
            return Many("list", self._of_guess(domain.element))
        return Scalar(self._integers if isinstance(domain, Integers) else domain)

    def _inferred(self, terms: Sequence[Term]) -> Builder:
        """Returns a builder that is as wide as the terms' types."""
        alike: dict[object, list[Term]] = {}
        for term in terms:
            alike.setdefault((term.kind, (term.value, term.labels) if term.kind == "call" else ()), []).append(term)
        return builders.either(map(self._of_one_kind, alike.values()))

    def _of_one_kind(self, terms: list[Term]) -> Builder:
        first, inside = terms[0], [part for term in terms for part in term.parts]
        if first.kind == "scalar":
            return builders.either(map(self._like, terms))
        if first.kind in ("other", "method", "attribute") or not inside:
            return Written(tuple(dict.fromkeys(term.text for term in terms))[:_MOST_WRITTEN])
        if first.kind == "dict" and _are_records(terms):
            names = dict.fromkeys(pair.parts[0].value for pair in inside)
            counts = {name: sum(pair.parts[0].value == name for pair in inside) for name in names}
            fields = [{"name": name, "type": UNKNOWN, "optional": counts[name] < len(terms)} for name in names]
            return self._declared(["record", fields], terms) or Written((first.text,))
        is_even = all(len(term.parts) == len(first.parts) for term in terms)
        if first.kind in ("call", "pair") or (is_even and _is_record(terms)):
            columns = tuple(map(self._inferred, zip(*(term.parts for term in terms), strict=True)))
            return Group(first.kind, columns, first.labels, first.value or "")
        return Many(first.kind, self._inferred(inside))

    def _like(self, term: Term) -> Builder:
        kinds: dict[type, Domain] = {
            int: self._integers,
            float: self._floats,
            str: domains.TEXT,
            bool: domains.BOOLEANS,
        }
        if term.style:
            return _PLAIN[term.style]
        return Scalar(kinds.get(type(term.value), domains.NOTHING))


def common(old: Builder, new: Builder) -> Builder:
    """Returns what both versions' hints allow or, where they share nothing, what the old version's callers pass.

    Raises Mismatch for a record whose fields were renamed, removed or made necessary.
    """
    if old == new:
        return old
    if isinstance(old, Many) and isinstance(new, Many):
        return Many(old.kind, common(old.element, new.element), max(old.least, new.least), old.most)
    if isinstance(old, Group) and isinstance(new, Group):
        return _common_group(old, new) if (old.kind, old.callee) == (new.kind, new.callee) else old
    allowed, shared = builders.options_of(new), list[Builder]()
    for option in builders.options_of(old):
        akin = [candidate for candidate in allowed if type(candidate) is type(option)]
        if option in allowed:
            shared.append(option)
        elif isinstance(option, Many | Group):
            shared.append(common(option, akin[0]) if len(akin) == 1 else option)
    return builders.either(shared) if shared else old


def _common_group(old: Group, new: Group) -> Group:
    ones, others = (
        {label or at: part for at, (part, label) in enumerate(zip_longest(builder.parts, builder.labels))}
        for builder in (old, new)
    )
    needed = {name for name, part in others.items() if builders.LEFT_OUT not in builders.options_of(part)}
    if old.kind == "dict" and not needed <= ones.keys() <= others.keys():
        raise Mismatch
    return replace(old, parts=tuple(common(part, others.get(name, part)) for name, part in ones.items()))


def _fits(builder: Builder, term: Term) -> bool:
    with suppress(Mismatch):
        builder.read(term)
        return True
    return False


def _sort_of(term: Term) -> object:
    return term.kind, float if type(term.value) is int else type(term.value)


def _is_record(terms: Sequence[Term]) -> bool:
    parts = terms[0].parts
    is_mixed = len(terms) > 1 and all(list(map(_sort_of, term.parts)) == list(map(_sort_of, parts)) for term in terms)
    return 1 < len(parts) <= _LONGEST_FIXED and (
        terms[0].kind == "tuple" or (terms[0].kind == "list" and is_mixed and len(set(map(_sort_of, parts))) > 1)
    )


def _are_records(terms: Sequence[Term]) -> bool:
    """Dicts are records if their keys are words, and recur or have values of several types."""
    pairs = [pair.parts for term in terms for pair in term.parts]
    if not all(type(key.value) is str and key.kind == "scalar" and key.value.isidentifier() for key, _ in pairs):
        return False
    keys = {key.value for key, _ in pairs}
    return len({_sort_of(value) for _, value in pairs}) > 1 or max(map(len, keys)) > 1
