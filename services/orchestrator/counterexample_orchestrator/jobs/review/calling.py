"""How a function is called: its arguments' builders, its examples, and the source of a call in each version."""

import keyword
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from counterexample_orchestrator.jobs.review.arguments import builders, descriptions
from counterexample_orchestrator.jobs.review.arguments.builders import (
    NO_TERM,
    Builder,
    Group,
    Many,
    Mismatch,
    Scalar,
    Term,
)
from counterexample_orchestrator.jobs.review.arguments.descriptions import BuilderFactory
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Imports, Usage, words_in
from counterexample_orchestrator.spec.type_hints import UNKNOWN, Parameter
from counterexample_orchestrator.spec.values import Args

# The source of each argument, the receiver's first. An empty one is left out.
Texts = tuple[str, ...]
Signature = dict[str, Any]

RECEIVER = "obj"

_MOST_STEPS, _MOST_OBSERVERS, _MOST_EXAMPLES = 4, 6, 200


class CannotCall(Exception):
    pass


class Incomparable(Exception):
    """The new version cannot be called as the old one was."""


class Slot(NamedTuple):
    name: str
    builder: Builder
    variable: str
    is_spread: bool = False


class Example(NamedTuple):
    texts: Texts
    # This is None where the example fits no builder. It is then run as it is, and not shrunk.
    args: Args | None
    expected: Term | None = None
    is_documented: bool = False


class Form(NamedTuple):
    """How one version takes the arguments."""

    callee: str
    # For each argument in the order that it is passed: its slot, and its keyword if it needs one.
    passed: tuple[tuple[int, str], ...]
    is_property: bool = False


class Calling:
    def __init__(self, language: str, slots: Sequence[Slot], has_receiver: bool, observers: Sequence[str]) -> None:
        self.language = language
        self.slots = slots
        self.has_receiver = has_receiver
        self.examples: list[Example] = []
        self.is_guessed = self.is_guessed_widely = False
        # What a caller can see besides the result: the arguments as the call leaves them, and the object's answers.
        self._after = [*(slot.variable for slot in slots if _may_change(slot.builder)), *observers]

    def observed(self, texts: Texts) -> list[str]:
        """How far an iterator was read is no part of a result, even where a container holds it."""
        lazy = {slot.variable for slot, text in zip(self.slots, texts, strict=True) if "iter(" in text}
        return [view for view in self._after if view not in lazy - {RECEIVER}]

    def write(self, args: Args) -> Texts:
        return tuple([slot.builder.write(value, self.language) for slot, value in zip(self.slots, args, strict=True)])

    def script(self, texts: Texts, form: Form, named: Collection[str] | None = None) -> tuple[list[str], str]:
        """Returns the statements and the call. Given `named`, only those variables are made, where that is possible."""
        is_python, lines, uses, callee = self.language == "python", [], [], form.callee
        for slot, text in zip(self.slots, texts, strict=True):
            first, *steps = text.split("\n")
            is_named = bool(text and (steps or named is None or slot.variable in named))
            if is_named:
                lines += [f"{slot.variable} = {first}", *steps] if is_python else [f"const {slot.variable} = {first};"]
                lines += [] if is_python else [f"{step};" for step in steps]
            elif slot.variable == RECEIVER and callee.startswith(f"{RECEIVER}."):
                callee = text + callee.removeprefix(RECEIVER)
            use = slot.variable if is_named else text
            uses.append((f"{'*' if is_python else '...'}{use}" if is_named else text[1:-1]) if slot.is_spread else use)
        listed = builders.arguments(
            [uses[at] for at, _ in form.passed], [label for _, label in form.passed], self.language
        )
        return lines, callee if form.is_property else f"{callee}({', '.join(listed)})"

    def form_for(self, name: str, form: Form) -> Form:
        """Returns the form of a plain function that takes the same arguments, any object first."""
        return Form(name, (*[(0, "")] * self.has_receiver, *form.passed))


def form_of(definition: Definition, signature: Signature, calling: Calling, first: Signature) -> Form:
    """`first` is the signature that the slots were made from. Raises Incomparable."""
    own, slots = signature["parameters"], first["parameters"]
    if (signature["kind"] in ("method", "property")) != calling.has_receiver:
        raise Incomparable("it has become a method, or stopped being one")
    names = [slot["name"] for slot in slots]
    by_name = {*names} <= {parameter["name"] for parameter in own}
    if not by_name and len(own) != len(slots):
        raise Incomparable("its parameters have changed")
    # Those that kept their names may have changed places; the renamed are taken in their order.
    renamed = (at for at, name in enumerate(names) if all(parameter["name"] != name for parameter in own))
    passed, has_gap = [], False
    has_spread = any(parameter["passing"] == "spread" for parameter in own)
    for parameter in own:
        at = names.index(parameter["name"]) if parameter["name"] in names else next(renamed, None)
        if at is None and not (parameter["optional"] or parameter["passing"] == "spread"):
            raise Incomparable(f"it has a new parameter, {parameter['name']}, with no default")
        if at is not None and _is_another(slots[at], parameter):
            raise Incomparable(f"{parameter['name']} has taken the place of {names[at]}")
        if at is None:
            has_gap = True
        elif has_gap and parameter["passing"] in ("position", "spread"):
            raise Incomparable("its parameters have changed")
        else:
            may_be_absent = has_gap or (slots[at]["optional"] and not has_spread)
            is_named = parameter["passing"] == "keyword" or (parameter["passing"] == "either" and may_be_absent)
            passed.append((at + calling.has_receiver, parameter["name"] * is_named))
    constructor = definition.owner if calling.language == "python" else f"new {definition.owner}"
    callees = {"constructor": constructor, "function": local_name(definition)}
    callee = callees.get(signature["kind"], f"{RECEIVER}.{definition.own_name}")
    return Form(callee, tuple(passed), signature["kind"] == "property")


def _is_another(old: Parameter, new: Parameter) -> bool:
    """Says whether the new parameter is another thing, as `user: User` is in place of `user_id: int`."""
    kinds = {old["type"][0], new["type"][0]}
    return old["name"] != new["name"] and len(kinds) > 1 and kinds.isdisjoint(("unknown", "any", "either"))


def check_constructors(before: Signature, after: Signature) -> None:
    """Raises Incomparable. JavaScript builds an object from any arguments, so a misfit would pass for a change."""
    old, new = (dict(_constructors(signature)) for signature in (before, after))
    for callee in old.keys() & new.keys():
        names = [parameter["name"] for parameter in old[callee]]
        has_moved = any(names.index(kept["name"]) != at for at, kept in enumerate(new[callee]) if kept["name"] in names)
        needs_more = not all(added["optional"] for added in new[callee][len(names) :])
        if has_moved or needs_more or len(new[callee]) < len(names):
            raise Incomparable(f"the parameters of `{callee}` have changed")


def _constructors(part: object) -> Iterator[tuple[str, list[Parameter]]]:
    match part:
        case ["call", str(callee), list(parameters)]:
            yield callee, parameters
    for child in part.values() if isinstance(part, dict) else part if isinstance(part, list) else ():
        yield from _constructors(child)


def local_name(definition: Definition) -> str:
    return "defaultExport" if definition.name == "default" else definition.name


class Evidence(NamedTuple):
    """All that tells what a function takes."""

    signature: Signature
    # The other version's, if it has one.
    other: Signature | None
    usages: Sequence[Usage]
    constructions: Sequence[Term]
    imports: Imports
    code: str
    # Parameters that a requirement names, and that are therefore always passed.
    required: Collection[str] = ()
    # A parameter that nothing tells of gets every usual type, and the old version sorts them out.
    guesses_widely: bool = False


def calling_of(definition: Definition, language: str, evidence: Evidence) -> Calling:
    """Raises CannotCall."""
    signature = evidence.signature
    factory = BuilderFactory(language, evidence.code, guesses_widely=evidence.guesses_widely)
    parameters = signature["parameters"]
    rows = [(usage, row) for usage in evidence.usages if (row := _row(usage.call, parameters)) is not None]
    has_receiver = signature["kind"] in ("method", "property")
    taken = {RECEIVER, "oracle", *evidence.imports, *words_in(definition.name), *_BUILT_IN}
    slots, observers, names = [], list[str](), [parameter["name"] for parameter in parameters]
    if has_receiver:
        receiver, observers = _receiver(definition, evidence, factory)
        slots.append(Slot(f"{RECEIVER}$" if RECEIVER in names else RECEIVER, receiver, RECEIVER))
    has_spread = any(parameter["passing"] == "spread" for parameter in parameters)
    for at, parameter in enumerate(parameters):
        name, is_spread = parameter["name"], parameter["passing"] == "spread"
        builder = _builder(at, [row[at] for _, row in rows], evidence, factory)
        if not builder and not (parameter["optional"] or is_spread):
            what = "has no type" if parameter["type"] == UNKNOWN else "is of a type that cannot be built"
            raise CannotCall(f"{name} {what}, and no test shows a value for it")
        is_needed = name in evidence.required or (has_spread and parameter["passing"] != "keyword")
        if not builder or (parameter["optional"] and not is_needed):
            builder = builders.optional(builder)
        slots.append(Slot(name, builder, f"{name}_" if name in taken or keyword.iskeyword(name) else name, is_spread))
    calling = Calling(language, slots, has_receiver, observers)
    calling.is_guessed = factory.has_guessed
    calling.is_guessed_widely = factory.has_guessed and evidence.guesses_widely
    for usage, row in rows:
        if receiver_term := usage.receiver or next(iter(evidence.constructions), None) or not has_receiver:
            terms = [receiver_term, *row] if isinstance(receiver_term, Term) and has_receiver else row
            is_as_given = bool(usage.receiver) or not has_receiver
            example = Example(tuple(term.text for term in terms), _read(slots, terms), None, usage.is_documented)
            calling.examples.append(example._replace(expected=usage.expected if is_as_given else None))
    calling.examples.sort(key=lambda example: example.is_documented)
    distinct = {example.texts: example for example in calling.examples}
    calling.examples = list(distinct.values())[:_MOST_EXAMPLES]
    return calling


_BUILT_IN = ("set", "iter", "float", "range", "len", "str", "int", "list", "dict", "sum", "max", "min", "type", "test")


def _builder(at: int, terms: Sequence[Term], evidence: Evidence, factory: BuilderFactory) -> Builder | None:
    """A hint that the change adds counts for the old version too."""
    own, others = evidence.signature["parameters"], evidence.other["parameters"] if evidence.other else []
    named = [other for other in others if other["name"] == own[at]["name"]]
    hinted = [
        parameter for parameter in (own[at], *(named or others[at : at + 1])) if parameter["type"] != UNKNOWN
    ] or [own[at]]
    if own[at]["passing"] == "spread":
        return factory.of_type(["many", "list", hinted[0]["type"], 0, 5], [term for term in terms if term.text])
    made = [builder for parameter in hinted if (builder := factory.of_parameter(parameter, terms))]
    try:
        return descriptions.common(made[0], made[-1]) if made else None
    except Mismatch:
        raise Incomparable(f"the fields of {own[at]['name']} have changed") from None


def _receiver(definition: Definition, evidence: Evidence, factory: BuilderFactory) -> tuple[Builder, list[str]]:
    """Returns a builder of an object and a few calls on it, and the calls that show its state afterwards."""
    signature = evidence.signature
    terms = [*evidence.constructions, *filter(None, (usage.receiver for usage in evidence.usages))]
    if not (made := factory.of_type(signature["receiver"], terms)):
        raise CannotCall(f"a {definition.owner} cannot be built from its constructor's types, and no test builds one")
    steps, observers = [], []
    for name, parameters in signature.get("steps", {}).items():
        if step := factory.call(f"{RECEIVER}.{name}", parameters):
            steps.append(step)
        if all(parameter["optional"] for parameter in parameters):
            observers.append(f"{RECEIVER}.{name}()")
    earlier = Many("lines", builders.either(steps), 0, _MOST_STEPS) if steps else builders.LEFT_OUT
    return Group("lines", (made, earlier)), observers[:_MOST_OBSERVERS]


def _row(call: Term, parameters: Sequence[Parameter]) -> list[Term] | None:
    """Returns a term for each parameter, or None for a call that does not fit them."""
    parts, labels = list(call.parts), list(call.labels)
    spread = next((at for at, parameter in enumerate(parameters) if parameter["passing"] == "spread"), None)
    if spread is not None and spread <= (end := labels.count("")):
        rest = parts[spread:end]
        parts[spread:end] = [Term(f"[{', '.join(term.text for term in rest)}]", "list", parts=tuple(rest))]
        labels[spread:end] = [""]
    with suppress(Mismatch):
        row = builders.matched(parts, labels, [parameter["name"] for parameter in parameters])
        absent = (parameter for term, parameter in zip(row, parameters, strict=True) if not term.text)
        if all(parameter["optional"] or parameter["passing"] == "spread" for parameter in absent):
            return row
    return None


def _read(slots: Sequence[Slot], terms: Sequence[Term]) -> Args | None:
    values = []
    for slot, term in zip(slots, terms, strict=True):
        if slot.name == RECEIVER and isinstance(slot.builder, Group) and slot.builder.kind == "lines":
            steps = NO_TERM if slot.builder.parts[1] == builders.LEFT_OUT else Term("", "lines")
            term = Term(term.text, "lines", parts=(term, steps))
        try:
            values.append(slot.builder.read(term))
        except Mismatch:
            return None
    return tuple(values)


def _may_change(builder: Builder) -> bool:
    """How far an iterator was read is no part of a result."""
    options = (option for option in builders.options_of(builder) if getattr(option, "callee", "") != "iter")
    return not all(isinstance(option, Scalar | builders.Written) for option in options)


def names_used(texts: Sequence[str]) -> set[str]:
    """Returns the names that the code uses outside its strings."""
    return words_in(re.sub(r"""'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|\.\w+""", "", "\n".join(texts)))
