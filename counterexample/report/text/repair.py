"""The part of a report that is about a repair: its rules, its attempts and its patch."""

import shlex
from collections.abc import Iterator

from counterexample.report import view
from counterexample.report.schedule_story import story_lines
from counterexample.report.terminal import Line, Span
from counterexample.report.text import parts
from counterexample.report.words import phrase
from counterexample.v1 import repair_pb2 as pb
from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE, VERDICT_REJECTED, VERDICT_VERIFIED, Report

_MARKS = {
    pb.RULE_STATUS_PASSED: ("pass", "green"),
    pb.RULE_STATUS_FAILED: ("FAIL", "red"),
    pb.RULE_STATUS_FLAKY: ("flaky", "yellow"),
    pb.RULE_STATUS_UNDECIDED: ("open", "yellow"),
}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_MOST_LISTED, _MOST_DETAILED, _EVIDENCE_LINES, _DIFF_LINES = 30, 5, 12, 200


def headline(report: Report) -> Line:
    """Gives the result of a project's repair or verification."""
    result = report.repair
    if result.verified:
        patched = "with the patch, " if result.patch else ""
        return parts.title(VERDICT_VERIFIED), f": {patched}all {len(result.rules)} rules pass on a fresh copy."
    verdict = VERDICT_INCONCLUSIVE if report.verdict == VERDICT_INCONCLUSIVE else VERDICT_REJECTED
    return parts.title(verdict), f": {result.reason}."


def fix(report: Report) -> Iterator[Line]:
    """Says whether an attack's counterexample was fixed, and shows the patch."""
    result = report.repair
    if not (report.HasField("repair") and report.HasField("finding")):
        return
    if result.verified:
        yield ("Fixed", "bold green"), f": attacked again with fresh inputs, {view.proof_of_fix(report)}."
    else:
        yield ("Fix not verified" if result.patch else "Not fixed", "bold yellow"), f": {result.reason}."
    yield from _patch(report)


def project(report: Report) -> Iterator[Line]:
    result = report.repair
    if not report.HasField("repair") or report.HasField("finding"):
        return
    passed = [rule for rule in result.rules if rule.status == pb.RULE_STATUS_PASSED]
    others = view.not_passed(result.rules)
    yield (("Rules", "bold"),)
    if len(passed) > _MOST_LISTED:
        yield _mark(passed[0]), f"{len(passed)} rules"
    listed = [*(passed if len(passed) <= _MOST_LISTED else ()), *others[:_MOST_LISTED]]
    # Gates have an order of their own.
    for rule in [rule for rule in result.rules if rule in listed] if result.caveat else listed:
        is_summary = any(other.rule_id.startswith(f"{rule.rule_id}::") for other in others)
        yield from _rule(
            rule, is_detailed=rule in others[: None if result.caveat else _MOST_DETAILED] and not is_summary
        )
    if len(others) > _MOST_LISTED:
        yield ((f"  … and {len(others) - _MOST_LISTED} more; --json has them all", "dim"),)
    for rule in result.not_applicable:
        yield ("  n/a    ", "dim"), rule.rule_id, (f"  {rule.evidence}", "dim")
    if result.caveat and result.verified:
        yield from ((), (result.caveat,))
    if view.job(report) == "repair":
        yield from _patch(report)


def _rule(rule: pb.RuleResult, *, is_detailed: bool) -> Iterator[Line]:
    if rule.status == pb.RULE_STATUS_PASSED:
        yield _mark(rule), rule.rule_id, (f"  {' '.join(rule.evidence.split())}".rstrip(), "dim")
        return
    yield _mark(rule), rule.rule_id, ("  already failing" * rule.already_failing, "dim")
    if rule.HasField("schedule"):
        yield (" " * 11 + rule.evidence.partition("\n")[0],)
        yield from (((" " * 9, ""), *line) for line in story_lines(rule.schedule) if line)
    elif is_detailed:
        lines = [*rule.minimal_sample.split("\n")[:1], *rule.evidence.split("\n")[-_EVIDENCE_LINES:]]
        yield from ((f"           {line.expandtabs()}",) for line in lines if line.strip())


def attempts(report: Report) -> Iterator[Line]:
    if report.attempts:
        yield (("Attempts", "bold"),)
    for attempt in report.attempts:
        yield (f"  {describe(attempt)}",)


def describe(attempt: pb.Attempt) -> str:
    outcome = phrase(pb.AttemptOutcome, attempt.outcome)
    return f"attempt {attempt.attempt_number}, at {attempt.rule_id}: {outcome}; {attempt.reason}"


def diff_lines(diff: str) -> Iterator[Line]:
    lines = diff.removesuffix("\n").split("\n") if diff else []
    yield from (((f"  {line.expandtabs(4)}", _COLOURS.get(line[:1], "")),) for line in lines[:_DIFF_LINES])
    if len(lines) > _DIFF_LINES:
        yield ((f"  … {len(lines) - _DIFF_LINES} more lines", "dim"),)


def _patch(report: Report) -> Iterator[Line]:
    if report.repair.diff:
        yield ()
        yield from diff_lines(report.repair.diff)
    if report.repair.patch:
        yield ()
        label = "To apply it" if report.repair.verified else "This much progress is kept"
        # A project's paths are from its folder.
        is_elsewhere = not report.HasField("finding") and report.solution_name != "."
        git = shlex.join(["git", *(["-C", report.solution_name] if is_elsewhere else []), "apply"])
        yield ((f"{label}: counterexample show {report.run_id} --patch | {git}", "dim"),)


def _mark(rule: pb.RuleResult) -> Span:
    text, style = _MARKS.get(rule.status, ("?", ""))
    return f"  {text:7}", style
