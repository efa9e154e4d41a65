"""What must hold for values to be written in a layout and read back: counts count, and words are words."""

import re
from collections.abc import Iterator

from counterexample_orchestrator.spec.constraints import Place
from counterexample_orchestrator.statement.stdin import layout
from counterexample_orchestrator.statement.stdin.layout import ANY, Field, Line, Repeat
from counterexample_orchestrator.statement.stdin.parsing import INTEGER
from counterexample_orchestrator.statement.stdin.scope import Level, Scope


def required(scope: Scope) -> Iterator[str]:
    for level in scope.levels:
        for variable in layout.variables(level.block):
            claims = _of_repeat(variable, level) if isinstance(variable, Repeat) else _of_field(variable, 0, level)
            yield from map(level.each, claims)
        first = level.block[0]
        if level.repeat and level.repeat.until and isinstance(first, Line) and first.tag is None and first.fields:
            yield level.each(f"{first.fields[0].name} != {_end(level.repeat, first.fields[0])}")


def of_each(name: str, depth: int, template: str) -> str:
    """Unlike in `Place.each`, every @ stands for the thing."""
    claim = Place(name, depth).each(template)
    member = re.search(r" for (\w+) in \w+\)$", claim)
    return claim.replace("@", member[1] if depth and member else name)


def _of_repeat(repeat: Repeat, level: Level) -> Iterator[str]:
    if repeat.times != ANY:
        yield _length(repeat.name, repeat.times, level)
    if repeat.is_cases or repeat.times == ANY:
        yield f"len({repeat.name}) >= 1"
    if (field := repeat.only_field) and field.name == repeat.name:
        yield from _of_field(field, 1, level)
        if repeat.until:
            yield of_each(field.name, 1, f"@ != {_end(repeat, field)}")


def _end(repeat: Repeat, first: Field) -> str:
    """No row begins as the closing line does."""
    token = repeat.until if first.kind == "line" else repeat.until.split()[0]
    value = int(token) if first.kind in ("int", "float") and INTEGER.fullmatch(token) else token
    return repr([value] * len(repeat.until.split()) if first.is_list else value)


def _of_field(field: Field, depth: int, level: Level) -> Iterator[str]:
    if field.size == ANY:
        yield of_each(field.name, depth, "len(@) >= 1")
    elif field.size:
        yield of_each(field.name, 1, f"len(@) == {field.size}") if depth else _length(field.name, field.size, level)
    depth += field.is_list
    if field.kind == "line":
        yield of_each(field.name, depth, r"@.strip() == @ and '\n' not in @ and '\r' not in @")
    elif field.kind in ("word", "char"):
        yield of_each(field.name, depth, "@.split() == [@]")
    elif field.decimals:
        yield of_each(field.name, depth, f"len(str(@).split('.')[1]) <= {field.decimals}")


def _length(name: str, size: str, level: Level) -> str:
    """The count is the subject where it can be, so that it follows its list when a member is deleted."""
    shifted = re.fullmatch(r"(\w+) ([-+]) (\d+)", size)
    if shifted and shifted[1] in level.own:
        return f"{shifted[1]} == len({name}) {'+' if shifted[2] == '-' else '-'} {shifted[3]}"
    return f"len({name}) == {size}"
