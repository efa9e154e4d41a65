"""What every job's command does: send the request, follow the run, present its report, and record it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy

from counterexample import money
from counterexample.cli import consent, recording
from counterexample.cli.connection import Connection
from counterexample.client import Client
from counterexample.errors import CounterexampleError, InvalidInput, NeedsConsent, Overloaded, Unavailable
from counterexample.report.json_report import as_json
from counterexample.report.progress import progress_display
from counterexample.report.terminal import Terminal
from counterexample.report.text import report_lines
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2 import Budget, StartRunRequest

_EXIT_CODES = {
    pb.VERDICT_SURVIVED: 0,
    pb.VERDICT_COUNTEREXAMPLE: 1,
    pb.VERDICT_ORDER_DEPENDENT: 1,
    pb.VERDICT_VERIFIED: 0,
    pb.VERDICT_REJECTED: 1,
}


def budget(
    seconds: float | None = None,
    runs: int | None = None,
    model_calls: int | None = None,
    usd: float | None = None,
    wall_seconds: float | None = None,
    attempts: int | None = None,
) -> Budget:
    return Budget(
        max_seconds=seconds,
        max_runs=runs,
        max_model_calls=model_calls,
        max_nano_usd=None if usd is None else money.cap(str(usd), "--max-usd"),
        max_wall_seconds=wall_seconds,
        max_attempts=attempts,
    )


def run(connection: Connection, server: str | None, request: StartRunRequest) -> pb.Report:
    # Consent was given for this machine, not for someone's server.
    request.trust_code |= not server and consent.is_remembered()
    try:
        return report_of(connection, server, lambda client: client.start(request), request.seed)
    except NeedsConsent:
        if server or not consent.ask():
            raise
    request.trust_code = True
    return report_of(connection, server, lambda client: client.start(request), request.seed)


def report_of(
    connection: Connection, server: str | None, start: Callable[[Client], Iterator[Event]], seed: int = 0
) -> pb.Report:
    try:
        client = connection.client(server)
        report = follow(client, start(client), cancel_on_interrupt=True)
    except (Unavailable, Overloaded) as error:
        return pb.Report(verdict=pb.VERDICT_INCONCLUSIVE, state=pb.RUN_STATE_FAILED, explanation=str(error), seed=seed)
    if report.state == pb.RUN_STATE_REFUSED:
        raise InvalidInput(report.explanation)
    return report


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


def present(report: pb.Report, is_json: bool, *, will_apply: bool = False) -> None:
    if is_json:
        Terminal(sys.stdout).json(as_json(report))
        return
    if will_apply and report.repair.verified:  # The diff is still shown, but not how to apply it.
        report = deepcopy(report)
        report.repair.ClearField("patch")
    Terminal(sys.stdout).lines(report_lines(report))


def finish(connection: Connection, server: str | None, report: pb.Report, record: str | None = None) -> int:
    """Saves the run's recording, if one was asked for, and returns the exit code that the report calls for."""
    if record and report.run_id:
        recording.save(record, connection.client(server), report.run_id)
    return 2 if report.state == pb.RUN_STATE_REFUSED else _EXIT_CODES.get(report.verdict, 3)
