"""A recorded call as a tree of terms, as the source that makes it again, and as an input for the shrinker.

A recorder sends a term as ["scalar", value], ["bytes", text], ["other", source], ["source", Python to be parsed], or
[kind, callee or member, parts, keywords]. A scenario is a term of the kind "lines": any statements that set the scene,
then perhaps an object and earlier calls on it, and last the call itself. Its label "obj" marks the object.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, get_args

from counterexample.python_syntax import parse_expression
from counterexample_orchestrator.jobs.review.arguments import builders
from counterexample_orchestrator.jobs.review.arguments.builders import Builder, Group, Kind, Many, Scalar, Term, Written
from counterexample_orchestrator.jobs.review.calling import RECEIVER, Calling, Form, Texts
from counterexample_orchestrator.jobs.review.comparing.confirm import Inputs
from counterexample_orchestrator.jobs.review.python.usages import term_of
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Domain, Floats, Integers, Sequences
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value

CALLS, SEQUENCES = ("call", "method"), ("list", "tuple", "set")
OBJECT = Term(RECEIVER)

_ASSIGNMENT = re.compile(r"(obj|arg\d+) = (.*)", re.DOTALL)
_MAKER = re.compile(r"obj = (?:new )?(?:[\w$]+\.)*([\w$]+)\(")
_TEMPORARY_FILE = re.compile(r"""Path\(gettempdir\(\), '[^']+'\)""")


def scalar(value: Value, language: str, style: builders.Style = "") -> Term:
    return Term(Scalar(domains.NOTHING, style).write(value, language), "scalar", value, style=style)


def compound(kind: Kind, callee: str, parts: Sequence[Term], labels: Sequence[str], language: str) -> Term:
    text = builders.composed(kind, callee, [part.text for part in parts], labels, language)
    return Term(text, kind, callee, tuple(parts), tuple(labels))


def read(sent: Any, language: str) -> Term:
    """Raises ValueError or SyntaxError, since the project's code could have changed what the jail sends."""
    match sent:
        case ["scalar", None | int() | float() | str() as value]:
            return scalar(value, language)
        case ["bytes", str(text)]:
            return scalar(text, language, "bytes")
        case ["other", str(source)] if "\n" not in source:
            return Term(source)
        case ["source", str(source)]:
            return term_of(parse_expression(source))
        case [kind, str(callee), list(parts), list(labels)] if kind in get_args(Kind):
            return compound(kind, callee, [read(part, language) for part in parts], list(map(str, labels)), language)
    raise ValueError


def within(term: Term) -> Iterator[Term]:
    yield term
    for part in term.parts:
        yield from within(part)


def is_text(term: Term) -> bool:
    return term.kind == "scalar" and type(term.value) is str and not term.style


def callee_of(call: Term) -> str:
    """A function has one name, whether it is called alone or as its module's member."""
    return str(call.value).rpartition(".")[2].rpartition(" ")[2]


def maker_of(scenario: Term) -> Term | None:
    """Returns the line that makes the scenario's object, if it has one."""
    return scenario.parts[scenario.labels.index(RECEIVER)] if RECEIVER in scenario.labels else None


def beginnings(scenario: Term, language: str) -> Iterator[Term]:
    """Yields the scenario cut off after the line that makes its object, and after each later one but the last."""
    for end in range(scenario.labels.index(RECEIVER), len(scenario.parts) - 1) if RECEIVER in scenario.labels else ():
        yield compound("lines", "", scenario.parts[: end + 1], [*scenario.labels[:end], ""], language)


def substituted(term: Term, old: Term, new: Term, language: str) -> Term:
    if term.text == old.text or not term.parts:
        return new if term.text == old.text else term
    parts = [substituted(part, old, new, language) for part in term.parts]
    return compound(term.kind, str(term.value or ""), parts, term.labels, language)


def texts_of(scenario: Term, language: str) -> Texts:
    """Returns the statements and the call. A container that the call is given has a name, so that it can be seen."""
    *earlier, call = (
        f"{label} = {line.text}" if label else line.text
        for line, label in zip(scenario.parts, scenario.labels, strict=True)
    )
    last = scenario.parts[-1]
    named = {at: part for at, part in enumerate(last.parts) if part.kind in ("list", "dict", "set") and part.parts}
    if named:
        texts = [f"arg{at}" if at in named else part.text for at, part in enumerate(last.parts)]
        call = builders.composed(last.kind, str(last.value), texts, last.labels, language)
    return (*earlier, *(f"arg{at} = {part.text}" for at, part in named.items()), call)


class RecordedCalling(Calling):
    """Both versions run the same source, so there are no slots and the form does not matter."""

    def __init__(self, language: str, observers: Mapping[str, Sequence[str]] = {}) -> None:
        """`observers` has, by the function that makes an object, the calls that show what state that is in."""
        super().__init__(language, (), False, ())
        self._observers = observers

    def observed(self, texts: Texts) -> list[str]:
        files = dict.fromkeys(_TEMPORARY_FILE.findall("".join(texts)))
        names = [made[1] for made in map(_ASSIGNMENT.fullmatch, texts[:-1]) if made and "iter(" not in made[2]]
        makers = (made[1] for made in map(_MAKER.match, texts[:-1]) if made)
        calls = (call for maker in makers for call in self._observers.get(maker, ()) if call != texts[-1])
        return [*names, *(f"{file}.read_bytes()" for file in files), *calls]

    def script(self, texts: Texts, form: Form, named: Collection[str] | None = None) -> tuple[list[str], str]:
        *statements, call = texts
        lines = []
        for at, statement in enumerate(statements):
            made = _ASSIGNMENT.fullmatch(statement)
            if made and named is not None and made[1] not in named:
                use = re.compile(rf"\b{made[1]}\b")
                if len(use.findall("\n".join(texts[at + 1 :]))) == 1 and (place := use.search(call)):
                    call = call[: place.start()] + made[2] + call[place.end() :]
                    continue
            lines.append(statement if self.language == "python" else f"{'const ' * bool(made)}{statement};")
        return lines, call


def shrinkable(
    scenario: Term, fewest: Mapping[str, int], fixed: Collection[Term], language: str
) -> tuple[Args, Inputs]:
    """Returns the scenario as plain data, among the inputs that have its shape or less.

    `fewest` has the fewest arguments that each function was given by position. The `fixed` terms stay.
    """
    builder, value = _tight(scenario, fewest, fixed)
    return (value,), Inputs(
        Space({"call": builder.domain}, []), lambda args: texts_of(_term(builder, args[0], language), language)
    )


def _tight(term: Term, fewest: Mapping[str, int], fixed: Collection[Term]) -> tuple[Builder, Value]:
    if term.kind == "scalar" and term not in fixed:
        return Scalar(_domain(term), term.style), term.value
    if not term.parts:
        return Written((term.text,)), 0
    sorts = {(part.kind, type(part.value), part.style) for part in term.parts}
    if (
        term.kind in ("list", "tuple")
        and sorts == {("scalar", type(term.parts[0].value), "")}
        and term.parts[0] not in fixed
    ):
        element = domains.one_of(list(map(_domain, term.parts)))
        return Many(term.kind, Scalar(element)), [part.value for part in term.parts]
    parts, values = [], []
    for at, part in enumerate(term.parts):
        builder, value = _tight(part, fewest, fixed)
        if term.kind == "pair" and at == 0 and (term in fixed or re.fullmatch(r"[A-Za-z_]\w{3,}", str(part.value))):
            builder, value = Written((part.text,)), 0  # It is the name of a field or an option.
        may_go = _may_go(term, at, fewest) and not (part.kind == "pair" and part in fixed)
        parts.append(builders.optional(builder) if may_go else builder)
        values.append([1, value] if may_go else value)
    return Group(term.kind, tuple(parts), term.labels, str(term.value or "")), values


def _may_go(term: Term, at: int, fewest: Mapping[str, int]) -> bool:
    if term.kind in CALLS:
        return bool(term.labels[at]) or at >= max(term.kind == "method", fewest.get(callee_of(term), len(term.parts)))
    if term.kind == "lines":
        return RECEIVER in term.labels[:at] and at < len(term.parts) - 1
    return term.kind not in ("pair", "attribute")


def _domain(term: Term) -> Domain:
    if type(term.value) is str:
        return Sequences(Characters("".join(dict.fromkeys(domains.PRINTABLE + term.value))), str)
    kinds: dict[type, Domain] = {
        int: Integers(),
        float: Floats(specials=("nan", "inf", "-inf")),
        bool: domains.BOOLEANS,
    }
    return kinds.get(type(term.value), domains.NOTHING)


def _term(builder: Builder, value: Value, language: str) -> Term:
    """Returns as much of the term as `texts_of` needs: the lines, and the parts of each."""
    if isinstance(builder, builders.Either):
        return _term(builder.options[int(value[0])], value[1], language)
    text = builder.write(value, language)
    if isinstance(builder, Many):
        return Term(text, builder.kind, parts=(builders.NO_TERM,))
    if not isinstance(builder, Group):
        return Term(text)
    parts = [_term(part, member, language) for part, member in zip(builder.parts, value, strict=True)]
    labels = builder.labels
    if builder.kind == "lines":
        labels = tuple(label for label, part in zip(labels, parts, strict=True) if part.text)
        parts = [part for part in parts if part.text]
    return Term(text, builder.kind, builder.callee, tuple(parts), labels)
