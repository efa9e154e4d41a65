"""A repair's part of the object that --json prints."""

from typing import Any

from counterexample.cli import schedule_json
from counterexample.report.words import word
from counterexample.v1 import repair_pb2 as pb
from counterexample.v1.report_pb2 import Report


def fields(report: Report) -> dict[str, Any]:
    """A project's result is at the top level; an attack's is its `fix`."""
    result = report.repair
    shared: dict[str, Any] = {
        "rules": [
            {"id": each.rule_id, "passed": each.status == pb.RULE_STATUS_PASSED} | _rule(each) for each in result.rules
        ],
        "patch": result.patch,
        "attempts": [_attempt(each) for each in report.attempts],
    }
    if report.repeat_arguments[:1] in (["repair"], ["verify"]):
        if result.caveat:
            shared["not_applicable"] = [{"id": each.rule_id, "reason": each.evidence} for each in result.not_applicable]
            shared["caveat"] = result.caveat
        return shared | {"dispatch": _dispatch(result.next) if result.HasField("next") else None}
    fix = {"verified": result.verified, "reason": result.reason or None, **shared}
    return {"fix": fix if report.HasField("repair") else None}


def _rule(rule: pb.RuleResult) -> dict[str, Any]:
    texts = {name: getattr(rule, name) or None for name in ("minimal_sample", "evidence", "repair_hint")}
    schedule = {"counterexample": schedule_json.finding(rule.schedule)} if rule.HasField("schedule") else {}
    already_failing = {"already_failing": True} if rule.already_failing else {}
    return {"status": word(pb.RuleStatus, rule.status), **texts, **schedule, **already_failing}


def _attempt(attempt: pb.Attempt) -> dict[str, Any]:
    plain = {name: getattr(attempt, name) for name in ("attempt_number", "rule_id", "reason", "diff")}
    failures = [{"rule_id": each.rule_id} | _rule(each) for each in attempt.failures]
    return plain | {"outcome": word(pb.AttemptOutcome, attempt.outcome), "failures": failures}


def _dispatch(dispatch: pb.Dispatch) -> dict[str, Any]:
    return {
        "event": "counterexample_repair_dispatch",
        "attempt_number": dispatch.attempt_number,
        "passing_rules_locked": list(dispatch.passing_rules_locked),
        "failed_rule": {"rule_id": dispatch.failed_rule.rule_id} | _rule(dispatch.failed_rule),
        "other_failing_rules": list(dispatch.other_failing_rules),
        "other_failures": [{"rule_id": each.rule_id} | _rule(each) for each in dispatch.other_failures],
        "goal": dispatch.goal or None,
        "files": [
            {"path": each.path, "editable": each.editable, "first_line": each.first_line, "lines": list(each.lines)}
            for each in dispatch.files
        ],
    }
