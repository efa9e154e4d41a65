"""`counterexample runs`, `show`, `delete` and `cancel`."""

import sys
from datetime import UTC
from itertools import islice
from typing import Annotated

import typer

from counterexample.cli import exporting, options, recording, story
from counterexample.cli.following import follow, present
from counterexample.errors import InvalidInput, NotFound
from counterexample.report.terminal import Terminal
from counterexample.report.words import word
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
    run: options.RunId,
    wait: Annotated[bool, typer.Option("--wait", help="Follow a run that is still going to its end.")] = False,
    as_json: options.Json = False,
    server: options.Server = None,
    record: options.Record = None,
    oracle: Annotated[bool, typer.Option("--oracle", help="Print only the oracle that a model wrote.")] = False,
    patch: Annotated[bool, typer.Option("--patch", help="Print only the patch, for `git apply`.")] = False,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="Print every event as JSON Lines, prompts and replies too.")
    ] = False,
    export: options.Export = None,
) -> None:
    """Print a run's report again, and its story."""
    if sum((as_json, oracle, patch, jsonl)) > 1:
        raise InvalidInput("pass only one of --json, --jsonl, --oracle and --patch")
    client, terminal = context.obj.client(server), Terminal(sys.stdout)
    report = client.get(options.as_text(run))
    solution = report.solution_name if report.HasField("finding") or report.spec.language else None
    exporting.check(export, solution, is_interactive=report.spec.is_interactive)
    if wait and report.state == pb.RUN_STATE_RUNNING:
        report = follow(client, client.watch(report.run_id), cancel_on_interrupt=False)
    if oracle or patch:
        text = report.repair.patch if patch else next((p.source for p in report.proposals if p.step == "oracle"), "")
        if not text:
            raise NotFound(f"run {report.run_id} has no {'patch' if patch else 'oracle that a model wrote'}")
        terminal.exact(text)
    elif jsonl:
        for event in client.events(report.run_id):
            terminal.json(story.as_json(event))
    else:
        present(report, terminal, as_json)
        for line in () if as_json else story.lines(list(client.events(report.run_id))):
            terminal.line(*line)
    if record:
        recording.save(record, client, report.run_id)
    exporting.save(export, report)


def delete(
    context: typer.Context, run: options.RunId, as_json: options.Json = False, server: options.Server = None
) -> None:
    """Delete a run for good, with its files and with the runs that it resumed or that resumed it."""
    deleted, terminal = context.obj.client(server).delete(options.as_text(run)), Terminal(sys.stdout)
    if as_json:
        terminal.json({"deleted": deleted})
    else:
        terminal.line(f"Deleted {', '.join(deleted)}.")


def cancel(
    context: typer.Context, run: options.RunId, as_json: options.Json = False, server: options.Server = None
) -> None:
    """Stop a run that is waiting or in progress."""
    report, terminal = context.obj.client(server).cancel(options.as_text(run)), Terminal(sys.stdout)
    if as_json:
        terminal.json({"run": report.run_id, "state": word(pb.RunState, report.state)})
    else:
        terminal.line(f"{report.run_id}  {word(pb.RunState, report.state)}")
