"""A review's report, in each format that programs read."""

from typing import Any

from counterexample.cli import report_json
from counterexample.report.markdown import as_markdown
from counterexample.report.reviews import findings, headline, message, skipped
from counterexample.report.sarif import as_sarif
from counterexample.report.words import word
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.report_pb2 import Report

__all__ = ["as_json", "as_markdown", "as_sarif", "findings", "headline", "message", "skipped"]

_OF_EVERY_JOB = ("explanation", "notes", "suggestions", "model_calls", "isolation", "run", "state", "seed", "repeat")


def as_json(report: Report) -> dict[str, Any]:
    common = report_json.document(report)
    return {
        "verdict": common["verdict"],
        "findings": list(map(_finding, findings(report))),
        "skipped": [
            {**_place(each), "reason": word(pb.SkipReason, each.skip_reason), "detail": each.detail}
            for each in skipped(report)
        ],
        "functions": list(map(_function, report.reviewed)),
        "stats": common["stats"],
        **{name: common[name] for name in _OF_EVERY_JOB},
    }


def _place(where: pb.ReviewFinding | pb.ReviewedFunction) -> dict[str, Any]:
    return {"file": where.path, "line": where.line, "function": where.function}


def _finding(finding: pb.ReviewFinding) -> dict[str, Any]:
    test = {"path": finding.regression_test_path, "source": finding.regression_test}
    fix = {name: getattr(finding.fix, name) for name in ("first_line", "last_line", "replacement", "patch")}
    return {
        "kind": word(pb.ReviewFindingKind, finding.kind),
        **_place(finding),
        "message": headline(finding),
        **{name: getattr(finding, name) for name in ("language", "call", "expected", "actual", "failure")},
        "accept": finding.accept or None,
        "regression_test": test if finding.regression_test else None,
        "fix": fix if finding.HasField("fix") else None,
    }


def _function(function: pb.ReviewedFunction) -> dict[str, Any]:
    return {
        **_place(function),
        "change": function.change,
        "outcome": word(pb.ReviewOutcome, function.outcome),
        "oracle": function.oracle or None,
        "inputs": function.inputs,
        "answers_compared": function.answers_compared,
        "detail": function.detail or None,
        "unrun_lines": list(function.unrun_lines),
        "accept": function.accept or None,
    }
