"""`counterexample token create`, `list` and `revoke`."""

import sys
from typing import Annotated

import typer

from counterexample import money
from counterexample.cli import options
from counterexample.report.terminal import Terminal
from counterexample.v1.orchestrator_pb2 import Token

app = typer.Typer(help="Create, list and revoke a server's API tokens.", rich_markup_mode=None)


@app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="Whose it is.")],
    rate: Annotated[
        str, typer.Option(metavar="RATES", help="Runs that it may start, or off. Default: 60/minute,1000/hour.")
    ] = "",
    cap_usd: Annotated[str, typer.Option(metavar="USD", help="What it may spend in a day. Default: 1.")] = "",
    as_json: options.Json = False,
    server: options.Server = None,
) -> None:
    """Make a token. Its secret is printed on stdout, this once."""
    cap = money.cap(cap_usd, "--cap-usd") if cap_usd else None
    made = context.obj.client(server).create_token(options.as_text(name), options.as_text(rate), cap)
    if as_json:
        Terminal(sys.stdout).json(_document(made.token) | {"secret": made.secret})
    else:
        Terminal(sys.stderr).line(_line(made.token))
        Terminal(sys.stdout).line(made.secret)


@app.command("list")
def list_(context: typer.Context, as_json: options.Json = False, server: options.Server = None) -> None:
    """List tokens, newest first, with what each has spent today."""
    terminal, tokens = Terminal(sys.stdout), list(context.obj.client(server).tokens())
    if as_json:
        terminal.json({"tokens": list(map(_document, tokens))})
        return
    for line in map(_line, tokens) if tokens else ["No tokens yet. Make one with `counterexample token create NAME`."]:
        terminal.line(line)


@app.command()
def revoke(
    context: typer.Context,
    token: Annotated[str, typer.Argument(metavar="ID", help="As `token list` shows it.")],
    as_json: options.Json = False,
    server: options.Server = None,
) -> None:
    """Revoke a token, and cancel its runs."""
    revoked, terminal = context.obj.client(server).revoke_token(options.as_text(token)), Terminal(sys.stdout)
    if as_json:
        terminal.json(_document(revoked))
    else:
        terminal.line(_line(revoked))


def _line(token: Token) -> str:
    rate = "no rate limit" if token.rate_limit == "off" else token.rate_limit
    cost = money.show_cost(token.spent_today_nano_usd, token.unknown_today_nano_usd)
    spent = f"{cost} of {money.show(token.daily_cap_nano_usd)} spent today"
    return f"{token.id}  {token.name}: {'revoked' if token.HasField('revoked_at') else f'{rate}; {spent}'}"


def _document(token: Token) -> dict[str, object]:
    return {
        "id": token.id,
        "name": token.name,
        "rate_limit": token.rate_limit,
        "daily_cap_usd": token.daily_cap_nano_usd / money.DOLLAR,
        "spent_today_usd": token.spent_today_nano_usd / money.DOLLAR,
        "unknown_today_usd": token.unknown_today_nano_usd / money.DOLLAR,
        "created_at": token.created_at.ToJsonString(),
        "revoked_at": token.revoked_at.ToJsonString() if token.HasField("revoked_at") else None,
    }
