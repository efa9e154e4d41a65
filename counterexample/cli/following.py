"""Following a run to its end, and presenting its report."""

from collections.abc import Iterator
from contextlib import suppress

from counterexample.cli import report_json, report_text, schedule_report
from counterexample.cli.progress import progress_display
from counterexample.client import Client
from counterexample.errors import CounterexampleError
from counterexample.report.terminal import Terminal
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event

_EXIT_CODES = {
    pb.VERDICT_SURVIVED: 0,
    pb.VERDICT_COUNTEREXAMPLE: 1,
    pb.VERDICT_ORDER_DEPENDENT: 1,
    pb.VERDICT_VERIFIED: 0,
    pb.VERDICT_REJECTED: 1,
}


def follow(client: Client, events: Iterator[Event], *, cancel_on_interrupt: bool) -> pb.Report:
    run_id = ""
    try:
        with progress_display() as show:
            for event in events:
                run_id = event.run_id
                show(event)
    except KeyboardInterrupt:
        if run_id and cancel_on_interrupt:
            with suppress(CounterexampleError):
                client.cancel(run_id)
        raise
    return client.get(run_id)


def present(report: pb.Report, terminal: Terminal, as_json: bool) -> int:
    """Returns the exit code that the report calls for."""
    is_interleave = schedule_report.is_interleave(report)
    if report.repeat_arguments[:1] == ["review"]:
        _present_review(report, terminal, as_json)
    elif as_json:
        terminal.json((schedule_report.document if is_interleave else report_json.document)(report))
    else:
        for line in (schedule_report.lines if is_interleave else report_text.lines)(report):
            terminal.line(*line)
    return exit_code(report)


def exit_code(report: pb.Report) -> int:
    return 2 if report.state == pb.RUN_STATE_REFUSED else _EXIT_CODES.get(report.verdict, 3)


def _present_review(report: pb.Report, terminal: Terminal, as_json: bool) -> None:
    from counterexample.cli import review_text
    from counterexample.report import formats

    if as_json:
        terminal.json(formats.as_json(report))
    else:
        for line in review_text.lines(report):
            terminal.line(*line)
