"""From values to the text of an input. A layout is compiled once, since every input tried comes through here."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from counterexample_orchestrator.spec.values import Value
from counterexample_orchestrator.statement.stdin import layout
from counterexample_orchestrator.statement.stdin.layout import Block, Field, Line, Repeat

Writer = Callable[[Sequence[Value]], str]


def writer(block: Block) -> Writer:
    """It takes the block's values, after its tag if it has one."""
    steps: list[tuple[Callable[[Value], str], int | slice]] = []
    at = 0
    for part in block:
        if isinstance(part, Repeat):
            steps.append((_repeat(part), at))
            at += 1
        else:
            steps.append((_line(part), slice(at, at := at + _width(part))))
    return lambda values: "".join([write(values[where]) for write, where in steps])


def plain_float(number: float, decimals: int = 0) -> str:
    """The shortest digits that read back as the same number, and never an exponent."""
    text = repr(number)
    if "e" in text:
        from decimal import Decimal

        text = format(Decimal(text), "f")
    if not text[-1].isdigit():
        return text
    whole, _, fraction = text.partition(".")
    return f"{whole}.{fraction.ljust(decimals or 1, '0')}"


def _width(line: Line) -> int:
    return len(line.fields) + (line.tag is not None)


def _template(part: Line | Repeat) -> str | None:
    if isinstance(part, Repeat) or any(field.is_list or field.kind == "float" for field in part.fields):
        return None
    return " ".join(["%s"] * _width(part)) + "\n"


def _field(field: Field) -> Callable[[Value], str]:
    one: Callable[[Value], str] = partial(plain_float, decimals=field.decimals) if field.kind == "float" else str
    if field.is_list and field.kind == "int":
        return lambda values: ("%s " * len(values) % tuple(values))[:-1]
    return (lambda values: " ".join(map(one, values))) if field.is_list else one


def _line(line: Line) -> Writer:
    if template := _template(line):
        return lambda values: template % tuple(values)
    writers = [*([] if line.tag is None else [str]), *map(_field, line.fields)]
    return lambda values: (
        " ".join([text for write, one in zip(writers, values, strict=True) if (text := write(one))]) + "\n"
    )


def _repeat(repeat: Repeat) -> Writer:
    end = repeat.until and f"{repeat.until}\n"
    if field := repeat.only_field:
        write = _field(field)
        return lambda values: "\n".join(map(write, values)) + "\n" + end if values else end
    if len(repeat.bodies) > 1:
        kinds = {layout.tag_of(body): _line(line) for body in repeat.bodies for line in body if isinstance(line, Line)}
        return lambda rows: "".join([kinds[row[0]](row) for row in rows]) + end
    templates = list(map(_template, repeat.bodies[0]))
    if all(templates):
        template = "".join(filter(None, templates))
        return lambda rows: template * len(rows) % tuple(chain.from_iterable(rows)) + end
    write = writer(repeat.bodies[0])
    return lambda rows: "".join(map(write, rows)) + end
