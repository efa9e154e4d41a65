"""Constraints that a statement gives in words: "a non-empty array of distinct positive integers".

The errors here are lopsided on purpose. Reading too much only narrows the search; reading too little can raise a
false alarm. So phrases are read generously, and the caller drops any reading that an example contradicts.
"""

import re
from collections.abc import Iterator

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.domains import Domain
from counterexample_orchestrator.problem.prose.amounts import lengths, ranges, signs
from counterexample_orchestrator.problem.prose.answers import (
    allows_several_answers,
    frees_the_order,
    marks_several_answers,
)
from counterexample_orchestrator.problem.prose.clause import COUNTED, Clause
from counterexample_orchestrator.problem.prose.contents import alphabets, choices, structure

__all__ = ["allows_several_answers", "counts", "frees_the_order", "marks_several_answers", "read"]

# What a statement says of the result, or of a case to handle, is no promise about the input.
_LEAVES_THE_INPUT = re.compile(
    r"\b(?:return(?:s|ed|ing)?|output|result|answer|find|count|compute|calculate|determine|check|print|remove|filter"
    r"|if|whether|unless|otherwise|when|may(?! assume)|might|can(?! assume|not)|could|not necessarily|possibly)\b"
)
_BACK_TO_THE_INPUT = re.compile(r"\b(?:given|takes?|accepts?|receives?|assum\w+|guaranteed|supplied)\b")
_DESCRIBES_INPUT = re.compile(
    rf"{_BACK_TO_THE_INPUT.pattern}|\b(?:inputs?|parameters?|arguments?|you have|for an?|of an?|in an?|from an?"
    r"|is|are|be|has|have|contains?|consists?|containing|consisting)\b"
)


def read(sentence: str, types: dict[str, Domain], *, is_constraint: bool) -> list[str]:
    """`is_constraint`: the sentence stands in a list of constraints, so all of it is about the input."""
    found: list[str] = []
    for text in _about_the_input(sentence, is_constraint):
        clause = Clause(text.lower(), text, types)
        for rule in (signs, ranges, lengths, structure, alphabets, choices):
            found += rule(clause)
    return list(dict.fromkeys(found))


def counts(sentence: str, types: dict[str, Domain]) -> Iterator[str]:
    """Wherever in a sentence they stand, "the n-th term" and "a list of size n" mean nothing for a negative n.

    In "key values are small", the name counts nothing.
    """
    for name in (name for name, domain in types.items() if isinstance(domain, domains.Integers)):
        uses = (
            r"\b@[-' ]?th\b",
            r"\b(?:size|length|first|last|top|exactly|from [01] (?:up )?to) @\b(?! ?[-+*/])",
            rf"(?<!\bthe )\b@ (?:times|steps|levels|days|{COUNTED}s)\b(?! are\b)" if name != "a" else "(?!)",
        )
        if any(re.search(use.replace("@", re.escape(name)), sentence) for use in uses):
            yield f"{name} >= 0"


def _about_the_input(sentence: str, is_constraint: bool) -> Iterator[str]:
    lower = sentence.lower()
    if len(lower) != len(sentence):
        sentence = lower
    start = 0
    while True:
        leaves = _LEAVES_THE_INPUT.search(lower, start)
        end = leaves.start() if leaves else len(lower)
        if is_constraint or _DESCRIBES_INPUT.search(lower, start, end):
            yield sentence[start:end]
        if not leaves:
            return
        # "Return the largest member of a non-empty list" comes back to the input; "if the given list is…" does not.
        conditional = leaves[0] in ("if", "whether", "unless", "when", "may", "might", "can", "could")
        back = re.compile(rf"{_BACK_TO_THE_INPUT.pattern}|\b(?:of|in|from|for) (?:an?|two)\b").search(lower, end)
        if conditional or not back:
            return
        if re.search(r"\b(?:if|whether|unless)\b", lower[end : back.start()]):
            return
        start = back.start()
