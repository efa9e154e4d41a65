"""`counterexample scaffold`."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from counterexample.cli import options
from counterexample.cli.interleave import CompileCommands, Defines, Flags, Includes, Sources, flag_words
from counterexample.errors import InvalidInput
from counterexample.report.terminal import Terminal
from counterexample.report.words import command
from counterexample.text_files import as_text


def _role(purpose: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="CALL", help=f"{purpose} Repeatable.")
    return option


def scaffold(
    sources: Sources = None,
    entry: Annotated[list[str] | None, _role("Runs on a thread and must return: NAME, 'NAME(1)' or 'NAME*3'.")] = None,
    worker: Annotated[list[str] | None, _role("Runs on a thread, and may loop or wait for work for ever.")] = None,
    setup: Annotated[list[str] | None, _role("Runs first.")] = None,
    check: Annotated[list[str] | None, _role("Runs last, once the workers are idle.")] = None,
    hook: Annotated[str, typer.Option(metavar="NAME", help="The project's scheduling hook, if it has one.")] = "",
    driver: Annotated[str, typer.Option(metavar="NAME", help="The driver's path, without its ending.")] = "driver",
    include: Includes = None,
    define: Defines = None,
    flag: Flags = None,
    compile_commands: CompileCommands = None,
    as_json: options.Json = False,
) -> None:
    """Write a driver and a counterexample.toml here, for a threaded service that has no test program."""
    from counterexample.inputs.c_programs import read_program
    from counterexample.integrations import scaffolding

    program = read_program(sources or [], flag_words(include, define, flag), compile_commands)
    if not all(os.path.isfile(file.name) for file in program.files) or os.path.relpath(driver).startswith(".."):
        raise InvalidInput("run this in the project's folder, which must hold its sources, its headers and the driver")
    roles = scaffolding.Roles(*([*map(as_text, calls or ())] for calls in (setup, entry, worker, check)))
    made = scaffolding.scaffold(program, roles, hook, as_text(os.path.relpath(driver)))
    if taken := next(filter(os.path.lexists, made.files), None):
        raise InvalidInput(f"{taken} exists, and nothing was written; move it away first")
    try:
        for path, text in made.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {error.filename}: {error.strerror}") from None
    words = [word if word.startswith(("-I", "-D")) else f"--flag={shlex.quote(word)}" for word in made.flags]
    search, terminal = command(["interleave", *made.sources, *words]), Terminal(sys.stdout)
    if as_json:
        terminal.json({"written": list(made.files), "next": search})
        return
    terminal.line(f"Wrote {' and '.join(made.files)}. Read the driver, add its assertions, and then:")
    terminal.line(f"  {search}")
    terminal.line("  counterexample repair .")
