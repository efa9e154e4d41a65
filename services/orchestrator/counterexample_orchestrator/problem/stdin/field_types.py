"""Giving a drawn layout its types, from the samples and from what the statement calls a string."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem.stdin import language, layout, parsing
from counterexample_orchestrator.problem.stdin.layout import Block, Field, Line, Repeat
from counterexample_orchestrator.problem.stdin.parsing import INTEGER, REAL
from counterexample_orchestrator.problem.stdin.scope import Scope
from counterexample_orchestrator.problem.values import layers

_MOST_LISTS = 5
_A_STRING = (
    r"\b@(?:_\S+)?(?:(?:,| and|, and) [A-Z]\S*)* (?:is|are) (?:an? |each )?(?:[\w-]+ ){0,2}strings?\b"
    r"|\bstrings? @(?:\b|_)|\b@(?:_\S+)? consists? of\b"
)


def candidates(block: Block, inputs: Sequence[str], statement: str) -> Iterator[Block]:
    """Those that fit every sample. A picture seldom shows whether spaces stand between the cells of a row."""
    fields = list(_fields(block))
    counts = set(language.names_in(" ".join([*(field.size for field in fields), *_repeats(block)])))
    lists = list(dict.fromkeys(field.name for field in fields if field.size))[:_MOST_LISTS]
    for choice in product((False, True), repeat=len(lists)):
        packed = {name for name, is_packed in zip(lists, choice, strict=True) if is_packed}
        kinds = {field.name: "int" if field.name in counts else "char" if field.name in packed else "word" for field in fields}
        as_words = _mapped(block, lambda field: field._replace(kind=kinds[field.name]))  # type: ignore[arg-type]  # noqa: B023
        with suppress(InvalidInput):
            tokens = _tokens(as_words, inputs)
            yield _mapped(as_words, lambda field: _typed(field, tokens.get(field.name, []), statement))  # noqa: B023


def _tokens(block: Block, inputs: Sequence[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for args in [parsing.parse(block, text) for text in inputs]:
        for values in (values for level in Scope(block).levels for values in level.instances(args)):
            for name, value in values.items():
                found.setdefault(name, []).append(value)
    return {name: [part for layer in layers(shown) for part in layer if type(part) is str] for name, shown in found.items()}


def _typed(field: Field, tokens: list[str], statement: str) -> Field:
    if field.kind != "word" or re.search(_A_STRING.replace("@", re.escape(field.name)), statement):
        return field
    if all(map(INTEGER.fullmatch, tokens)):
        return field._replace(kind="int")
    if all(map(REAL.fullmatch, tokens)) and "." in "".join(tokens):
        decimals = {len(token.partition(".")[2]) for token in tokens}
        is_fixed = len(decimals) == 1 and 1 < max(decimals) < 10 and any(token.endswith("0") for token in tokens)
        return field._replace(kind="float", decimals=max(decimals) if is_fixed else 0)
    return field


def _fields(block: Block) -> Iterator[Field]:
    return (variable for variable in layout.all_variables(block) if isinstance(variable, Field))


def _repeats(block: Block) -> Iterator[str]:
    return (variable.times for variable in layout.all_variables(block) if isinstance(variable, Repeat))


def _mapped(block: Block, change: Callable[[Field], Field]) -> Block:
    return tuple(
        part._replace(fields=tuple(map(change, part.fields)))
        if isinstance(part, Line)
        else part._replace(bodies=tuple(_mapped(body, change) for body in part.bodies))
        for part in block
    )
