"""`counterexample doctor`."""

import sys

import typer

from counterexample.cli import options, report_json
from counterexample.cli.names import word
from counterexample.cli.terminal import Span, Terminal
from counterexample.v1 import sandbox_pb2
from counterexample.v1.orchestrator_pb2 import DiagnoseResponse


def doctor(context: typer.Context, as_json: options.Json = False, server: options.Server = None) -> int:
    """Report the toolchains and the sandbox's isolation."""
    state: DiagnoseResponse = context.obj.client(server).diagnose()
    terminal = Terminal(sys.stdout)
    if as_json:
        fields = ("name", "usable", "version", "path", "problem")
        toolchains = [{field: getattr(each, field) for field in fields} for each in state.toolchains]
        isolation = report_json.isolation(state.isolation)
        terminal.json(
            {"version": state.version, "database": state.database, "toolchains": toolchains, "isolation": isolation}
        )
    else:
        _print(state, terminal)
    return 0 if any(each.usable for each in state.toolchains) else 3


def _print(state: DiagnoseResponse, terminal: Terminal) -> None:
    terminal.line(f"Counterexample {state.version}; runs are kept in {state.database}")
    terminal.line()
    terminal.line(("Toolchains", "bold"))
    for toolchain in state.toolchains:
        detail = f"{toolchain.version}, {toolchain.path}" if toolchain.usable else toolchain.problem
        terminal.line(_mark(toolchain.usable, "ok", "no"), f"{toolchain.name:15}{detail}")
    terminal.line()
    terminal.line(("Isolation", "bold"), f": {word(sandbox_pb2.Tier, state.isolation.tier).replace('_', ' ')} tier")
    for layer in state.isolation.layers:
        terminal.line(_mark(layer.active, "on", "off"), f"{layer.name:15}{layer.detail}")
    for gap in state.isolation.gaps:
        terminal.line(("  gap  ", "yellow"), gap)
    if state.isolation.tier == sandbox_pb2.TIER_LIMITS_ONLY:
        terminal.line("Attack only code that you trust here, with --trust-my-code.")


def _mark(good: bool, yes: str, no: str) -> Span:
    return (f"  {yes:5}", "green") if good else (f"  {no:5}", "red")
