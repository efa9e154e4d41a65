"""Structure that a statement mentions in passing: "given the root of a binary search tree", "a tree with n nodes"."""

import re
from collections.abc import Iterator
from contextlib import suppress

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.notation import NotUnderstood
from counterexample_orchestrator.problem.phrases import lists, networks
from counterexample_orchestrator.problem.phrases.context import Context

_GIVEN = (
    r"(?i)\b(?:given|there (?:is|exists)|you have|consider)\b(?:(?!\b(?:return|if|whether|determine|into)\b).){0,80}?"
)
_SEARCH_TREE = re.compile(rf"{_GIVEN}\b(?:binary search trees?|BSTs?)\b")
_SPOILED = re.compile(r"(?i)\b(?:swapped|by mistake|additional edge|extra edge|edge added)\b")
_GRAPHS = (
    (re.compile(rf"{_GIVEN}(?<!binary )(?<!spanning )\btree\b"), networks.tree),
    (re.compile(rf"{_GIVEN}\bconnected,? (?:\w+,? ){{0,2}}graph\b"), networks.connected),
    (re.compile(rf"{_GIVEN}\b(?:directed acyclic graph|DAG)\b"), lambda edges, _: f"is_acyclic({edges})"),
)
_PERMUTATION = re.compile(
    r"(?i)\b(?:given|contains)\b[^.]{0,60}?\bpermutation (\w+?)(?:_[1i])?\b"
    r"|\b(\w+)(?:,| that is| which is| is) a permutation of (?:the |all )*(?:\W?[01]\b|integers|numbers|first)"
)


_DISTINCT = re.compile(
    r"\b(?:distinct|different|unique) (?:positive |non-negative )?(?:integers|numbers) (\w+?)_?[1i]\b"
)


def read(sentence: str, context: Context) -> Iterator[str]:
    """The caller drops what an example contradicts."""
    for claim in _claims(sentence, context):
        with suppress(NotUnderstood):
            yield from context.translator.expressions([claim])


def _claims(sentence: str, context: Context) -> Iterator[str]:
    if _SEARCH_TREE.search(sentence) and not _SPOILED.search(sentence):
        for name, domain in context.names.types.items():
            if domains.is_tree(domain) and context.examples_allow(f"is_sorted({name})"):
                yield from lists.search_tree(name, context)
    for pattern, claim in _GRAPHS:
        if pattern.search(sentence) and not _SPOILED.search(sentence):
            with suppress(NotUnderstood):
                yield claim(networks.edge_list(context), context)
    yield from (f"is_distinct({name})" for name in map(context.names.exact, _DISTINCT.findall(sentence)) if name)
    if (found := _PERMUTATION.search(sentence)) and (listed := context.names.exact(found[1] or found[2])):
        with suppress(NotUnderstood):
            order = "01" if re.search(r"\b0\b|zero-based", sentence) else "10"
            yield context.first_allowed(*(f"is_permutation({listed}, {first})" for first in order))
