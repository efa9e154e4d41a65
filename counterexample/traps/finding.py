"""Matching a file's calls against the catalogue."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from counterexample.traps.entries import Trap, catalogue
from counterexample.traps.patterns import Call, Pattern


class TrapCall(NamedTuple):
    trap: Trap
    line: int


def find_calls(source: str, language: str) -> list[TrapCall]:
    """Returns the first call of each trap, in source order. Code that does not parse has none."""
    by_callee: dict[str, list[tuple[Trap, Pattern]]] = {}
    for trap in catalogue().values():
        for pattern in trap.patterns if trap.language == language else ():
            for callee in pattern.callees:
                by_callee.setdefault(callee, []).append((trap, pattern))
    found: dict[str, TrapCall] = {}
    for call in sorted(_calls(source, language, by_callee), key=lambda call: call.position):
        for trap, pattern in by_callee[call.callee]:
            if trap.id not in found and pattern.matches(call):
                found[trap.id] = TrapCall(trap, call.position[0])
    return list(found.values())


def _calls(source: str, language: str, wanted: Container[str]) -> Iterable[Call]:
    if language == "python":
        from counterexample.traps import python

        return python.calls(source, wanted)
    if language == "javascript":
        from counterexample.traps import javascript

        return javascript.calls(source, wanted)
    return ()
