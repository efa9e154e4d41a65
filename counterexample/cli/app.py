"""The commands, and how each outcome becomes an exit code."""

import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Annotated

import typer

from counterexample import __version__
from counterexample.cli.connection import Connection
from counterexample.errors import CounterexampleError, Overloaded, Unavailable
from counterexample.report.terminal import Terminal

_BAD_INPUT, _INCONCLUSIVE = 2, 3

# Each is a module of this package, with a function of the same name or else an `app` of subcommands.
_COMMANDS = (
    *("attack", "interleave", "scaffold", "repair", "verify", "review", "problem", "package"),
    *("resume", "runs", "show", "cancel", "delete"),
    *("setup", "doctor", "calibrate", "serve", "sandbox", "mcp", "token", "deploy", "github"),
)


def _root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Breaks your code before your interviewer or your users do."""
    if version or not context.invoked_subcommand:
        print(f"counterexample {__version__}" if version else context.get_help())
        raise typer.Exit


@cache
def _parser(commands: tuple[str, ...]) -> Callable[..., int | None]:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_root)
    for name in commands:
        module = import_module(f"counterexample.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            command = getattr(module, name)
            # The list of commands gives the whole first sentence of its help, which Typer would cut short.
            app.command(short_help=re.split(r"(?<=\.)\s", command.__doc__ or "")[0])(command)
    return typer.main.get_command(app)


def run(connection: Connection) -> int:
    """Only the command that is named is loaded, which halves the start."""
    parser = _parser(tuple(name for name in sys.argv[1:2] if name in _COMMANDS) or _COMMANDS)
    try:
        return int(parser(prog_name="counterexample", obj=connection, standalone_mode=False) or 0)
    except typer.TyperException as error:
        return _complain(f"{error.format_message().rstrip('.')}; see --help", _BAD_INPUT)
    except CounterexampleError as error:
        return _complain(str(error), _INCONCLUSIVE if isinstance(error, Unavailable | Overloaded) else _BAD_INPUT)


def _complain(message: str, code: int) -> int:
    Terminal(sys.stderr).error(message)
    return code
