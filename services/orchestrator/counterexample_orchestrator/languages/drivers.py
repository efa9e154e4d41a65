"""Leaving out the top-level code that drives a function: reading stdin, printing samples, exiting.

With no stdin it would fail as the file loads, and a sample call would make the first real call not the first.
"""

from collections.abc import Iterator
from typing import NamedTuple

from counterexample_orchestrator.spec.signature import Module, Statement


class Library(NamedTuple):
    """A file without its driver. Every other line keeps its number."""

    source: str
    lost_names: frozenset[str]


def without_driver(module: Module, function: str) -> Library:
    source = module.file.text.encode(errors="replace")
    opening, closing = (b"(", b")") if module.file.language == "python" else (b";", b"")
    lost: set[str] = set()
    pieces, position = [], 0
    for statement in _driver(module, function, lost):
        line_ends = b"\n" * source.count(b"\n", statement.start, statement.end)
        pieces += [source[position : statement.start], opening, line_ends, closing]
        position = statement.end
    return Library(b"".join([*pieces, source[position:]]).decode(), frozenset(lost))


def _driver(module: Module, function: str, lost: set[str]) -> Iterator[Statement]:
    # Names that must not be called: the function, and all that reads stdin or leads to either.
    driving = {function}
    for _ in range(4):  # a `main` may be defined before the helpers that it calls
        for statement in module.statements:
            if statement.uses_console or statement.mentions & driving:
                driving |= statement.defines if statement.is_definition or not statement.calls else set()
    for statement in module.statements:
        drives = statement.calls & driving or (statement.calls and statement.uses_console) or statement.mentions & lost
        if drives and not statement.is_definition and function not in statement.defines:
            lost |= statement.defines
            yield statement
        else:
            lost -= statement.defines
