"""`counterexample doctor`."""

import sys

import typer

from counterexample import money
from counterexample.cli import model_text, options, report_json
from counterexample.report.terminal import Span, Terminal
from counterexample.report.words import word
from counterexample.v1 import sandbox_pb2
from counterexample.v1.orchestrator_pb2 import DiagnoseResponse


def doctor(context: typer.Context, as_json: options.Json = False, server: options.Server = None) -> int:
    """Report the toolchains, the sandbox's isolation, the models and today's spending."""
    state: DiagnoseResponse = context.obj.client(server).diagnose()
    terminal = Terminal(sys.stdout)
    if as_json:
        fields = ("name", "usable", "version", "path", "problem")
        toolchains = [{field: getattr(each, field) for field in fields} for each in state.toolchains]
        isolation = report_json.isolation(state.isolation)
        terminal.json(
            {
                "version": state.version,
                "database": state.database,
                "toolchains": toolchains,
                "languages": [{field: getattr(each, field) for field in fields} for each in state.languages],
                "isolation": isolation,
                "models": [
                    {"tier": each.tier, "model": each.model or None, "detail": each.detail} for each in state.models
                ],
                "research": state.can_research,
                "today": report_json.spending(state.spent_today) | {"cap_nano_usd": state.daily_cap_nano_usd},
            }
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
    for language in state.languages:
        mark = ("  ok   ", "green") if language.usable else ("  off  ", "dim")
        terminal.line(mark, f"{language.name:15}{language.path or language.problem}")
    terminal.line()
    terminal.line(("Isolation", "bold"), f": {word(sandbox_pb2.Tier, state.isolation.tier).replace('_', ' ')} tier")
    for layer in state.isolation.layers:
        terminal.line(_mark(layer.active, "on", "off"), f"{layer.name:15}{layer.detail}")
    for gap in state.isolation.gaps:
        terminal.line(("  gap  ", "yellow"), gap)
    if state.isolation.tier == sandbox_pb2.TIER_LIMITS_ONLY:
        terminal.line("Attack only code that you trust here, with --trust-my-code.")
    terminal.line()
    terminal.line(("Paid services", "bold"))
    for each in state.models:
        detail = f"{each.model} {each.detail}".strip()
        terminal.line(_mark(bool(each.model), "ok", "no"), f"{f'{each.tier} model':15}{detail}")
    if not state.models:
        terminal.line(
            ("  off  ", "dim"), f"{'models':15}set NEBIUS_API_KEY, or COUNTEREXAMPLE_MODEL_URL for another server"
        )
    if state.can_research:
        terminal.line(("  on   ", "green"), f"{'research':15}Tavily")
    else:
        terminal.line(("  off  ", "dim"), f"{'research':15}set TAVILY_API_KEY")
    spent, cap = model_text.spending(state.spent_today), money.show(state.daily_cap_nano_usd)
    terminal.line(f"  Spent today (UTC): {spent}; the daily cap is {cap}")


def _mark(good: bool, yes: str, no: str) -> Span:
    return (f"  {yes:5}", "green") if good else (f"  {no:5}", "red")
