"""What every job's command does: send the request, follow the run, present its report, and record it."""

import sys
from collections.abc import Callable, Iterator

from counterexample import money
from counterexample.cli import consent, recording
from counterexample.cli.connection import Connection
from counterexample.cli.following import follow, present
from counterexample.client import Client
from counterexample.errors import InvalidInput, NeedsConsent, Overloaded, Unavailable
from counterexample.report.terminal import Terminal
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2 import Budget, StartRunRequest


def budget(
    seconds: float | None,
    runs: int | None,
    model_calls: int | None,
    usd: float | None,
    wall_seconds: float | None,
    attempts: int | None,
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


def finish(connection: Connection, server: str | None, report: pb.Report, as_json: bool, record: str | None) -> int:
    code = present(report, Terminal(sys.stdout), as_json)
    if record and report.run_id:
        recording.save(record, connection.client(server), report.run_id)
    return code
