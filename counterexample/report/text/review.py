"""A review's report, for a terminal."""

import json
from collections.abc import Iterator

from counterexample import money
from counterexample.report import reviews
from counterexample.report.terminal import Line
from counterexample.report.text import parts
from counterexample.report.words import command
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.report_pb2 import Report


def lines(report: Report) -> Iterator[Line]:
    findings = reviews.findings(report)
    for finding in findings:
        yield from _finding(finding)
    for each in reviews.survivors(report):
        detail = f"; {each.detail}" if each.detail else ""
        yield ("survived", "green"), f"  {each.path}:{each.line} {each.function}: {reviews.strength(each)}{detail}"
    for function in reviews.undecided(report):
        place = f"{function.path}:{function.line} {function.function}"
        yield ("open    ", "yellow"), f"  {place}: {reviews.strength(function)}; {function.detail}"
    for each in reviews.skipped(report):
        yield (
            ("skipped ", "yellow"),
            f"  {each.path}:{each.line} {each.function}: {reviews.reason(each)}; {each.detail}",
        )
    if len(report.reviewed) > len(findings):
        yield ()
    yield ((reviews.summary(report), parts.style(report.verdict)),)
    if report.explanation:
        yield (f"No verdict: {report.explanation}.",)
    yield from ((each,) for each in (*report.notes, *report.suggestions))
    unchecked = [function.accept for function in report.reviewed if function.accept]
    if entries := [finding.accept for finding in findings if finding.accept] + unchecked:
        yield ()
        if any(function.unrun_lines for function in report.reviewed):
            yield ("A test's calls are tried first, so a test that reaches a line gets it checked.",)
        meant = "is meant, or that you have checked another way" if unchecked else "is meant"
        yield (f"To accept a change that {meant}, add its line to counterexample.toml:",)
        yield from (("  [review]",), ("  accept = [",))
        yield from ((f"    {json.dumps(each, ensure_ascii=False)},",) for each in entries)
        yield ("  ]",)
    if report.reviewed:
        stats, again = report.stats, command(report.repeat_arguments)
        cost = f", {money.show_spending(stats.spending)}" if stats.spending.nano_usd else ""
        yield ()
        yield ((f"{stats.inputs:,} inputs in {stats.seconds:.1f} s{cost}. Run {report.run_id}; repeat it with", "dim"),)
        yield ((f"  {again}", "dim"),)


def _finding(finding: pb.ReviewFinding) -> Iterator[Line]:
    yield f"{finding.path}:{finding.line}: ", (reviews.headline(finding), "bold red")
    for label, text in reviews.evidence(finding):
        yield f"  {label + ':':9} ", (text, "bold" if label == "call" else "")
    if finding.HasField("fix"):
        yield ("  This fix survived a fresh attack:",)
        yield from ((f"    {line.expandtabs(4)}",) for line in finding.fix.patch.splitlines()[2:])
    yield ()
