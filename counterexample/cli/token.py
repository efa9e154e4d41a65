"""`counterexample token create`, `list` and `revoke`."""

import sys
from typing import Annotated

import typer

from counterexample import money
from counterexample.cli import options
from counterexample.report.server import token_json, token_lines
from counterexample.report.terminal import Terminal
from counterexample.text_files import as_text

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
    made = context.obj.client(server).create_token(as_text(name), as_text(rate), cap)
    if as_json:
        Terminal(sys.stdout).json(token_json(made.token) | {"secret": made.secret})
    else:
        Terminal(sys.stderr).lines(token_lines([made.token]))
        Terminal(sys.stdout).line(made.secret)


@app.command("list")
def list_(context: typer.Context, as_json: options.Json = False, server: options.Server = None) -> None:
    """List tokens, newest first, with what each has spent today."""
    tokens = list(context.obj.client(server).tokens())
    Terminal(sys.stdout).show(as_json, {"tokens": list(map(token_json, tokens))}, token_lines(tokens))


@app.command()
def revoke(
    context: typer.Context,
    token: Annotated[str, typer.Argument(metavar="ID", help="As `token list` shows it.")],
    as_json: options.Json = False,
    server: options.Server = None,
) -> None:
    """Revoke a token, and cancel its runs."""
    revoked = context.obj.client(server).revoke_token(as_text(token))
    Terminal(sys.stdout).show(as_json, token_json(revoked), token_lines([revoked]))
