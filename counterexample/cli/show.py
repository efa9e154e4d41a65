"""`counterexample show`."""

import sys
from typing import Annotated

import typer

from counterexample.cli import exporting, options, recording, running
from counterexample.errors import InvalidInput, NotFound
from counterexample.report.events import event_json, story
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text
from counterexample.v1 import report_pb2 as pb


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
    report = client.get(as_text(run))
    solution = report.solution_name if report.HasField("finding") or report.spec.language else None
    exporting.check(export, solution, is_interactive=report.spec.is_interactive)
    if wait and report.state == pb.RUN_STATE_RUNNING:
        report = running.follow(client, client.watch(report.run_id), cancel_on_interrupt=False)
    if oracle or patch:
        oracles = (proposal.source for proposal in report.proposals if proposal.step == "oracle")
        text = report.repair.patch if patch else next(oracles, "")
        if not text:
            raise NotFound(f"run {report.run_id} has no {'patch' if patch else 'oracle that a model wrote'}")
        terminal.exact(text)
    elif jsonl:
        for event in client.events(report.run_id):
            terminal.json(event_json(event))
    else:
        running.present(report, as_json)
        if not as_json:
            terminal.lines(story(list(client.events(report.run_id))))
    if record:
        recording.save(record, client, report.run_id)
    exporting.save(export, report)
