"""Giving a drawn layout its types, from the samples and from what the statement calls a string."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product, takewhile

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec.values import Value, layers
from counterexample_orchestrator.statement.stdin import language, layout, parsing
from counterexample_orchestrator.statement.stdin.layout import Block, Field, Line, Repeat
from counterexample_orchestrator.statement.stdin.parsing import INTEGER, REAL
from counterexample_orchestrator.statement.stdin.scope import Scope

_MOST_LISTS = 5
_A_STRING = (
    r"\b@(?:_\S+)?(?:(?:,| and|, and) [A-Z]\S*)* (?:is|are) (?:an? |each )?(?:[\w-]+ ){0,2}strings?\b"
    r"|\bstrings? @(?:\b|_)|\b@(?:_\S+)? consists? of\b"
    # A number that is counted in digits is far too long to be drawn as an integer.
    r"|\b@(?:(?:,| and) \w)? (?:is|are|has) (?:an? )?[A-Z][- ]digit|\b@(?:, ?\w)? ?(?:<|\\lt) ?10(?:\^\{?|\*\*)\d{4}"
)


def candidates(block: Block, inputs: Sequence[str], statement: str) -> Iterator[Block]:
    """Those that fit every sample. A picture seldom shows whether spaces stand between the cells of a row."""
    fields = list(_fields(block))
    counts = set(language.names_in(" ".join([*(field.size for field in fields), *_repeats(block)])))
    lists = list(dict.fromkeys(field.name for field in fields if field.size))[:_MOST_LISTS]
    for choice in product((False, True), repeat=len(lists)):
        packed = {name for name, is_packed in zip(lists, choice, strict=True) if is_packed}
        as_words = _mapped(block, partial(_as_word, counts, packed))
        with suppress(InvalidInput):
            parsed = [parsing.parse(as_words, text) for text in inputs]
            shown = [values for level in Scope(as_words).levels for args in parsed for values in level.instances(args)]
            yield _mapped(as_words, partial(_typed, shown, statement))


def _as_word(counts: set[str], packed: set[str], field: Field) -> Field:
    return field._replace(kind="int" if field.name in counts else "char" if field.name in packed else "word")


def _typed(shown: list[dict[str, Value]], statement: str, field: Field) -> Field:
    """`shown` has the values of the visible names, wherever in a sample a line or a test case stands."""
    own = [values for values in shown if field.name in values]
    tokens = _tokens([values[field.name] for values in own])
    if field.kind != "word":
        return field
    if not re.search(_A_STRING.replace("@", re.escape(field.name)), statement):
        if all(map(INTEGER.fullmatch, tokens)):
            return field._replace(kind="int")
        if all(map(REAL.fullmatch, tokens)) and "." in "".join(tokens):
            decimals = {len(token.partition(".")[2]) for token in tokens}
            is_fixed = len(decimals) == 1 and 1 < max(decimals) < 10 and any(token.endswith("0") for token in tokens)
            return field._replace(kind="float", decimals=max(decimals) if is_fixed else 0)
    earlier = (
        takewhile(field.name.__ne__, own[0]) if own and not field.size and max(map(len, tokens), default=0) > 1 else ()
    )
    lengths = [name for name in earlier if all(_is_length(values.get(name), values[field.name]) for values in own)]
    return field._replace(kind="char", size=lengths[-1]) if lengths else field


def _tokens(value: Value) -> list[str]:
    return [part for layer in layers(value) for part in layer if type(part) is str]


def _is_length(number: Value, words: Value) -> bool:
    return all(str(len(word)) == str(number) for word in _tokens([words]))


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
