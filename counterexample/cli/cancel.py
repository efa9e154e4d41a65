"""`counterexample cancel`."""

import sys

import typer

from counterexample.cli import options
from counterexample.report.terminal import Terminal
from counterexample.report.words import word
from counterexample.text_files import as_text
from counterexample.v1 import report_pb2 as pb


def cancel(
    context: typer.Context, run: options.RunId, as_json: options.Json = False, server: options.Server = None
) -> None:
    """Stop a run that is waiting or in progress."""
    report = context.obj.client(server).cancel(as_text(run))
    state = word(pb.RunState, report.state)
    Terminal(sys.stdout).show(as_json, {"run": report.run_id, "state": state}, [(f"{report.run_id}  {state}",)])
