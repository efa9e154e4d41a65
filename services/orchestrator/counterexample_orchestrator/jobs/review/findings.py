"""A claim as its report: the call, both outcomes, and a regression test."""

import builtins
import json

from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.calling import names_used
from counterexample_orchestrator.jobs.review.comparing.confirm import Failure
from counterexample_orchestrator.jobs.review.comparing.results import (
    Comparer,
    Described,
    Gap,
    Outcome,
    is_literal,
    render,
)
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.reporting.messages import text

_LONGEST_SHOWN, _LONGEST_TEST = 600, 20_000
# Of a longer result, only the part that differs is shown.
_LONGEST_WHOLE = 100
_FIXED = {"clock": "the clock at 2024-03-15 12:34:56.789 UTC", "random": "the same random numbers in both versions"}


def finding_of(prepared: Prepared, claim: Claim[Failure], kind: pb.ReviewFindingKind.ValueType) -> pb.ReviewFinding:
    subject, difference, language = prepared.subject, claim.failure.difference, prepared.subject.language
    lines, call = _script(prepared, claim)
    shown = [line.removesuffix(";") for line in (*lines, call, difference.observed) if line]
    checks = _python_check(claim, call) if language == "python" else _script_check(claim, call)
    is_own_check = kind == pb.REVIEW_FINDING_KIND_FAILS_OWN_CHECKS
    checks = [call] if is_own_check else checks
    path, test = prepared.copy.version.test_file(subject.new, prepared.imports, [*lines, *checks])
    fixed = [
        told for source, told in _FIXED.items() if source in {**difference.expected.uses, **difference.actual.uses}
    ]
    # A test would have neither our clock nor our seed, and cannot check a type by making the call.
    is_usable = len(test) < _LONGEST_TEST and not fixed and not (is_own_check and difference.actual.state == "returned")
    comment = f"  {'#' if language == 'python' else '//'} with {' and '.join(fixed)}" if fixed else ""
    outcomes = difference.expected, difference.actual
    is_one_awaited = difference.gap and sum(map(_is_awaited, outcomes)) == 1
    pending = ("a coroutine that gives " if language == "python" else "a promise of ") * bool(is_one_awaited)
    expected, actual = (pending * _is_awaited(outcome) + outcome.told(language) for outcome in outcomes)
    if (gap := difference.gap) and gap.view != "@" and max(len(expected), len(actual)) > _LONGEST_WHOLE:
        shown[-1] = gap.view.replace("@", shown[-1], 1)
        expected, actual = render(gap.expected, language), render(gap.actual, language)
    # Where long values part is often past what is shown.
    parting = next((at for at, pair in enumerate(zip(expected, actual, strict=False)) if len({*pair}) > 1), 0)
    start = max(0, parting - _LONGEST_SHOWN // 2)
    return pb.ReviewFinding(
        kind=kind,
        path=subject.new.path,
        line=subject.changed_line,
        function=subject.new.name,
        language=language,
        call=text("; ".join(shown) + comment),
        expected=_cut(expected, start),
        actual=_cut(actual, start),
        failure=_failure(difference.actual),
        regression_test=text(test) if is_usable else "",
        regression_test_path=path if is_usable else "",
        accept=f"{subject.key}@{subject.fingerprint}" if kind != pb.REVIEW_FINDING_KIND_CONTRADICTS_DOCSTRING else "",
    )


def _script(prepared: Prepared, claim: Claim[Failure]) -> tuple[list[str], str]:
    calling, observed = prepared.calling, claim.failure.difference.observed
    lines = []
    for texts in claim.earlier:
        steps, call = calling.script(texts, prepared.form, ())
        block = f"{{ {' '.join(steps)} {call}; }}" if steps else f"{call};"
        lines += [*steps, call] if calling.language == "python" else [block]
    steps, call = calling.script(claim.failure.texts, prepared.form, names_used([observed]))
    return [*lines, *steps], call


def _is_awaited(outcome: Outcome) -> bool:
    return type(outcome.value) is list and outcome.value[0] == "awaited"


def _failure(actual: Outcome) -> str:
    if actual.state == "slow":
        return "timeout"
    return "wrong_answer" if actual.state == "returned" else "memory" if "MemoryError" in actual.kinds else "crash"


def _cut(shown: str, start: int) -> str:
    rest = shown[start:]
    return text("…" * bool(start) + rest[:_LONGEST_SHOWN] + "…" * (len(rest) > _LONGEST_SHOWN))


def _checked(claim: Claim[Failure], call: str, language: str) -> tuple[list[str], str, Described]:
    """Returns the statements that come first, an expression, and what it should be."""
    difference = claim.failure.difference
    before = [call if language == "python" else f"await {call};"] if difference.observed else []
    view, value, _ = difference.gap or _whole(difference.expected.value, language)
    return before, view.replace("@", difference.observed or call, 1), value


def _whole(value: Described, language: str) -> Gap:
    """A coroutine or a generator has to be run before it can fail."""
    is_lazy = type(value) is list and value[0] in ("awaited", "iterator")
    other = [value[0], ["written", "", None] if value[0] == "awaited" else [*value[1], None]] if is_lazy else None
    return (is_lazy and Comparer(language).gap(value, other)) or Gap("@", value)


def _python_check(claim: Claim[Failure], call: str) -> list[str]:
    expected = claim.failure.difference.expected
    if expected.state == "raised":
        name = expected.kinds[0]
        made = _whole(claim.failure.difference.actual.value, "python").view.replace("@", call, 1)
        if hasattr(builtins, name):
            return [f"with pytest.raises({name}):", f"    {made}"]
        return ["with pytest.raises(Exception) as raised:", f"    {made}", f"assert raised.type.__name__ == {name!r}"]
    before, subject, value = _checked(claim, call, "python")
    return [*before, f"assert {_python_assertion(subject, value)}"]


def _python_assertion(subject: str, value: Described) -> str:
    source = render(value, "python")
    match value:
        case None | bool():
            return f"{subject} is {source}"
        case _ if is_literal(value, "python"):
            return f"{subject} == {source}"
        case float():
            return f"{subject} == pytest.approx({source}, rel=1e-10{', nan_ok=True' * (value != value)})"
        case ["written", *_]:
            return f"str({subject}) == {source!r} or " * ("(" not in source) + f"repr({subject}) == {source!r}"
        case ["object", name, *_]:
            return f"type({subject}).__name__ == {name!r}"
        case ["opaque", *_]:
            return f"{subject} is not None"
        case ["map", entries]:
            return f"sorted(map(repr, {subject})) == {sorted(render(key, 'python') for key, _ in entries)}"
    return f"isinstance(result := {subject}, {value[0]}) and len(result) == {len(value[1])}"


def _script_check(claim: Claim[Failure], call: str) -> list[str]:
    if (expected := claim.failure.difference.expected).state == "raised":
        check = f", (error) => error.constructor.name === {json.dumps(expected.kinds[0])}"
        return [f"await assert.rejects(async () => {call}{check * (expected.kinds != ('throw',))});"]
    before, subject, value = _checked(claim, call, "javascript")
    return [*before, f"assert.{_script_assertion(subject, value)};"]


def _script_assertion(subject: str, value: Described) -> str:
    if is_literal(value, "javascript") or type(value) is float:
        return f"deepEqual({subject}, {render(value, 'javascript')})"
    if value[0] == "object":
        return f"equal({subject}.constructor.name, {json.dumps(value[1])})"
    if value[0] == "record":
        return f"deepEqual(Object.keys({subject}).sort(), {json.dumps(sorted(key for key, _ in value[1]))})"
    return f"ok({subject})" if value[0] == "opaque" else f"equal([...{subject}].length, {len(value[1])})"
