"""Constraints on some kinds of query only, such as "in a query of the second type, 1 <= x <= N"."""

import ast
import re
from collections.abc import Collection

from counterexample_orchestrator.spec import expressions
from counterexample_orchestrator.spec.values import Value

# An expression is marked with this call. The format's scope removes it, as it finds the queries that are meant.
_MARK = "in_kinds"

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_WORD = (
    rf"(?:the|an?|each|every|all|of|is|in|and|or|[a-z]-th|\([^()]*\)|(?:type-)?\d|{'|'.join(_ORDINALS)}"
    r"|quer(?:y|ies)|operations?|events?|types?|kinds?|formats?)"
)
_KINDS = rf"(?P<kinds>(?:for|in|if)(?: {_WORD})+)"
_PLACES = [re.compile(rf"(?i){_KINDS}[,:](?: (?P<rest>.+))?"), re.compile(rf"(?i)(?P<rest>.+?),? {_KINDS}\.?")]


def split(text: str, known: Collection[Value]) -> tuple[tuple[int, ...], str]:
    """Returns the kinds that the sentence is about, if the format has them, and the rest of the sentence."""
    for found in filter(None, (place.fullmatch(text) for place in _PLACES)):
        kinds = tuple(map(int, re.findall(r"\b\d+\b", with_digits(re.sub(r"\(.*\)", "", found["kinds"].lower())))))
        if kinds and set(kinds) <= set(known) and re.search("type|kind|format", found["kinds"], re.I):
            return kinds, found["rest"] or ""
    return (), text


def with_digits(text: str) -> str:
    """Turns "the second type" into "the 2 type"."""
    return re.sub(rf"\b(?:{'|'.join(_ORDINALS)})\b", lambda ordinal: str(_ORDINALS.index(ordinal[0]) + 1), text)


def marked(kinds: tuple[int, ...], expression: str) -> str:
    return f"{_MARK}({kinds}, {expression})" if kinds else expression


def unmarked(expression: str) -> tuple[tuple[int, ...], ast.expr]:
    match tree := expressions.parse(expression):
        case ast.Call(ast.Name(function), [kinds, claim]) if function == _MARK:
            return ast.literal_eval(kinds), claim
    return (), tree
