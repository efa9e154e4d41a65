"""An output whose format the statement draws, read as more variables beside the input's."""

import re
from collections import deque
from contextlib import suppress
from typing import NamedTuple, Self

from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value
from counterexample_orchestrator.statement import headings
from counterexample_orchestrator.statement.stdin import drawn_formats, field_types, language, layout
from counterexample_orchestrator.statement.stdin.formats import Format
from counterexample_orchestrator.statement.stdin.layout import ANY, Block, Field, Line, Repeat

YES_OR_NO = re.compile(r"yes|no|possible|impossible", re.I)
NUMBER = re.compile(r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?")


def without_verdicts(lines: list[str]) -> list[str]:
    return [line for line in lines if not YES_OR_NO.fullmatch(line.strip())]


def tokens_of(output: str) -> list[str]:
    return " ".join(without_verdicts(output.splitlines())).split()


class DrawnOutput(NamedTuple):
    input: Block
    output: Block

    @classmethod
    def of(cls, spec: Spec, samples: list[tuple[Args, str]]) -> Self | None:
        """Returns None unless the statement has a picture that fits the samples, which give its values their types."""
        stdin, text = spec.calling.stdin, spec.statement.text
        if not (isinstance(stdin, Format) and samples):
            return None
        shown = [stdin.render(args) + "\n".join(without_verdicts(answer.splitlines())) for args, answer in samples]
        for section in headings.sections(text):
            if section.title.startswith("output") and not section.is_sample:
                with suppress(drawn_formats.NotDrawn):
                    picture = _fitted(drawn_formats.read(without_verdicts(section.lines), ""), stdin.block)
                    for typed in field_types.candidates((*stdin.block, *picture), shown, text):
                        return cls(stdin.block, typed[len(stdin.block) :])
        return None

    @property
    def count_name(self) -> str:
        """The name of the number on the first line, if it says how much follows."""
        first, *rest = self.output
        names = [field.name for field in first.fields] if isinstance(first, Line) else []
        return names[0] if rest and len(names) == 1 and _size(rest[0]) == names[0] else ""

    def variables(self, inputs: dict[str, Value], output: str) -> dict[str, Value]:
        """It goes by tokens, as judges do. Raises IndexError or ValueError if they do not fit the picture."""
        tokens, values = deque(tokens_of(output)), dict(inputs)
        _take(self.output, tokens, values)
        if tokens:
            raise ValueError(tokens[0])
        return values


def _size(part: Line | Repeat) -> str:
    return part.times if isinstance(part, Repeat) else part.fields[-1].size


def _fitted(picture: Block, given: Block) -> Block:
    """Its lists get names that the input does not use, and a last one whose length is not known takes the rest."""
    if not picture:  # It was only dots.
        raise drawn_formats.NotDrawn
    taken = {variable.name for variable in layout.all_variables(given)}
    *parts, last = (
        part._replace(name=f"printed_{part.name}") if isinstance(part, Repeat) and not part.only_field else part
        for part in picture
    )
    names = [variable.name for variable in layout.variables((*given, *parts, last))]
    if len(set(names)) < len(names):  # One name cannot stand for two values.
        raise drawn_formats.NotDrawn
    known = taken | {variable.name for variable in layout.all_variables(picture)}
    if isinstance(last, Line) and not set(language.names_in(_size(last))) <= known:
        last = last._replace(fields=(*last.fields[:-1], last.fields[-1]._replace(size=ANY)))
    return (*parts, last)


def _take(block: Block, tokens: deque[str], values: dict[str, Value]) -> list[Value]:
    for variable in layout.variables(block):
        if isinstance(variable, Field):
            values[variable.name] = _field(variable, tokens, values)
            continue
        rows = [_take(variable.bodies[0], tokens, dict(values)) for _ in range(_count(variable.times, values, tokens))]
        values[variable.name] = [row[0] for row in rows] if variable.only_field else rows
    return [values[variable.name] for variable in layout.variables(block)]


def _field(field: Field, tokens: deque[str], values: dict[str, Value]) -> Value:
    if field.is_list:
        return [_value(field, tokens.popleft()) for _ in range(_count(field.size, values, tokens))]
    if field.kind != "char" or field.size == ANY:
        return _value(field, tokens.popleft())
    length, text = layout.measure(field.size, values), ""
    while length and len(text) < length:
        text += tokens.popleft()
    if len(text) != length:
        raise ValueError(text)
    return text


def _value(field: Field, token: str) -> Value:
    """A real number may happen to be whole in every sample."""
    if field.kind not in ("int", "float"):
        return token
    if not NUMBER.fullmatch(token):
        raise ValueError(token)
    return int(token) if token.lstrip("+-").isdecimal() else float(token)


def _count(size: str, values: dict[str, Value], tokens: deque[str]) -> int:
    count = len(tokens) if size == ANY else layout.measure(size, values)
    if count is None or count > len(tokens):
        raise ValueError(size)
    return count
