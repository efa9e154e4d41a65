"""From the user's files to a Spec. A model is not needed, but what one has read can be added."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.remedies import Remedy
from counterexample.text_files import plain_spaces
from counterexample_orchestrator.languages import compiler_inputs
from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.answers import DEFAULT_TOLERANCE
from counterexample_orchestrator.spec.constraints import Constraint, Place
from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.example import Example
from counterexample_orchestrator.spec.expressions import Expression
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.space import Contradiction, Space
from counterexample_orchestrator.spec.spec import Parameter, Spec, Tools
from counterexample_orchestrator.spec.understood import Statement, Status
from counterexample_orchestrator.statement import answer_kinds, assumptions, non_finite, requirements
from counterexample_orchestrator.statement.kinds import choice
from counterexample_orchestrator.statement.partial_spec import Material, Outline
from counterexample_orchestrator.statement.quotes import overlaps
from counterexample_orchestrator.statement.shared_structures import Evidence
from counterexample_orchestrator.statement.submission import Submission, apply_spec_file
from counterexample_orchestrator.statement.text import answers, query_kinds, reader, stated_limits
from counterexample_orchestrator.statement.text.reader import Reading

DEFAULT_TIME_LIMIT = 2.0
DEFAULT_MEMORY_LIMIT_MIB = 256


class Supplement(NamedTuple):
    """What a model read and the parser did not. model_reading.py has checked it."""

    types: Mapping[str, Domain] = {}
    constraints: Sequence[Constraint] = ()
    inexpressible: Sequence[str] = ()
    # What the examples share by chance. It is searched first, and no longer assumed.
    coincidences: Sequence[str] = ()
    examples: Sequence[Example] = ()
    # Readings of ours that it holds to be wrong, by their expressions. Their sentences count as unread.
    retracted: Sequence[str] = ()
    any_order: bool = False
    tolerance: float = 0
    # The words that accept several answers.
    several_answers: str = ""


def understand(submission: Submission, supplement: Supplement | None = None) -> Spec:
    """Raises InvalidInput, with one plain message, for anything that cannot be attacked."""
    submission, declared = apply_spec_file(submission)
    added = supplement or Supplement()
    targets = choice.targets(submission, declared)
    texts = [submission.problem.text] if submission.problem else []
    texts = _distinct_texts([*texts, *(target.function.documentation for target in targets)])
    whole_text = "\n\n".join(texts)

    user_text = " ".join([*submission.requirements, *declared.requirements, *declared.types])
    material = Material(
        targets, texts, declared.types, declared.examples, declared.input, user_text, added.types, added.examples
    )
    outline = choice.outline(material, submission)
    specials = non_finite.allowed(whole_text, outline.examples)
    parameters = [
        parameter._replace(domain=non_finite.admit(parameter.domain, specials)) if specials else parameter
        for parameter in outline.parameters
    ]
    types, shown = {parameter.name: parameter.domain for parameter in parameters}, list(outline.examples)

    reading = _read_statement(
        [] if outline.calling.is_opaque else list(map(outline.reworded, texts)), outline, bool(submission.problem)
    )
    scoped = [constraint for constraint in reading.constraints if not _is_retracted(constraint, added, outline)]
    scoped += _users(declared.requirements, submission.requirements, outline)
    required = [constraint._replace(is_structural=True) for constraint in outline.structure]
    for new in (*_lifted(scoped, outline), *added.constraints):
        if new.source in ("flag", "spec_file") or all(new.expression != old.expression for old in required):
            required.append(new)
    required = [constraint for constraint in required if not _is_waived(constraint, submission.waived)]
    freedom = answers.freedom(whole_text, [example.expected for example in shown])
    is_marked = submission.reference and answers.marks_several_answers(submission.reference.text)
    # A function's string has no members to compare in any order, so "any order" means that several are right.
    if not outline.calling.stdin and {type(example.expected) for example in shown} == {str}:
        freedom = freedom._replace(several_answers=freedom.several_answers or freedom.any_order)
    several = freedom.several_answers or added.several_answers or ("SEVERAL_ANSWERS = True" if is_marked else "")
    statement = Statement(
        _statuses(reading, added, outline, submission.waived),
        tuple(reading.promises),
        freedom._replace(several_answers="" if several in submission.waived else several),
        outline.guessed_format,
        reading.is_listed,
        whole_text,
    )
    any_order = added.any_order or bool(freedom.any_order)
    terms = stated_limits.read(whole_text)
    terms = terms._replace(**{name: given for name in terms._fields if (given := getattr(submission.package, name))})
    tolerance = max(terms.tolerance or DEFAULT_TOLERANCE, added.tolerance)
    comparison = answer_kinds.comparison(targets, outline, whole_text, tolerance)
    comparison = comparison._replace(
        any_case=comparison.any_case or submission.package.any_case,
        exact_numbers=comparison.exact_numbers and declared.tolerance is None and not terms.tolerance,
        tolerance=comparison.tolerance if declared.tolerance is None else declared.tolerance,
        any_order=any_order if declared.any_order is None else declared.any_order,
    )
    allowed = _within_language_limits(Space(types, required), types, parameters, targets, shown)
    evidence = Evidence(whole_text, statement.unread, reading.is_formal)
    suggested = _suggested(allowed, outline, evidence, [constraint.expression for constraint in scoped])
    # The user's own programs say what is legal.
    is_vouched_for = submission.validator or outline.calling.is_opaque
    doubted = [constraint.expression for constraint in suggested] if is_vouched_for else added.coincidences
    kept = [
        constraint._replace(force="preferred") if constraint.expression in doubted else constraint
        for constraint in suggested
        if constraint.expression not in submission.waived and not outline.calling.is_opaque
    ]
    allowed, claimable, example_like = _spaces(allowed, types, kept)
    own_bounds = _lifted(_users(declared.reference_requirements, submission.reference_requirements, outline), outline)
    flags, headers = compiler_inputs.flags_and_headers(submission.compiler_flags, submission.headers)
    spec = Spec(
        solution=targets[0],
        reference=targets[1] if len(targets) > 1 else None,
        parameters=tuple(parameters),
        examples=tuple(shown),
        generators=tuple(declared.generators),
        allowed=allowed,
        claimable=claimable,
        example_like=example_like,
        statement=statement,
        remarks=(*filter(None, [outline.guessed_format]), *reading.remarks),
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
        time_limit_is_the_judges=bool(terms.time_limit and not submission.time_limit),
        memory_limit_is_stated=bool(submission.memory_limit_mib or terms.memory_limit_mib),
        compiler_flags=flags,
        headers=headers,
        oracle_range=Space(types, [*allowed.constraints, *own_bounds]) if own_bounds else None,
        supplied_by_the_site=frozenset(re.findall(r"\bAPI\W+(?:\w+ )?(\w+)\(", whole_text)),
        tools=Tools(*(getattr(submission, name) for name in Tools._fields)),
        legal_inputs=tuple(submission.legal_inputs),
    )
    for args in spec.legal_inputs:
        if len(args) != len(parameters):
            raise InvalidInput(f"--legal needs a list of {len(parameters)} arguments: {', '.join(allowed.names)}")
        if not allowed.contains(args):
            raise InvalidInput(f"{Remedy.DECLARED_LEGAL} {spec.why_not_allowed(args)}; {Remedy.WAIVE}")
    return replace(
        spec, remarks=(*spec.remarks, *_remarks(spec, submission.problem.text if submission.problem else ""))
    )


def _is_retracted(constraint: Constraint, added: Supplement, outline: Outline) -> bool:
    """A model may take a reading back. So do several examples that all break it."""
    lifted = outline.lift(constraint.expression)
    space = Space({parameter.name: parameter.domain for parameter in outline.parameters}, [])
    conditions = [Expression(expressions.parse(expression), space.names) for expression in lifted]
    shown = (space.variables(example.args) for example in outline.examples)
    is_refuted = len(outline.examples) > 1 and not any(all(one.holds(values) for one in conditions) for values in shown)
    return is_refuted or any(expression in added.retracted for expression in lifted)


def _statuses(reading: Reading, added: Supplement, outline: Outline, waived: Sequence[str]) -> dict[str, Status]:
    """A model may show that a sentence was not read after all, and the user may say that one restricts nothing."""
    doubted = [constraint.quote for constraint in reading.constraints if _is_retracted(constraint, added, outline)]
    doubted += [constraint.quote for constraint in reading.constraints if not outline.lift(constraint.expression)]
    statuses = dict(reading.sentences)
    for quote in added.inexpressible:
        doubted += [sentence for sentence in statuses if overlaps(sentence, quote)] or [quote]
    for sentence, status in reading.sentences.items():
        if status == "restricts_nothing" and any(overlaps(sentence, read.quote) for read in added.constraints):
            statuses[sentence] = "enforced"
    statuses |= dict.fromkeys(doubted, "unread")
    unread = [quote for quote, status in statuses.items() if status == "unread"]
    statuses |= {quote: "enforced" for quote in unread if outline.enforces and re.search(outline.enforces, quote, re.I)}
    return statuses | {quote: "restricts_nothing" for quote in waived if statuses.get(quote) == "unread"}


def _is_waived(constraint: Constraint, waived: Sequence[str]) -> bool:
    """What the user requires stays, and so does what a shape needs in order to be built."""
    is_the_users = constraint.source in ("flag", "spec_file")
    return constraint.expression in waived and not is_the_users and not constraint.is_structural


def _users(in_file: Sequence[str], by_flag: Sequence[str], outline: Outline) -> list[Constraint]:
    """They may speak of one test case, as a statement does, or of the whole input, as a report does."""
    scope = {parameter.name: parameter.domain for parameter in outline.parameters} | outline.scope.types
    return [*requirements.read(in_file, "spec_file", scope), *requirements.read(by_flag, "flag", scope)]


def _lifted(constraints: Sequence[Constraint], outline: Outline) -> list[Constraint]:
    return [
        constraint._replace(expression=text, quote=constraint.quote or _typed(constraint, text))
        for constraint in constraints
        for text in outline.lift(constraint.expression)
    ]


def _typed(constraint: Constraint, lifted: str) -> str:
    return constraint.expression if constraint.source == "flag" and lifted != constraint.expression else ""


def _distinct_texts(texts: list[str]) -> list[str]:
    return list({"".join(text.split()): text for text in map(plain_spaces, reversed(texts)) if text}.values())[::-1]


def _read_statement(texts: list[str], outline: Outline, has_statement: bool) -> Reading:
    whole = Space({parameter.name: parameter.domain for parameter in outline.parameters}, [])
    shown = [whole.variables(example.args) for example in outline.examples]

    def examples_allow(text: str) -> bool:
        try:
            Expression(query_kinds.unmarked(text)[1], outline.scope.types)
            conditions = [Expression(expressions.parse(lifted), whole.names) for lifted in outline.lift(text)]
        except InvalidInput:
            return False
        return all(condition.holds(variables) for condition in conditions for variables in shown)

    readings = [
        reader.read(text, outline.scope, examples_allow, is_aside=has_statement and at > 0)
        for at, text in enumerate(texts)
    ]
    constraints: dict[str, Constraint] = {}
    for constraint in (constraint for reading in readings for constraint in reading.constraints):
        constraints.setdefault(constraint.expression, constraint)
    merged = Reading(
        list(constraints.values()),
        {quote: status for reading in readings for quote, status in reading.sentences.items()},
        [promised for reading in readings for promised in reading.promises],
        tuple(dict.fromkeys(remark for reading in readings for remark in reading.remarks)),
        any(reading.is_formal for reading in readings),
        bool(readings) and all(reading.is_listed for reading in readings),
    )
    if len(constraints) + len(merged.unread) > reader.MAX_CONSTRAINTS:
        raise InvalidInput(f"the statement has more than {reader.MAX_CONSTRAINTS} constraints")
    return merged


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


def _suggested(allowed: Space, outline: Outline, evidence: Evidence, stated: list[str]) -> list[Constraint]:
    # An example that is merely too big still shows the shape; one that breaks a condition may not.
    telling = [example.args for example in outline.examples if allowed.meets_conditions(example.args)]
    # A format already says which numbers count what.
    from_the_examples = assumptions.suggest(allowed, telling, evidence, relates=not outline.calling.stdin)
    invariants = outline.invariants(stated, not evidence.unread and not outline.guessed_format)
    known = {constraint.expression for constraint in allowed.constraints}
    found = {constraint.expression: constraint for constraint in (*invariants, *from_the_examples)}
    # What a program's samples make us assume is not to be weakened to a preference.
    found |= {constraint.expression: constraint for constraint in invariants if constraint.force == "assumed"}
    return [constraint for expression, constraint in found.items() if expression not in known]


def _spaces(stated: Space, types: dict[str, Domain], suggested: list[Constraint]) -> list[Space]:
    """Returns the allowed, the claimable and the example-like space."""
    spaces, space = [], stated
    for force in ("required", "assumed", "preferred"):
        for constraint in (constraint for constraint in suggested if constraint.force == force):
            with suppress(InvalidInput):  # What is stated outranks what is suggested.
                space = Space(types, [*space.constraints, constraint])
        spaces.append(space)
    return spaces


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
