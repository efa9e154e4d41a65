"""`counterexample runs`."""

import sys
from itertools import islice
from typing import Annotated

import typer

from counterexample.cli import options
from counterexample.report.server import run_json, run_lines
from counterexample.report.terminal import Terminal


def runs(
    context: typer.Context,
    limit: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="How many to list.")] = 20,
    as_json: options.Json = False,
    server: options.Server = None,
) -> None:
    """List past runs, newest first."""
    found = list(islice(context.obj.client(server).runs(page_size=limit), limit))
    Terminal(sys.stdout).show(as_json, {"runs": list(map(run_json, found))}, run_lines(found))
