"""The commands, and how each outcome becomes an exit code."""

import re
import sys
from collections.abc import Callable
from functools import cache
from typing import Annotated

import typer

from counterexample import __version__
from counterexample.cli import (
    attack,
    calibrate,
    cancel,
    delete,
    deploy,
    doctor,
    github,
    interleave,
    mcp,
    package,
    problem,
    repair,
    resume,
    review,
    runs,
    sandbox,
    scaffold,
    serve,
    setup,
    show,
    tokens,
    verify,
)
from counterexample.cli.connection import Connection
from counterexample.errors import CounterexampleError, Overloaded, Unavailable
from counterexample.report.terminal import Terminal

_BAD_INPUT, _INCONCLUSIVE = 2, 3

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def _add(command: Callable[..., object]) -> None:
    """The list of commands gives the whole first sentence of its help, which Typer would cut short."""
    app.command(short_help=re.split(r"(?<=\.)\s", command.__doc__ or "")[0])(command)


for command in (
    *(attack.attack, interleave.interleave, scaffold.scaffold, repair.repair, verify.verify, review.review),
    *(problem.problem, package.package),
    *(resume.resume, runs.runs, show.show, cancel.cancel, delete.delete),
    *(setup.setup, doctor.doctor, calibrate.calibrate, serve.serve, sandbox.sandbox),
):
    _add(command)
app.add_typer(tokens.app, name="token")
app.add_typer(deploy.app, name="deploy")
_add(mcp.mcp)
app.add_typer(github.app, name="github")


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Breaks your code before your interviewer or your users do."""
    if version or not context.invoked_subcommand:
        print(f"counterexample {__version__}" if version else context.get_help())
        raise typer.Exit


@cache
def _parser() -> Callable[..., int | None]:
    """Typer would build it again for each command that one process runs."""
    return typer.main.get_command(app)


def run(connection: Connection) -> int:
    try:
        return int(_parser()(prog_name="counterexample", obj=connection, standalone_mode=False) or 0)
    except typer.TyperException as error:
        return _complain(f"{error.format_message().rstrip('.')}; see --help", _BAD_INPUT)
    except CounterexampleError as error:
        return _complain(str(error), _INCONCLUSIVE if isinstance(error, Unavailable | Overloaded) else _BAD_INPUT)


def _complain(message: str, code: int) -> int:
    Terminal(sys.stderr).error(message)
    return code
