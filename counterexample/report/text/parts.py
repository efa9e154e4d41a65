"""The lines that the text reports of several jobs have in common."""

from collections.abc import Iterator

from counterexample.report import view
from counterexample.report.terminal import Line, Span
from counterexample.v1 import report_pb2 as pb

_STYLES = {"good": "bold green", "bad": "bold red", "warn": "bold yellow"}


def style(verdict: pb.Verdict.ValueType) -> str:
    return _STYLES[view.outcome(pb.RUN_STATE_FINISHED, verdict).tone]


def title(verdict: pb.Verdict.ValueType) -> Span:
    return view.outcome(pb.RUN_STATE_FINISHED, verdict).title, style(verdict)


def nothing_found(report: pb.Report, tried: str) -> Iterator[Line]:
    """Gives the result of a search that has no failure to show. `tried` says what it survived, if it did."""
    if report.verdict == pb.VERDICT_SURVIVED:
        yield title(report.verdict), f" {tried}. This is evidence, not proof.{' Read the notes.' * bool(report.notes)}"
    elif report.state == pb.RUN_STATE_RUNNING:
        yield (("Still running.", "bold"),)
    else:
        first, *more = f"{report.explanation}.".split("\n")
        refused = view.STATES[pb.RUN_STATE_REFUSED].title, _STYLES["warn"]
        yield refused if report.state == pb.RUN_STATE_REFUSED else title(report.verdict), f": {first}"
        yield from ((f"  {line}",) for line in more)


def notes(report: pb.Report) -> Iterator[Line]:
    for note in report.notes:
        yield ("Note: ", "yellow"), note
    for suggestion in report.suggestions:
        yield ("Tip: ", "cyan"), suggestion


def footer_row(label: str, text: str) -> Line:
    return (f"{label:10}", "bold"), text
