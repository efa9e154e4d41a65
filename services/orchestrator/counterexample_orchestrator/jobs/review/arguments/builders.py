"""An argument's builder: the plain data that the search makes and shrinks, and the source code that this stands for.

A call is run as source, so what a report shows is what was run. Data is only ever scalars and lists.
"""

import json
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Choices, Domain, Fixed, Integers, Sequences
from counterexample_orchestrator.spec.values import Value

Kind = Literal["scalar", "list", "tuple", "set", "dict", "pair", "call", "method", "attribute", "lines", "other"]
# How a scalar is written, where its value does not tell. A quoted number is a Decimal's argument.
Style = Literal["", "bytes", "bigint", "quoted"]

_BRACKETS = {"list": "[]", "tuple": "()", "set": "{}", "dict": "{}", "call": "()"}
_LISTED = ("list", "tuple", "set")
# These are Python's special methods as people write them, with the object first among the parts.
_FUNCTIONS = ("len", "str", "repr", "hash", "bool", "iter", "reversed", "next", "abs", "int", "float")
_SIGNS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_SIGNS |= {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_OPERATORS = {
    **{f"__{name}__": f"{name}({{}})" for name in _FUNCTIONS},
    **{f"__{name}__": f"({{}} {sign} {{}})" for name, sign in _SIGNS.items()},
    "__getitem__": "{}[{}]",
    "__contains__": "({1} in {0})",
}


class Term(NamedTuple):
    """An expression in a test or a docstring."""

    text: str
    kind: Kind = "other"
    value: Value = None  # of a scalar; of a call, what is called; of a method or an attribute, its name
    parts: tuple["Term", ...] = ()
    labels: tuple[str, ...] = ()  # of a call: each part's keyword, if it has one
    style: Style = ""


NO_TERM = Term("")


class Mismatch(Exception):
    pass


@dataclass(frozen=True)
class Scalar:
    domain: Domain
    style: Style = ""

    def write(self, value: Value, language: str) -> str:
        if self.style == "bytes":
            return repr(str(value).encode("latin-1"))
        return f"{value}n" if self.style == "bigint" else literal(str(value) if self.style else value, language)

    def read(self, term: Term) -> Value:
        values = [term.value] if term.kind == "scalar" and self.style in (term.style, "quoted") else []
        if values and (self.style == "quoted" or type(term.value) is int):
            with suppress(TypeError, ValueError, OverflowError):
                values.append(float(term.value))
        for value in filter(domains.checker(self.domain), values):
            return value
        raise Mismatch


@dataclass(frozen=True)
class Written:
    """One of these expressions, such as an enum's members. An empty one is an argument that is left out."""

    texts: tuple[str, ...]

    @cached_property
    def domain(self) -> Domain:
        return Integers(0, len(self.texts) - 1)

    def write(self, value: Value, language: str) -> str:
        return self.texts[int(value)]

    def read(self, term: Term) -> Value:
        for at, text in enumerate(self.texts):
            if term.text == text or term.text.endswith(f".{text}"):
                return at
        raise Mismatch


@dataclass(frozen=True)
class Many:
    kind: Kind
    element: "Builder"
    least: int = 0
    most: int | None = None

    @cached_property
    def domain(self) -> Domain:
        return Sequences(self.element.domain, list, self.least, self.most)

    def write(self, value: Value, language: str) -> str:
        texts = [self.element.write(member, language) for member in value]
        return _joined(self.kind, list(dict.fromkeys(texts)) if self.kind == "set" else texts)

    def read(self, term: Term) -> Value:
        _expect(term, self.kind)
        return list(map(self.element.read, term.parts))


@dataclass(frozen=True)
class Group:
    """A fixed number of parts: a tuple, a record, a map's entry, or a call."""

    kind: Kind
    parts: tuple["Builder", ...]
    # A record's keys; or a call's keywords, with an empty one for a part that goes by position.
    labels: tuple[str, ...] = ()
    callee: str = ""

    @cached_property
    def domain(self) -> Domain:
        return Fixed(tuple(part.domain for part in self.parts), list)

    def write(self, value: Value, language: str) -> str:
        texts = [builder.write(member, language) for builder, member in zip(self.parts, value, strict=True)]
        if self.kind == "dict" and self.labels:
            keys = (literal(label, language) for label in self.labels)
            texts = [entry(key, text, language) for key, text in zip(keys, texts, strict=True) if text]
        return composed(self.kind, self.callee, texts, self.labels, language)

    def read(self, term: Term) -> Value:
        _expect(term, self.kind)
        if self.kind == "call" and term.value.rpartition(".")[2] != self.callee.rpartition(".")[2]:
            raise Mismatch
        return [builder.read(part) for builder, part in zip(self.parts, self.matched(term), strict=True)]

    def matched(self, term: Term) -> list[Term]:
        if self.kind == "dict":
            keys = [pair.parts[0].value for pair in term.parts]
            return matched([pair.parts[1] for pair in term.parts], keys, self.labels)
        return matched(term.parts, term.labels or [""] * len(term.parts), self.labels or [""] * len(self.parts))


@dataclass(frozen=True)
class Either:
    """Its data is an option's number, and then that option's data."""

    options: tuple["Builder", ...]

    @cached_property
    def domain(self) -> Domain:
        return domains.OneOf(
            tuple(Fixed((Choices((at,)), option.domain), list) for at, option in enumerate(self.options))
        )

    def write(self, value: Value, language: str) -> str:
        return self.options[int(value[0])].write(value[1], language)

    def read(self, term: Term) -> Value:
        is_unlike = [getattr(option, "kind", "") != term.kind for option in self.options]
        for at in sorted(range(len(self.options)), key=is_unlike.__getitem__):
            with suppress(Mismatch):
                return [at, self.options[at].read(term)]
        raise Mismatch


Builder = Scalar | Written | Many | Group | Either

LEFT_OUT = Written(("",))


def either(builders: Iterable[Builder]) -> Builder:
    """Scalars need no number to tell them apart."""
    options = list(dict.fromkeys(option for builder in builders for option in options_of(builder)))
    plain = [option.domain for option in options if isinstance(option, Scalar) and not option.style]
    texts = [text for option in options if isinstance(option, Written) for text in option.texts]
    merged: list[Builder] = [Scalar(domains.one_of(plain))] if plain else []
    merged += [Written(tuple(dict.fromkeys(texts)))] if texts else []
    merged += [option for option in options if isinstance(option, Many | Group) or getattr(option, "style", False)]
    return merged[0] if len(merged) == 1 else Either(tuple(merged))


def options_of(builder: Builder) -> list[Builder]:
    if isinstance(builder, Scalar):
        return [Scalar(alternative, builder.style) for alternative in domains.alternatives(builder.domain)]
    if isinstance(builder, Either):
        return [inner for option in builder.options for inner in options_of(option)]
    return [Written((text,)) for text in builder.texts] if isinstance(builder, Written) else [builder]


def optional(builder: Builder | None) -> Builder:
    return Either((LEFT_OUT, builder)) if builder else LEFT_OUT


def matched(given: Sequence[Term], keywords: Sequence[Value], names: Sequence[str]) -> list[Term]:
    """Returns a term for each name, with NO_TERM where none is given. Raises Mismatch."""
    terms = [NO_TERM] * len(names)
    for at, (term, keyword) in enumerate(zip(given, keywords, strict=True)):
        if (keyword not in names) if keyword != "" else at >= len(names):
            raise Mismatch
        terms[names.index(keyword) if keyword != "" else at] = term
    return terms


def composed(kind: Kind, callee: str, texts: Sequence[str], labels: Sequence[str], language: str) -> str:
    """Returns the source of an expression from that of its parts. A method's or an attribute's first is its object."""
    match kind:
        case "pair":
            return entry(texts[0], texts[1], language)
        case "call":
            return callee + _joined(kind, arguments(texts, labels, language))
        case "attribute":
            return f"{texts[0]}.{callee}"
        case "method" if _OPERATORS.get(callee, "").count("{") == len(texts) and all(texts):
            return _OPERATORS[callee].format(*texts)
        case "method":
            member = "" if callee in ("", "__call__") else f".{callee}"
            return composed("call", texts[0] + member, texts[1:], labels[1:], language)
    return _joined(kind, list(filter(None, texts)))


def arguments(texts: Sequence[str], labels: Sequence[str], language: str) -> list[str]:
    """Returns the arguments, without those that are left out. In Python, none can follow such a gap by position."""
    labels = labels or [""] * len(texts)
    if language != "python":
        count = max((at + 1 for at, text in enumerate(texts) if text), default=0)
        return [text or "undefined" for text in texts[:count]]
    listed, has_gap = [], False
    for text, label in zip(texts, labels, strict=True):
        has_gap |= not text
        if text and (label or not has_gap):
            listed.append(f"{label}={text}" if label else text)
    return listed


def literal(value: object, language: str) -> str:
    if language == "python":
        return f"float('{value}')" if type(value) is float and not math.isfinite(value) else repr(value)
    return json.dumps(value, ensure_ascii=not (isinstance(value, str) and value.isprintable()))


def entry(key: str, value: str, language: str) -> str:
    is_computed = language != "python" and (key == '"__proto__"' or not (key.startswith('"') or key.isdigit()))
    return f"[{key}]: {value}" if is_computed else f"{key}: {value}"


def _joined(kind: Kind, texts: Sequence[str]) -> str:
    if kind == "lines":
        return "\n".join(filter(None, texts))
    if kind == "set" and not texts:
        return "set()"
    opening, closing = _BRACKETS[kind][0], _BRACKETS[kind][1]
    return f"{opening}{', '.join(texts)}{',' * (kind == 'tuple' and len(texts) == 1)}{closing}"


def _expect(term: Term, kind: Kind) -> None:
    if term.kind != kind and not (term.kind in _LISTED and kind in _LISTED):
        raise Mismatch
