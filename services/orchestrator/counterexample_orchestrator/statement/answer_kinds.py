"""What kind of answers a problem has, and so how they compare."""

import re
from collections.abc import Sequence

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.answers import Comparison, has_rearranged_members
from counterexample_orchestrator.spec.example import UNSTATED
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.values import layers
from counterexample_orchestrator.statement.partial_spec import Outline

_SINGLE_PRECISION = 1e-4
_ANY_CASE = re.compile(r"\bin (?:any|either|arbitrary) (?:letter )?(?:case|register)\b|\bcase[- ]insensitive", re.I)
_EXACT_FORMAT = re.compile(
    r"\b(?:with|including|keeping) (?:its |any |the )?trailing zero|\b(?:different|other) formats? (?:is|are|will be) "
    r"(?:considered |judged )?(?:wrong|incorrect)"
    r"|\b(?:print|output)\b[^.]*\bexactly \w+ (?:digits? after|decimal (?:place|digit))",
    re.I,
)
_ALLOWS_AN_ERROR = re.compile(
    r"\b(?:errors?|toleran|precision|absolute|relative|within|without|accept|at least \w+ (?:digit|decimal))", re.I
)


def comparison(targets: Sequence[Target], outline: Outline, text: str, tolerance: float) -> Comparison:
    """`text` is the statement."""
    answers = [example.expected for example in outline.examples if example.expected is not UNSTATED]
    if outline.calling.stdin:
        real_valued = any(re.search(r"\d\.\d", str(answer)) for answer in answers)
        is_exact = real_valued and bool(_EXACT_FORMAT.search(text)) and not _ALLOWS_AN_ERROR.search(text)
        any_case = bool(_ANY_CASE.search(text))
        return Comparison(tolerance, real_valued, by_tokens=True, any_case=any_case, exact_numbers=is_exact)
    shows_floats = any(type(part) is float for layer in layers(answers) for part in layer)
    functions = [function for target in targets for function in (target.function, *target.function.methods)]
    hints_floats = any(function.returns and domains.has_floats(function.returns) for function in functions)
    if any(
        re.search(r"\b[fF]loat\b", target.function.returns_text)
        for target in targets
        if target.file.language != "python"
    ):
        tolerance = max(tolerance, _SINGLE_PRECISION)
    in_javascript = [target.file.runs_as_javascript for target in targets]
    # JavaScript has one kind of number: what it computes from reals is real, even when it comes out whole.
    takes_floats = in_javascript[-1] and any(domains.has_floats(parameter.domain) for parameter in outline.parameters)
    real_valued = shows_floats or hints_floats or takes_floats
    return Comparison(
        tolerance,
        real_valued,
        any(in_javascript),
        none_is_empty=_may_hold_nodes(targets, outline),
        keeps_inner_order=any(map(has_rearranged_members, answers)),
    )


def _may_hold_nodes(targets: Sequence[Target], outline: Outline) -> bool:
    declared = [target.function.returns for target in targets if target.function.returns_text]
    if declared and domains.NOTHING not in declared:
        return any(map(domains.has_nodes, declared))
    makes_nodes = any(not target.function.mentions.isdisjoint(("ListNode", "TreeNode")) for target in targets)
    return makes_nodes or any(domains.has_nodes(parameter.domain) for parameter in outline.parameters)


def may_be_none(targets: Sequence[Target], outline: Outline, text: str) -> bool:
    answers = [example.expected for example in outline.examples if example.expected is not UNSTATED]
    # A hint such as `int | None`, or a `return None` that someone took the trouble to write.
    texts = [text, *(target.file.text for target in targets[1:])]
    is_mentioned = any(re.search(r"\b(?:none|null|nil|undefined|nothing|optional)\b", text, re.I) for text in texts)
    return not answers or None in answers or is_mentioned or _may_hold_nodes(targets, outline)
