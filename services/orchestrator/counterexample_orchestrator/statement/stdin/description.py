"""Writing a layout in the format language."""

from collections.abc import Iterator

from counterexample_orchestrator.statement.stdin.language import BLANK
from counterexample_orchestrator.statement.stdin.layout import ANY, Block, Field, Line, Repeat


def describe(block: Block) -> str:
    return "\n".join(_lines(block))


def describe_line(line: Line) -> str:
    quote = "" if type(line.tag) is int else "'" if '"' in str(line.tag) else '"'
    tag = [] if line.tag is None else [f"{quote}{line.tag}{quote}"]
    fields = [_field(field) for field in line.fields]
    separator = ", " if any(":" in field for field in fields) else " "
    return " ".join([*tag, separator.join(fields)]).strip() or BLANK


def _lines(block: Block) -> Iterator[str]:
    for part in block:
        yield from [describe_line(part)] if isinstance(part, Line) else _repeat(part)


def _repeat(repeat: Repeat) -> Iterator[str]:
    field = repeat.only_field
    is_anonymous = field and field.name == repeat.name
    if field and is_anonymous and not repeat.until and (field.size or field.kind in ("word", "line")):
        yield _field(field, _brackets(repeat.times))
        return
    words = [
        "" if repeat.times == ANY else repeat.times,
        "cases" if repeat.is_cases else "lines",
        "" if is_anonymous or (repeat.is_cases and repeat.name == "cases") else repeat.name,
        repeat.until and f"until {repeat.until}",
    ]
    heading = " ".join(filter(None, words)) + ":"
    below = [line for body in repeat.bodies for line in _lines(body)]
    if repeat.is_cases or len(below) > 1:
        yield from (heading, *(f"  {line}" for line in below))
    else:
        yield f"{heading} {below[0]}"


def _field(field: Field, lines: str = "") -> str:
    kind = "str" if field.kind == "word" and not field.size else field.kind
    written = "" if kind == "int" else f": {kind}.{field.decimals}" if field.decimals else f": {kind}"
    return f"{field.name}{lines}{_brackets(field.size)}{written}"


def _brackets(size: str) -> str:
    return size and ("[]" if size == ANY else f"[{size}]")
