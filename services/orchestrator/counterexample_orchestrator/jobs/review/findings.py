"""A claim as its report: the call, both outcomes, and a regression test."""

import builtins
import json

from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.calling import names_used
from counterexample_orchestrator.jobs.review.confirm import Failure
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.jobs.review.results import Comparer, Described, Gap, Outcome, is_literal, render
from counterexample_orchestrator.reporting.messages import text

_LONGEST_SHOWN, _LONGEST_TEST = 600, 20_000


def finding_of(prepared: Prepared, claim: Claim[Failure], *, is_change: bool) -> pb.ReviewFinding:
    subject, difference, language = prepared.subject, claim.failure.difference, prepared.subject.language
    lines, call = _script(prepared, claim)
    shown = [line.removesuffix(";") for line in (*lines, call, difference.observed) if line]
    checks = _python_check(claim, call) if language == "python" else _script_check(claim, call)
    path, test = prepared.copy.version.test_file(subject.new, prepared.imports, [*lines, *checks])
    is_usable = len(test) < _LONGEST_TEST
    expected, actual = (outcome.told(language) for outcome in (difference.expected, difference.actual))
    if _is_awaited(difference.expected) != _is_awaited(difference.actual) and difference.gap:
        pending = "a coroutine that gives" if language == "python" else "a promise of"
        expected, actual = (
            f"{pending} {told}" if _is_awaited(outcome) else told
            for outcome, told in ((difference.expected, expected), (difference.actual, actual))
        )
    # Where long values part is often past what is shown.
    start = max(
        0,
        next((at for at, pair in enumerate(zip(expected, actual, strict=False)) if len({*pair}) > 1), 0)
        - _LONGEST_SHOWN // 2,
    )
    return pb.ReviewFinding(
        kind=pb.REVIEW_FINDING_KIND_BEHAVIOUR_CHANGED if is_change else pb.REVIEW_FINDING_KIND_CONTRADICTS_DOCSTRING,
        path=subject.new.path,
        line=subject.changed_line,
        function=subject.new.name,
        language=language,
        call=text("; ".join(shown)),
        expected=_cut(expected, start),
        actual=_cut(actual, start),
        failure=_failure(difference.actual),
        regression_test=text(test) if is_usable else "",
        regression_test_path=path if is_usable else "",
        accept=f"{subject.key}@{subject.fingerprint}" if is_change else "",
    )


def _script(prepared: Prepared, claim: Claim[Failure]) -> tuple[list[str], str]:
    calling, observed = prepared.calling, claim.failure.difference.observed
    lines = []
    for texts in claim.earlier:
        steps, call = calling.script(texts, prepared.form, ())
        lines += (
            [*steps, call]
            if calling.language == "python"
            else [f"{{ {' '.join(steps)} {call}; }}" if steps else f"{call};"]
        )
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
    view, value = difference.gap or _whole(difference.expected.value, language)
    return before, view.replace("@", difference.observed or call, 1), value


def _whole(value: Described, language: str) -> Gap:
    """A coroutine or a generator has to be run before it can fail."""
    is_lazy = type(value) is list and value[0] in ("awaited", "iterator")
    other = [value[0], ["written", "", None] if value[0] == "awaited" else [*value[1], None]] if is_lazy else None
    return (is_lazy and Comparer(language).gap(value, other)) or Gap("@", value)


def _python_check(claim: Claim[Failure], call: str) -> list[str]:
    expected = claim.failure.difference.expected
    if expected.state == "raised":
        name, made = (
            expected.kinds[0],
            _whole(claim.failure.difference.actual.value, "python").view.replace("@", call, 1),
        )
        if hasattr(builtins, name):
            return [f"with pytest.raises({name}):", f"    {made}"]
        return ["with pytest.raises(Exception) as raised:", f"    {made}", f"assert raised.type.__name__ == {name!r}"]
    before, subject, value = _checked(claim, call, "python")
    source = render(value, "python")
    if value is None or type(value) is bool:
        check = f"{subject} is {source}"
    elif is_literal(value, "python"):
        check = f"{subject} == {source}"
    elif type(value) is float:
        check = f"{subject} == pytest.approx({source}, rel=1e-10{', nan_ok=True' * (value != value)})"
    elif value[0] == "written":
        check = (
            f"str({subject}) == {source!r} or repr({subject}) == {source!r}"
            if "(" not in source
            else f"repr({subject}) == {source!r}"
        )
    elif value[0] in ("object", "opaque"):
        check = f"type({subject}).__name__ == {value[1]!r}" if value[0] == "object" else f"{subject} is not None"
    else:
        kind = {"map": "dict"}.get(value[0], value[0])
        check = f"isinstance(result := {subject}, {kind}) and len(result) == {len(value[1])}"
        check = (
            f"sorted(map(repr, {subject})) == {sorted(render(entry[0], 'python') for entry in value[1])}"
            if kind == "dict"
            else check
        )
    return [*before, f"assert {check}"]


def _script_check(claim: Claim[Failure], call: str) -> list[str]:
    if (expected := claim.failure.difference.expected).state == "raised":
        check = f", (error) => error.constructor.name === {json.dumps(expected.kinds[0])}"
        return [f"await assert.rejects(async () => {call}{check * (expected.kinds != ('throw',))});"]
    before, subject, value = _checked(claim, call, "javascript")
    if is_literal(value, "javascript") or type(value) is float:
        return [*before, f"assert.deepEqual({subject}, {render(value, 'javascript')});"]
    if value[0] == "object":
        return [*before, f"assert.equal({subject}.constructor.name, {json.dumps(value[1])});"]
    if value[0] == "record":
        return [
            *before,
            f"assert.deepEqual(Object.keys({subject}).sort(), {json.dumps(sorted(entry[0] for entry in value[1]))});",
        ]
    return [
        *before,
        f"assert.ok({subject});" if value[0] == "opaque" else f"assert.equal([...{subject}].length, {len(value[1])});",
    ]
