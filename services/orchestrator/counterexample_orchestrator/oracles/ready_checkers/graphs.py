"""Answers that are a path in the input's graph, or an order that its edges dictate."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.values import Value
from counterexample_orchestrator.statement.text import sentences

_PATH = r"(?:path|route)\b"
_IS_SHORTEST = (
    rf"(?:shortest|cheapest) {_PATH}|{_PATH} (?:with|of) (?:the )?(?:minimum|fewest|smallest) (?:number|length|cost)"
)
_IS_DIRECTED = r"(?<!un)(?<!bi)(?<!bi-)\bdirect(?:ed|ional)|\bone-way|\bflights?\b"
_OF_AN_ORDER = r"\b(?:must|should|(?:needs?|has|have) to) (?:take|be \w+|finish|complete|come|do)\b"
_FEWEST_ON_IT = rf"\bminimum number of \w+ (?:on|in) (?:\w+ ){{1,2}}{_PATH}"
_IS_A_JOURNEY = rf"{_PATH}|\b(?:travel|go|get|move|walk|fly)\b"
_NAMES_ENDS = re.compile(
    r"\bfrom (?:\w+ ){0,2}?(\w) to (?:\w+ ){0,2}?(\w)\b(?! ?[-+])"
    r"|\bbetween (?:\w+ ){0,2}?(\w) and (?:\w+ ){0,2}?(\w)\b(?! ?[-+])"
    r"|\bis (1) and [^.,]{1,40} is ([nN])\.?$"
)


class _Ends(NamedTuple):
    """Each is a number, or the name of one in the input."""

    start: str
    end: str
    is_either_way: bool


def rules(task: Task) -> Iterator[Rule]:
    edge_lists = task.names(
        lambda levels: len(levels) > 1 and (isinstance(levels[1], domains.Fixed) or len(levels) == 3)
    )
    if len(edge_lists) != 1:
        return
    edges = edge_lists[0]
    if task.asks_for(rf"(?:(?:example|instance) of such an? |\w+ )?{_PATH}"):
        is_directed = task.says(_IS_DIRECTED)
        yield Rule(f"it is not a path along {edges}", lambda answers: _cost(edges, is_directed, answers) < math.inf)
        if ends := _ends(task):
            yield Rule(f"it does not lead from {ends.start} to {ends.end}", partial(_has_the_ends, ends))
        if ends and (task.asks_for(_IS_SHORTEST) or task.says(_FEWEST_ON_IT)):
            is_plain = task.asks_only(f"{_IS_SHORTEST}|{_FEWEST_ON_IT}")
            yield Rule("it is not a shortest path", partial(_is_shortest, edges, is_directed, ends), is_plain)
    if task.asks_for(r"(?:\w+ )?order(?:ing)?\b") and task.says(r"\b(?:before|prerequisites?|topological)\b"):
        is_plain = task.asks_only(_OF_AN_ORDER)
        for earlier in (0, 1):
            yield Rule(f"its order breaks one of {edges}", partial(_is_topological, edges, earlier), is_plain)


def _ends(task: Task) -> _Ends | None:
    """A sentence that numbers the nodes from 1 to n says nothing of a path."""
    for sentence in sentences.split(task.spec.statement.text):
        is_about_it = sentence.part != "explanation" and not re.search(r"(?i)\bnumbered|\blabel", sentence.text)
        for found in _NAMES_ENDS.finditer(sentence.text) if is_about_it else ():
            start, end = filter(None, found.groups())
            is_known = all(name.isdecimal() or name in task.types for name in (start, end))
            if is_known and (found[0].startswith("is") or re.search(_IS_A_JOURNEY, sentence.text)):
                return _Ends(start, end, is_either_way=found[0].startswith("between"))
    return None


def _cost(edges: str, is_directed: bool, answers: Answers, path: Value = None) -> float:
    """An edge with no third number costs 1. A step with no edge costs infinity."""
    costs: dict[tuple[Value, Value], float] = {}
    for tail, head, *rest in answers.inputs[edges]:
        for step in [(tail, head)] if is_directed else [(tail, head), (head, tail)]:
            costs[step] = min(costs.get(step, math.inf), rest[0] if rest else 1)
    return sum(costs.get(step, math.inf) for step in pairwise(answers.body if path is None else path))


def _has_the_ends(ends: _Ends, answers: Answers) -> bool:
    due = [int(end) if end.isdecimal() else answers.inputs[end] for end in (ends.start, ends.end)]
    given = [answers.body[0], answers.body[-1]]
    return given == due or (ends.is_either_way and given[::-1] == due)


def _is_shortest(edges: str, is_directed: bool, ends: _Ends, answers: Answers) -> bool:
    least = _cost(edges, is_directed, answers, answers.known_body)
    return _has_the_ends(ends, answers) and _cost(edges, is_directed, answers) == least < math.inf


def _is_topological(edges: str, earlier: int, answers: Answers) -> bool:
    places = {node: place for place, node in enumerate(answers.body)}
    is_whole = sorted(answers.body) == sorted(answers.known_body)
    return is_whole and all(places[edge[earlier]] < places[edge[1 - earlier]] for edge in answers.inputs[edges])
