"""`counterexample doctor`."""

import sys

import typer

from counterexample.cli import options
from counterexample.report.server import diagnosis_json, diagnosis_lines
from counterexample.report.terminal import Terminal


def doctor(context: typer.Context, as_json: options.Json = False, server: options.Server = None) -> int:
    """Report the toolchains, the sandbox's isolation, the models and today's spending."""
    state = context.obj.client(server).diagnose()
    Terminal(sys.stdout).show(as_json, diagnosis_json(state), diagnosis_lines(state))
    return 0 if any(toolchain.usable for toolchain in state.toolchains) else 3
