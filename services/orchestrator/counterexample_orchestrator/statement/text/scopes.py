"""Formulas with a scope: `a_i != a_j (i != j)`, "if i > 0, then ...", "... for each query"."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise

from counterexample_orchestrator.spec.expressions import Expression
from counterexample_orchestrator.statement.text import formulas, parts, phrases
from counterexample_orchestrator.statement.text.context import Context
from counterexample_orchestrator.statement.text.formulas import NotUnderstood

_INDICES = r"(?:valid )?(?:ind(?:ex|ices) |integers? |pairs? )?\(?[i-l](?:(?:, ?| and )[i-l])*\)?"
_FOR = rf"for (?:(?:all|every|each|any) )?(?:{_INDICES},? (?:where|such that|with|satisfying) )?"
_GUARDED = (
    re.compile(rf"(?i)(?P<claim>.+?),? (?:{_FOR}|where |if |when |whenever )(?P<guard>.+)"),
    re.compile(r"(?P<claim>.+?)[.,]? ?\((?P<guard>[^()]*[<>=][^()]*)\)"),
    re.compile(rf"(?i)(?:{_FOR}|if |when )(?P<guard>.+?)(?:,? then|,|:) (?P<claim>.+)"),
    re.compile(r"(?P<guard>.+?) implies (?P<claim>.+)"),
)
_INDEX_RANGE = r"[i-l] ?= ?\d, ?(?:\d, ?)*\.\.\.,? ?[\w+-]+|[\w ]*<=? ?[i-l](?:(?:, ?| ?<=? ?)[i-l])* ?<=?[\w +-]+"
_INDEX_RANGES = rf"\( ?(?:{_INDEX_RANGE})(?:, ?(?:{_INDEX_RANGE}))* ?\)"
_EVERY_INDEX = rf"for (?:all|every|each|any) (?:{_INDICES}(?: \((?:{_INDEX_RANGE})\))?|{_INDEX_RANGE})"


def formula(text: str, context: Context) -> list[str]:
    """Raises NotUnderstood."""
    with suppress(NotUnderstood):
        return context.formula(text)
    splits: Iterator[re.Match[str]] = filter(None, (pattern.fullmatch(text) for pattern in _GUARDED))
    # A query's field may be called i, and then the i of `a_i (1 <= i <= n)` is another.
    if any(re.search(rf"_{letter}\b|\[{letter}\]", text) for letter in "ijk" if letter in context.types):
        splits = (split for split in splits if not re.fullmatch(_INDEX_RANGE, split["guard"].strip()))
    return context.best(partial(_guarded, split["claim"], split["guard"], context) for split in splits)


def without_scope(text: str) -> str:
    """Drops "for each query" and the like. That only makes the claim stronger, and the examples must bear it out."""
    scope = rf"(?:{phrases.word('everywhere').pattern}|{_EVERY_INDEX})"
    return re.sub(rf"(?i)^{scope}[,:]? |[.,]? {scope}$|[.,]? ?{_INDEX_RANGES}$| ?{_INDEX_RANGES}", "", text)


def _guarded(claim: str, guard: str, context: Context) -> list[str]:
    guard = re.sub(r"^\(([^()]*)\)$", r"\1", guard)
    conditions = [link for condition in formulas.claims(guard) for link in _links(condition)]
    found = []
    for said in formulas.claims(claim):
        for reading in context.symbols.resolve(ast.Tuple([said, *conditions])):
            assert isinstance(reading, ast.Tuple)
            resolved, *guards = reading.elts
            needed = list(filter(_is_needed, guards))
            found += context.best(partial(context.expressions, [resolved], kept) for kept in (needed, guards))
    return found


def _links(condition: ast.expr) -> Iterator[ast.expr]:
    if not isinstance(condition, ast.Compare):
        yield condition
        return
    for (left, right), sign in zip(pairwise([condition.left, *condition.comparators]), condition.ops, strict=True):
        yield ast.Compare(left, [sign], [right])


def _is_needed(guard: ast.expr) -> bool:
    """`1 <= i <= n` and `i != j` only say which members are meant. `i > 0` and `a[i] != -1` leave some out."""
    indices = parts.indices(guard)
    if not indices or any(parts.indices(node) for node in ast.walk(guard) if isinstance(node, ast.Subscript)):
        return True
    names = {node.id for node in ast.walk(guard) if isinstance(node, ast.Name)}
    return len(names) == 1 and not Expression(guard, indices).holds(dict.fromkeys(indices, 0))
