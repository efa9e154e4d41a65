"""From the user's files to a Spec. A model is not needed, but what one has read can be added."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from counterexample.errors import InvalidInput
from counterexample.text_files import plain_spaces
from counterexample_orchestrator.problem import (
    assumptions,
    domains,
    expressions,
    prose,
    signatures,
    statement,
)
from counterexample_orchestrator.problem.answers import DEFAULT_TOLERANCE, Comparison
from counterexample_orchestrator.problem.constraints import Constraint, Place, Source
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.examples import UNSTATED, Example
from counterexample_orchestrator.problem.expressions import Expression
from counterexample_orchestrator.problem.files import TextFile
from counterexample_orchestrator.problem.notation import NotUnderstood, Translator, normalise
from counterexample_orchestrator.problem.outline import Material, Outline
from counterexample_orchestrator.problem.quotes import overlaps
from counterexample_orchestrator.problem.shapes import classes, functions
from counterexample_orchestrator.problem.signatures.choice import choose_reference, choose_solution
from counterexample_orchestrator.problem.signatures.model import Target
from counterexample_orchestrator.problem.space import Contradiction, Space
from counterexample_orchestrator.problem.spec import Parameter, Spec
from counterexample_orchestrator.problem.values import layers, render_call

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.problem.generators import Generator

DEFAULT_TIME_LIMIT = 2.0
DEFAULT_MEMORY_LIMIT_MIB = 256
MAX_REQUIREMENTS = 100

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


class Submission(NamedTuple):
    """All that the user gave."""

    solution: TextFile
    reference: TextFile | None = None
    problem: TextFile | None = None
    spec: TextFile | None = None
    function: str = ""
    requirements: Sequence[str] = ()
    time_limit: float | None = None
    memory_limit_mib: int | None = None
    checker: TextFile | None = None


class _Declared(NamedTuple):
    """What a spec file adds."""

    types: dict[str, str]
    requirements: Sequence[str] = ()
    examples: Sequence[Example] = ()
    tolerance: float | None = None
    any_order: bool | None = None
    generators: "Sequence[Generator]" = ()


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
    submission, declared = _apply_spec_file(submission)
    added = supplement or Supplement()
    targets = _targets(submission)
    texts = [submission.problem.text] if submission.problem else []
    texts = _distinct_texts([*texts, *(target.function.documentation for target in targets)])
    whole_text = "\n\n".join(texts)

    user_text = " ".join([*submission.requirements, *declared.requirements, *declared.types])
    material = Material(targets, texts, declared.types, declared.examples, "", user_text, added.types, added.examples)
    outline = (classes if targets[0].function.methods else functions).outline(material)
    parameters, shown = list(outline.parameters), list(outline.examples)
    types = {parameter.name: parameter.domain for parameter in parameters}
    scope = outline.scope or types

    reading = _read_statement(texts, outline)
    said = [
        *reading.constraints,
        *_requirements(declared.requirements, "spec_file", scope),
        *_requirements(submission.requirements, "flag", scope),
    ]
    required = [
        *outline.structure,
        *(each._replace(expression=text) for each in said for text in outline.lift(each.expression)),
    ]
    required += [each for each in added.constraints if all(each.expression != other.expression for other in required)]
    unread = [
        line for line in reading.not_understood if not any(overlaps(line, each.quote) for each in added.constraints)
    ]
    unread += [quote for quote in added.inexpressible if not any(overlaps(line, quote) for line in unread)]
    any_order = added.any_order or prose.frees_the_order(whole_text)
    tolerance = max(DEFAULT_TOLERANCE, added.tolerance) if declared.tolerance is None else declared.tolerance
    allowed = _within_language_limits(Space(types, required), types, parameters, targets, shown)
    fair, shaped = _assume(allowed, types, shown, whole_text, added.coincidences)
    return Spec(
        solution=targets[0],
        reference=targets[1] if len(targets) > 1 else None,
        parameters=tuple(parameters),
        examples=tuple(shown),
        generators=tuple(declared.generators),
        allowed=allowed,
        fair=fair,
        shaped=shaped,
        not_understood=tuple(unread),
        remarks=(*outline.remarks, *_remarks(targets[0], allowed, shown, bool(submission.problem))),
        quoted=tuple(
            dict.fromkeys(a or b for a, b in re.findall(r"(?<!\w)(?:'([^'\n]{1,30})'|\"([^\"\n]{1,30})\")", whole_text))
        )[:100],
        comparison=_comparison(targets, parameters, shown, tolerance)._replace(
            any_order=any_order if declared.any_order is None else declared.any_order
        ),
        none_is_an_answer=_may_answer_none(targets, shown, whole_text) or _may_answer_with_nodes(targets, parameters),
        time_limit=_in_range("the time limit", submission.time_limit, DEFAULT_TIME_LIMIT, 0.05, 60),
        memory_limit_mib=int(
            _in_range("the memory limit", submission.memory_limit_mib, DEFAULT_MEMORY_LIMIT_MIB, 64, 16384)
        ),
        examples_are_proposed=bool(added.examples),
        calling=outline.calling,
    )


def has_several_answers(submission: Submission, spec: Spec) -> bool:
    statement = submission.problem.text if submission.problem else spec.solution.function.documentation
    is_marked = bool(submission.reference and prose.marks_several_answers(submission.reference.text))
    return is_marked or prose.allows_several_answers(statement)


def _apply_spec_file(submission: Submission) -> tuple[Submission, _Declared]:
    """Flags outrank the file."""
    if not submission.spec:
        return submission, _Declared({})
    from counterexample_orchestrator.problem import spec_file

    spec = spec_file.parse(submission.spec)
    given = [
        Example(tuple(e.args), e.expected if "expected" in e.model_fields_set else UNSTATED) for e in spec.examples
    ]
    for example in given:
        for depth, layer in enumerate(layers([example.args, [] if example.expected is UNSTATED else example.expected])):
            if depth > 30 or not all(
                isinstance(each, int | float | str | list | tuple | dict | None) for each in layer
            ):
                raise InvalidInput(
                    f"{submission.spec.name}: examples hold numbers, strings, lists and tables, up to 30 deep"
                )
    merged = submission._replace(
        function=submission.function or spec.function,
        time_limit=spec.time_limit if submission.time_limit is None else submission.time_limit,
        memory_limit_mib=spec.memory_limit if submission.memory_limit_mib is None else submission.memory_limit_mib,
    )
    return merged, _Declared(spec.parameters, spec.require, given, spec.tolerance, spec.any_order, spec.generators)


def _targets(submission: Submission) -> list[Target]:
    """The solution, then the reference if there is one."""
    module = signatures.parse(submission.solution)
    other = signatures.parse(submission.reference) if submission.reference else None
    solution = choose_solution(
        module, submission.function, other, submission.problem.text if submission.problem else ""
    )
    return [solution, choose_reference(other, solution.function)] if other else [solution]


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

    readings = [statement.read(text, types, examples_allow) for text in texts]
    constraints: dict[str, Constraint] = {}
    for constraint in (each for reading in readings for each in reading.constraints):
        constraints.setdefault(constraint.expression, constraint)
    not_understood = list(dict.fromkeys(line for reading in readings for line in reading.not_understood))
    if len(constraints) + len(not_understood) > statement.MAX_CONSTRAINTS:
        raise InvalidInput(f"the statement has more than {statement.MAX_CONSTRAINTS} constraints")
    return statement.Reading(list(constraints.values()), not_understood)


def _requirements(texts: Sequence[str], source: Source, types: dict[str, Domain]) -> Iterator[Constraint]:
    """Each is in the constraint language, or else in a statement's notation, such as `0 <= a[i] <= 10^5`."""
    if len(texts) > MAX_REQUIREMENTS:
        raise InvalidInput(f"there are {len(texts)} requirements; the limit is {MAX_REQUIREMENTS}")
    for text in map(plain_spaces, texts):
        try:
            _check_types(Expression(expressions.parse(text), types), types)
            yield Constraint(text.strip(), source)
        except InvalidInput as error:
            try:
                translated = Translator(types, exact_names=True).comparisons(
                    normalise(text[: expressions.MAX_LENGTH + 1])
                )
            except NotUnderstood:
                raise InvalidInput(f"cannot use the requirement {text[:100]!r}: {error}") from None
            yield from (Constraint(expression, source) for expression in translated)


def _check_types(condition: Expression, types: dict[str, Domain]) -> None:
    """`a > 1` can hold for no list. In a statement's notation it speaks of the members."""
    for node in ast.walk(condition.tree):
        if isinstance(node, ast.Compare) and all(isinstance(sign, _ORDERINGS) for sign in node.ops):
            sides = [node.left, *node.comparators]
            lists = [s.id for s in sides if isinstance(s, ast.Name) and isinstance(types.get(s.id), domains.Sequences)]
            if lists and any(isinstance(side, ast.Constant) and type(side.value) is not str for side in sides):
                raise InvalidInput(f"{lists[0]} is not a number; for its length write len({lists[0]})")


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
    allowed: Space, types: dict[str, Domain], shown: list[Example], text: str, coincidences: Sequence[str]
) -> tuple[Space, Space]:
    # An example that is merely too big still shows the shape; one that breaks a condition may not.
    telling = [example.args for example in shown if allowed.meets_conditions(example.args)]
    suggested = [
        each._replace(force="preferred") if each.expression in coincidences else each
        for each in assumptions.suggest(allowed, telling, text)
    ]
    spaces = [allowed]
    for force in ("assumed", "preferred"):
        space = spaces[-1]
        for constraint in (each for each in suggested if each.force == force):
            with suppress(InvalidInput):  # what is stated outranks what is assumed
                space = Space(types, [*space.constraints, constraint])
        spaces.append(space)
    return spaces[1], spaces[2]


def _remarks(solution: Target, allowed: Space, shown: list[Example], has_statement: bool) -> Iterator[str]:
    if has_statement and not shown:
        yield f"No example was found in the statement. Examples look like `{solution.function.name}(…) -> …`."
    for example in shown:
        if not allowed.contains(example.args):
            call = render_call(solution.function.name, example.args, solution.file.language)
            yield f"The example {call} breaks the constraints, so it was not run."


def _comparison(
    targets: list[Target], parameters: list[Parameter], shown: list[Example], tolerance: float
) -> Comparison:
    answers = [example.expected for example in shown if example.expected is not UNSTATED]
    shows_floats = any(type(each) is float for layer in layers(answers) for each in layer)
    hints_floats = any(target.function.returns and domains.has_floats(target.function.returns) for target in targets)
    in_javascript = [target.file.runs_as_javascript for target in targets]
    # JavaScript has one kind of number: what it computes from reals is real, even when it comes out whole.
    takes_floats = in_javascript[-1] and any(domains.has_floats(parameter.domain) for parameter in parameters)
    real_valued = shows_floats or hints_floats or takes_floats
    return Comparison(
        tolerance, real_valued, any(in_javascript), none_is_empty=_may_answer_with_nodes(targets, parameters)
    )


def _may_answer_with_nodes(targets: list[Target], parameters: list[Parameter]) -> bool:
    declared = [target.function.returns for target in targets if target.function.returns_text]
    if declared and domains.NOTHING not in declared:
        return any(map(domains.has_nodes, declared))
    makes_nodes = any(not target.function.mentions.isdisjoint(("ListNode", "TreeNode")) for target in targets)
    return makes_nodes or any(domains.has_nodes(each.domain) for each in parameters)


def _may_answer_none(targets: list[Target], shown: list[Example], text: str) -> bool:
    answers = [example.expected for example in shown if example.expected is not UNSTATED]
    # A hint such as `int | None`, or a `return None` that someone took the trouble to write.
    texts = [text, *(target.file.text for target in targets[1:])]
    is_mentioned = any(re.search(r"\b(?:none|null|nil|undefined|nothing|optional)\b", each, re.I) for each in texts)
    return not answers or None in answers or is_mentioned


def _in_range(what: str, value: float | None, default: float, low: float, high: float) -> float:
    if value is not None and not low <= value <= high:
        raise InvalidInput(f"{what} must be between {low} and {high}, not {value}")
    return default if value is None else value
