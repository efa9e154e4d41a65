"""`counterexample delete`."""

import sys

import typer

from counterexample.cli import options
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text


def delete(
    context: typer.Context, run: options.RunId, as_json: options.Json = False, server: options.Server = None
) -> None:
    """Delete a run for good, with its files and with the runs that it resumed or that resumed it."""
    deleted = context.obj.client(server).delete(as_text(run))
    Terminal(sys.stdout).show(as_json, {"deleted": deleted}, [(f"Deleted {', '.join(deleted)}.",)])
