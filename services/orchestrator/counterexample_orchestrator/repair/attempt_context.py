"""What one attempt is told, cut to a size, and the prompt that is made from it."""

from collections.abc import Iterable, Sequence

from counterexample.v1 import repair_pb2 as pb
from counterexample.v1.models_pb2 import Prompt
from counterexample_orchestrator.models.prompting import data, prompt
from counterexample_orchestrator.repair import excerpts, rule_runner
from counterexample_orchestrator.repair.rule_runner import Results
from counterexample_orchestrator.repair.rules import Result, trimmed
from counterexample_orchestrator.repair.workspace import Files, Workspace

_MOST_REJECTED = 3
_MOST_FAILURES, _MOST_OF_ALL = 2, 12
_LIST_LENGTH = 1500


def build(
    number: int,
    workspace: Workspace,
    files: Files,
    results: Results,
    failure: Result,
    rejected: Sequence[pb.Attempt],
    room: int,
    *,
    tells_all: bool = False,
) -> pb.Dispatch:
    """`room` is in characters. Each part has a share of it, and the files get what the others leave."""
    dispatch = pb.Dispatch(
        attempt_number=number,
        passing_rules_locked=rule_runner.locked(results),
        failed_rule=_cut(failure.message(), room // 6),
        other_failing_rules=[result.id for result in rule_runner.failing(results) if result is not failure],
        goal=trimmed(workspace.goal, room // 6),
    )
    others = (
        [result for result in rule_runner.failing(results) if result is not failure][:_MOST_OF_ALL] if tells_all else []
    )
    dispatch.other_failures.extend(_cut(other.message(), room // 6 // len(others)) for other in others)
    for other in dispatch.other_failures:
        other.ClearField("repair_hint")
    recent = rejected[-_MOST_REJECTED:]
    for attempt in recent:
        share = room // 4 // len(recent)
        told = attempt.failures[: _MOST_OF_ALL if tells_all else _MOST_FAILURES]
        failures = [_cut(result, min(share // 4 * (1 + tells_all), 2 * share // len(told))) for result in told]
        for other in failures if tells_all else ():
            other.ClearField("repair_hint")  # the failing rule has it
        dispatch.rejected.add(
            attempt_number=attempt.attempt_number,
            rule_id=attempt.rule_id,
            outcome=attempt.outcome,
            reason=trimmed(attempt.reason, 600),
            diff=trimmed(attempt.diff, share // 2),
            failures=failures,
        )
    dispatch.files.extend(excerpts.choose(files, workspace, failure, room - len(to_prompt(dispatch).request)))
    return dispatch


def to_prompt(dispatch: pb.Dispatch) -> Prompt:
    return prompt(
        "repair",
        data("goal", dispatch.goal),
        *(data("editable" if file.editable else "read-only", listing(file)) for file in dispatch.files),
        data("failing-rule", _failure(dispatch.failed_rule)),
        data("locked-rules", _names(dispatch.passing_rules_locked)),
        data("also-failing", "\n".join(map(_failure, dispatch.other_failures)) or _names(dispatch.other_failing_rules)),
        *(data("rejected-attempt", _rejection(rejected)) for rejected in dispatch.rejected),
    )


def listing(excerpt: pb.Excerpt) -> str:
    last = excerpt.first_line + len(excerpt.lines) - 1
    numbered = (f"{number}|{line}" for number, line in enumerate(excerpt.lines, excerpt.first_line))
    return "\n".join([f"{excerpt.path}, lines {excerpt.first_line}-{last} of {excerpt.lines_in_file}", *numbered])


def _cut(result: pb.RuleResult, room: int) -> pb.RuleResult:
    sample, hint = (trimmed(text, room // 4) for text in (result.minimal_sample, result.repair_hint))
    evidence = trimmed(result.evidence, room - len(sample) - len(hint))
    return pb.RuleResult(
        rule_id=result.rule_id, status=result.status, minimal_sample=sample, evidence=evidence, repair_hint=hint
    )


def _failure(result: pb.RuleResult) -> str:
    parts = {
        "rule": result.rule_id,
        "on": result.minimal_sample,
        "measured": result.evidence,
        "hint": result.repair_hint,
    }
    return "\n".join(f"{name}: {text}" for name, text in parts.items() if text)


def _rejection(attempt: pb.Attempt) -> str:
    parts = [f"attempt {attempt.attempt_number}: {attempt.reason}", attempt.diff, *map(_failure, attempt.failures)]
    return "\n".join(filter(None, parts))


def _names(ids: Iterable[str]) -> str:
    return trimmed(", ".join(ids), _LIST_LENGTH)
