"""How an input is laid out in lines."""

import keyword
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.domains import Choices, Domain, Fixed, Floats, Integers, Sequences
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.values import Value

Kind = Literal["int", "float", "word", "char", "line"]

# As a size or a count: as many as there are.
ANY = "*"
_TOKEN = replace(domains.TEXT, min_length=1)


class Field(NamedTuple):
    name: str
    kind: Kind = "int"
    # Empty for one value. Characters are written together, and so make a string.
    size: str = ""
    decimals: int = 0  # of a float, if it always has so many

    @property
    def is_list(self) -> bool:
        return bool(self.size) and self.kind != "char"

    @property
    def domain(self) -> Domain:
        if self.kind == "char":
            return _TOKEN if self.size else domains.CHARACTER
        one: Domain = Integers() if self.kind == "int" else Floats() if self.kind == "float" else _TOKEN
        return Sequences(one) if self.size else one


class Line(NamedTuple):
    """Without fields or a tag, it is a blank line."""

    fields: tuple[Field, ...] = ()
    tag: int | str | None = None  # the first token, which tells one kind of query from the others


class Repeat(NamedTuple):
    """A list whose members follow each other: lines, queries of several kinds, or test cases."""

    name: str
    times: str
    # One for each kind of query, and otherwise just one.
    bodies: "tuple[Block, ...]"
    is_cases: bool = False
    until: str = ""  # the line that ends it

    @property
    def only_field(self) -> Field | None:
        """Where each line is one value, the list holds those values and not rows."""
        line = self.bodies[0][0]
        is_flat = not self.is_cases and isinstance(line, Line) and line.tag is None and len(line.fields) == 1
        return line.fields[0] if is_flat and isinstance(line, Line) else None

    @property
    def domain(self) -> Domain:
        if field := self.only_field:
            return Sequences(field.domain)
        rows = []
        for body in self.bodies:
            first = [] if tag_of(body) is None else [Choices((tag_of(body),))]
            rows.append(Fixed((*first, *(variable.domain for variable in variables(body))), list))
        return Sequences(domains.one_of(rows))


Block = tuple[Line | Repeat, ...]


def tag_of(body: Block) -> int | str | None:
    return body[0].tag if isinstance(body[0], Line) else None


def variables(block: Block) -> list[Field | Repeat]:
    return [field for part in block for field in (part.fields if isinstance(part, Line) else (part,))]


def all_variables(block: Block) -> Iterator[Field | Repeat]:
    for variable in variables(block):
        yield variable
        for body in variable.bodies if isinstance(variable, Repeat) else ():
            yield from all_variables(body)


def is_reserved(name: str) -> bool:
    return keyword.iskeyword(name) or name in expressions.FUNCTIONS or name in expressions.CONSTANTS


def measure(size: str, values: Mapping[str, Value]) -> int | None:
    """None if it is no whole number from 0 up, or has a name without a value."""
    try:
        result = values[size] if size in values else _compiled(size, tuple(values)).evaluate(dict(values))
    except (Undefined, InvalidInput):
        return None
    return result if type(result) is int and result >= 0 else None


@lru_cache(maxsize=1024)
def _compiled(size: str, names: tuple[str, ...]) -> Expression:
    return Expression(expressions.parse(size), names)
