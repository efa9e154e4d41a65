"""From the user's files to a Spec. A model is not needed, but what one has read can be added."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.text_files import plain_spaces
from counterexample_orchestrator.problem import (
    answer_kinds,
    assumptions,
    compiling,
    domains,
    expressions,
    judging,
    non_finite,
    prose,
    requirements,
    statement,
)
from counterexample_orchestrator.problem.answers import DEFAULT_TOLERANCE
from counterexample_orchestrator.problem.constraints import Constraint, Place
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.examples import Example
from counterexample_orchestrator.problem.expressions import Expression
from counterexample_orchestrator.problem.outline import Material, Outline
from counterexample_orchestrator.problem.quotes import overlaps
from counterexample_orchestrator.problem.shapes import choice as shapes
from counterexample_orchestrator.problem.signatures.model import Target
from counterexample_orchestrator.problem.space import Contradiction, Space
from counterexample_orchestrator.problem.spec import Parameter, Spec, Tools
from counterexample_orchestrator.problem.submission import Submission, apply_spec_file

__all__ = ["Submission", "Supplement", "has_several_answers", "understand"]

DEFAULT_TIME_LIMIT = 2.0
DEFAULT_MEMORY_LIMIT_MIB = 256
MAX_REQUIREMENTS = requirements.MAX_REQUIREMENTS


class Supplement(NamedTuple):
    """What a model read and the parser did not. problem/reading.py has checked it."""

    types: Mapping[str, Domain] = {}
    constraints: Sequence[Constraint] = ()
    inexpressible: Sequence[str] = ()
    # What the examples share by chance. It is searched first, and no longer assumed.
    coincidences: Sequence[str] = ()
    examples: Sequence[Example] = ()
    any_order: bool = False
    tolerance: float = 0
    several_answers: bool = False


def understand(submission: Submission, supplement: Supplement | None = None) -> Spec:
    """Raises InvalidInput, with one plain message, for anything that cannot be attacked."""
    submission, declared = apply_spec_file(submission)
    added = supplement or Supplement()
    targets = shapes.targets(submission, declared)
    texts = [submission.problem.text] if submission.problem else []
    texts = _distinct_texts([*texts, *(target.function.documentation for target in targets)])
    whole_text = "\n\n".join(texts)

    user_text = " ".join([*submission.requirements, *declared.requirements, *declared.types])
    material = Material(
        targets, texts, declared.types, declared.examples, declared.input, user_text, added.types, added.examples
    )
    outline = shapes.outline(material, submission)
    specials = non_finite.allowed(whole_text, outline.examples)
    parameters = [
        each._replace(domain=non_finite.admit(each.domain, specials)) if specials else each
        for each in outline.parameters
    ]
    types, shown = {parameter.name: parameter.domain for parameter in parameters}, list(outline.examples)

    reading = _read_statement([] if outline.calling.is_opaque else texts, outline)
    structure = [each for each in outline.structure if each.force == "required"]
    required = [*structure, *_lifted(reading.constraints, outline)]
    required += _users(declared.requirements, submission.requirements, outline)
    required += [each for each in added.constraints if all(each.expression != other.expression for other in required)]
    required = [each for each in required if not _is_waived(each, submission.waived, structure)]
    read_elsewhere = [each.quote for each in (*structure, *added.constraints)]
    unread = [line for line in reading.not_understood if not any(overlaps(line, quote) for quote in read_elsewhere)]
    unread += [quote for quote in added.inexpressible if not any(overlaps(line, quote) for line in unread)]
    any_order = added.any_order or prose.frees_the_order(whole_text)
    terms = judging.read(whole_text)
    tolerance = max(terms.tolerance or DEFAULT_TOLERANCE, added.tolerance)
    comparison = answer_kinds.comparison(targets, outline, whole_text, tolerance)
    comparison = comparison._replace(
        tolerance=comparison.tolerance if declared.tolerance is None else declared.tolerance,
        any_order=any_order if declared.any_order is None else declared.any_order,
    )
    allowed = _within_language_limits(Space(types, required), types, parameters, targets, shown)
    fair, shaped = _assume(allowed, types, outline, whole_text, added.coincidences, submission.waived)
    if submission.validator or outline.calling.is_opaque:  # the user's own programs say what is legal
        fair = allowed
    shaped = allowed if outline.calling.is_opaque else shaped
    own_bounds = _users(declared.reference_requirements, submission.reference_requirements, outline)
    flags, headers = compiling.flags_and_headers(submission.compiler_flags, submission.headers)
    spec = Spec(
        solution=targets[0],
        reference=targets[1] if len(targets) > 1 else None,
        parameters=tuple(parameters),
        examples=tuple(shown),
        generators=tuple(declared.generators),
        allowed=allowed,
        fair=fair,
        shaped=shaped,
        not_understood=tuple(unread),
        remarks=(*outline.remarks, *reading.remarks),
        quoted=tuple(
            dict.fromkeys(a or b for a, b in re.findall(r"(?<!\w)(?:'([^'\n]{1,30})'|\"([^\"\n]{1,30})\")", whole_text))
        )[:100],
        comparison=comparison,
        none_is_an_answer=answer_kinds.may_be_none(targets, outline, whole_text),
        time_limit=_limit("the time limit", submission.time_limit, terms.time_limit or DEFAULT_TIME_LIMIT, 0.05, 60),
        memory_limit_mib=int(
            _limit(
                "the memory limit",
                submission.memory_limit_mib,
                terms.memory_limit_mib or DEFAULT_MEMORY_LIMIT_MIB,
                64,
                16384,
            )
        ),
        examples_are_proposed=bool(added.examples),
        calling=outline.calling,
        time_limit_is_stated=bool(submission.time_limit or terms.time_limit),
        compiler_flags=flags,
        headers=headers,
        checked=Space(types, [*allowed.constraints, *own_bounds]) if own_bounds else None,
        supplied_by_the_site=frozenset(re.findall(r"\bAPI\W+(?:\w+ )?(\w+)\(", whole_text)),
        tools=Tools(*(getattr(submission, name) for name in Tools._fields)),
    )
    return replace(
        spec, remarks=(*spec.remarks, *_remarks(spec, submission.problem.text if submission.problem else ""))
    )


def has_several_answers(submission: Submission, spec: Spec) -> bool:
    statement = submission.problem.text if submission.problem else spec.solution.function.documentation
    is_marked = bool(submission.reference and prose.marks_several_answers(submission.reference.text))
    return is_marked or prose.allows_several_answers(statement)


def _is_waived(constraint: Constraint, waived: Sequence[str], structure: Sequence[Constraint]) -> bool:
    """What the user requires stays, and so does what a shape needs in order to be built."""
    is_the_users = constraint.source in ("flag", "spec_file")
    return constraint.expression in waived and not is_the_users and constraint not in structure


def _users(in_file: Sequence[str], by_flag: Sequence[str], outline: Outline) -> list[Constraint]:
    scope = outline.scope or {parameter.name: parameter.domain for parameter in outline.parameters}
    return _lifted(
        [*requirements.read(in_file, "spec_file", scope), *requirements.read(by_flag, "flag", scope)], outline
    )


def _lifted(constraints: Sequence[Constraint], outline: Outline) -> list[Constraint]:
    return [each._replace(expression=text) for each in constraints for text in outline.lift(each.expression)]


def _distinct_texts(texts: list[str]) -> list[str]:
    return list({"".join(text.split()): text for text in map(plain_spaces, reversed(texts)) if text}.values())[::-1]


def _read_statement(texts: list[str], outline: Outline) -> statement.Reading:
    whole = Space({parameter.name: parameter.domain for parameter in outline.parameters}, [])
    types = outline.scope or dict(zip(whole.names, whole.domains, strict=True))
    shown = [whole.variables(example.args) for example in outline.examples]

    def examples_allow(text: str) -> bool:
        try:
            Expression(expressions.parse(text), types)
            conditions = [Expression(expressions.parse(each), whole.names) for each in outline.lift(text)]
        except InvalidInput:
            return False
        return all(condition.holds(variables) for condition in conditions for variables in shown)

    glossary = "".join(f"{line.rstrip('.')}.\n\n" for line in outline.glossary.splitlines())
    readings = [statement.read(f"{glossary}{text}", types, examples_allow) for text in texts]
    constraints: dict[str, Constraint] = {}
    for constraint in (each for reading in readings for each in reading.constraints):
        constraints.setdefault(constraint.expression, constraint)
    not_understood = list(dict.fromkeys(line for reading in readings for line in reading.not_understood))
    if len(constraints) + len(not_understood) > statement.MAX_CONSTRAINTS:
        raise InvalidInput(f"the statement has more than {statement.MAX_CONSTRAINTS} constraints")
    remarks = dict.fromkeys(remark for reading in readings for remark in reading.remarks)
    return statement.Reading(list(constraints.values()), not_understood, tuple(remarks))


def _within_language_limits(
    space: Space, types: dict[str, Domain], parameters: list[Parameter], targets: list[Target], shown: list[Example]
) -> Space:
    """No function is asked to take a number that its type cannot hold: in JavaScript, an integer past 2^53."""
    limits = [limit for parameter in parameters for limit in parameter.limits]
    for parameter in parameters if any(target.file.runs_as_javascript for target in targets) else ():
        levels = domains.nesting(parameter.domain)
        holds_integers = domains.Integers() in domains.alternatives(levels[-1]) and domains.is_numeric(levels[-1])
        if holds_integers and not parameter.is_bigint:
            limits.append(Place(parameter.name, len(levels) - 1).each("abs(@) < 2**53"))
    for limit in limits:
        with suppress(Contradiction):
            # It is no promise that the problem goes that far.
            limited = Space(types, [*space.constraints, Constraint(limit, "language", vouches_for_size=False)])
            if limited.domains != space.domains and all(
                limited.contains(e.args) == space.contains(e.args) for e in shown
            ):
                space = limited
    return space


def _assume(
    allowed: Space,
    types: dict[str, Domain],
    outline: Outline,
    text: str,
    coincidences: Sequence[str],
    waived: Sequence[str],
) -> tuple[Space, Space]:
    # An example that is merely too big still shows the shape; one that breaks a condition may not.
    telling = [example.args for example in outline.examples if allowed.meets_conditions(example.args)]
    stated = {each.expression for each in allowed.constraints}
    from_the_shape = [each for each in outline.structure if each.expression not in stated]
    # A format already says which numbers count what.
    from_the_examples = assumptions.suggest(allowed, telling, text, relates=not outline.calling.stdin)
    suggested = [
        each._replace(force="preferred") if each.expression in coincidences else each
        for each in (*from_the_shape, *from_the_examples)
        if each.expression not in waived
    ]
    spaces = [allowed]
    for force in ("assumed", "preferred"):
        space = spaces[-1]
        for constraint in (each for each in suggested if each.force == force):
            with suppress(InvalidInput):  # what is stated outranks what is assumed
                space = Space(types, [*space.constraints, constraint])
        spaces.append(space)
    return spaces[1], spaces[2]


def _remarks(spec: Spec, statement: str) -> Iterator[str]:
    inputs = re.search(r"\bInput\W{0,3}:.{0,2000}", statement)
    given = re.findall(r"(\w+) ?= ?", inputs[0]) if inputs else []
    if not spec.examples and len(given) > len(spec.parameters):
        yield (
            f"The examples were not run: they give {', '.join(given)}, and the function takes only "
            f"{', '.join(spec.allowed.names)}. What the others set up, such as a cycle, is never generated."
        )
    elif statement and not (spec.examples or spec.calling.is_interactive):
        form = "" if spec.calling.stdin else f" Examples look like `{spec.solution.function.name}(…) -> …`."
        yield f"No example was found in the statement.{'' if spec.calling.is_class else form}"
    for example in spec.examples:
        if not spec.allowed.contains(example.args):
            yield f"The example {spec.call_text(example.args)} breaks the constraints, so it was not run."


def _limit(what: str, value: float | None, default: float, low: float, high: float) -> float:
    if value is not None and not low <= value <= high:
        raise InvalidInput(f"{what} must be between {low} and {high}, not {value}")
    return min(max(default, low), high) if value is None else value
