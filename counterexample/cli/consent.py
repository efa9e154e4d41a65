"""The user's one remembered consent to run code where the sandbox can enforce limits only."""

import sys
from contextlib import suppress
from pathlib import Path

import typer

from counterexample import settings


def is_remembered() -> bool:
    return _file().exists()


def ask() -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    question = (
        "On this machine the sandbox can limit time and memory, but cannot keep code away from your files or the "
        f"network.\nRun code that way, now and from now on? (Delete {_file()} to undo.)"
    )
    try:
        agreed = typer.confirm(question, err=True)
    except typer.Abort:
        return False
    if agreed:
        with suppress(OSError):  # then we only have to ask again
            _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _file().write_text("format 1\nCode may run in the limits-only tier. Delete this file to be asked again.\n")
    return agreed


def _file() -> Path:
    return settings.home() / "trust-my-code"
