"""`counterexample runs` and `counterexample show`."""

import sys
from datetime import UTC
from itertools import islice
from typing import Annotated

import typer

from counterexample.cli import options, recording
from counterexample.cli.following import follow, present
from counterexample.cli.names import word
from counterexample.cli.terminal import Terminal
from counterexample.errors import NotFound
from counterexample.v1 import report_pb2 as pb


def runs(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many to list.")] = 20,
    as_json: options.Json = False,
    server: options.Server = None,
) -> None:
    """List past runs, newest first."""
    terminal = Terminal(sys.stdout)
    found = list(islice(context.obj.client(server).runs(page_size=limit), limit))
    if as_json:
        listed = [
            {
                "run": each.run_id,
                "started_at": each.started_at.ToJsonString(),
                "state": word(pb.RunState, each.state),
                "verdict": word(pb.Verdict, each.verdict) or None,
                "solution": each.solution_name,
            }
            for each in found
        ]
        terminal.json({"runs": listed})
        return
    for each in found:
        is_finished = each.state == pb.RUN_STATE_FINISHED
        result = word(pb.Verdict, each.verdict) if is_finished else word(pb.RunState, each.state)
        started = each.started_at.ToDatetime(UTC).astimezone()
        terminal.line((each.run_id, "bold"), f"  {started:%Y-%m-%d %H:%M}  {result:17}  {each.solution_name}")
    if not found:
        terminal.line("No runs yet. Start one with `counterexample attack`.")


def show(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, or the start of it.")],
    wait: Annotated[bool, typer.Option("--wait", help="Follow a run that is still going to its end.")] = False,
    as_json: options.Json = False,
    server: options.Server = None,
    record: options.Record = None,
    oracle: Annotated[bool, typer.Option("--oracle", help="Print only the oracle that a model wrote.")] = False,
) -> None:
    """Print a run's report again."""
    client = context.obj.client(server)
    report = client.get(options.as_text(run))
    if wait and report.state == pb.RUN_STATE_RUNNING:
        report = follow(client, client.watch(report.run_id), cancel_on_interrupt=False)
    if not oracle:
        present(report, Terminal(sys.stdout), as_json)
    elif source := next((each.source for each in report.proposals if each.step == "oracle"), ""):
        Terminal(sys.stdout).text(source.rstrip())
    else:
        raise NotFound(f"no model wrote an oracle in run {report.run_id}")
    if record:
        recording.save(record, client, report.run_id)
