"""Structures that all the examples share, and how much that tells.

One that random inputs seldom have is probably required. That two short examples hold no repeat tells little.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.spec import domains, expressions
from counterexample_orchestrator.spec.constraints import Constraint, Force
from counterexample_orchestrator.spec.domains import Domain, Fixed, Integers, Sequences
from counterexample_orchestrator.spec.expressions import Expression
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.structures.formats import FORMATS
from counterexample_orchestrator.spec.values import Args, Value, layers

_TRIALS = 24
_LARGEST_REDRAWN = 300
# The chance that random inputs of the examples' sizes would all have it. Below this it is telling.
_RARE = 0.04
_UNLIKELY = 0.2

_ORDER = r"sorted|creas|scending|\border|monoton|binary search"
_DISTINCT = r"distinct|unique|differ|duplicat|permut|once|no two|≠|!=|\\neq?\b|\bset\b"
_TREE = r"tree|unique (?:\w+ )?(?:path|route|way)|(?:one|single) (?:path|route|way)|hierarch|connected|reach"
_FORMATS = {
    "number": r"leading zero|represent\w* an? (?:[\w-]+ )?(?:integer|number)",
    "words": r"single space|one space|leading or trailing|separated by",
    "roman": r"roman",
    "path": r"path",
    "expression": r"expression",
}
# In a problem about this very structure, the examples may have it by design.
_ABOUT = {
    _ORDER: r"\b(?:sort|sorts|sorting|unsorted|unordered|any order|not (?:necessarily )?sorted)\b",
    _DISTINCT: r"\b(?:duplicat|repeat|more than once|ties?\b|occurr|frequen|same (?:value|number|element))",
}


class Evidence(NamedTuple):
    """What the statement offers beside the examples."""

    text: str
    unread: Sequence[str]
    # Its author listed the constraints, and so would have listed a structure too.
    is_formal: bool


class _Candidate(NamedTuple):
    # Of several forms, the first that the examples share is taken.
    forms: Sequence[str]
    # Words that show that a sentence is about it.
    hint: str
    # People write examples that have it without meaning to: 1, 2, 3 is sorted, distinct and a permutation.
    is_habit: bool = True


def shared(stated: Space, examples: Sequence[Args], evidence: Evidence) -> Iterator[Constraint]:
    shown = [stated.variables(args) for args in examples]
    known = {constraint.expression for constraint in stated.constraints}
    for candidate in _candidates(stated) if shown else ():
        conditions = (Expression(expressions.parse(form), stated.names) for form in candidate.forms)
        for form, condition in zip(candidate.forms, conditions, strict=True):
            if all(map(condition.holds, shown)):
                quote = next((line for line in evidence.unread if re.search(candidate.hint, line, re.I)), "")
                if form not in known and (force := _force(candidate, _chance(condition, shown), quote, evidence)):
                    yield Constraint(form, "examples", quote, force, vouches_for_size=False)
                break


def _force(candidate: _Candidate, chance: float, quote: str, evidence: Evidence) -> Force | None:
    if quote:
        return "required" if chance <= (_RARE if candidate.is_habit else _UNLIKELY) else "assumed"
    is_possible = not re.search(_ABOUT.get(candidate.hint, "(?!)"), evidence.text, re.I)
    if evidence.is_formal and candidate.is_habit:
        is_telling = False
    elif re.search(candidate.hint, evidence.text, re.I):
        is_telling = chance <= _UNLIKELY
    else:
        is_telling = chance <= _RARE and (not candidate.is_habit or candidate.hint == _ORDER)
    if is_telling and is_possible:
        return "assumed"
    return "preferred" if candidate.hint in _ABOUT and is_possible and chance <= _UNLIKELY else None


def _chance(condition: Expression, shown: Sequence[dict[str, Value]]) -> float:
    """Each list keeps its size, and its members are drawn again."""
    rng, chance = Random(0), 1.0
    for variables in {repr([one[name] for name in sorted(condition.names)]): one for one in shown}.values():
        lists = [name for name in sorted(condition.names) if isinstance(variables[name], list | tuple | str)]
        leaves = {name: _leaves(variables[name]) for name in lists}
        if sum(map(len, leaves.values())) > _LARGEST_REDRAWN:
            return 0
        trials = ({name: _redrawn(variables[name], leaves[name], rng) for name in lists} for _ in range(_TRIALS))
        chance *= (sum(condition.holds(variables | trial) for trial in trials) + 0.25) / (_TRIALS + 0.25)
    return chance


def _leaves(value: Value) -> list[Value]:
    scalars = (part for layer in layers(value) for part in layer if type(part) in (int, str))
    return [leaf for part in scalars for leaf in (part if type(part) is str else [part])]


def _redrawn(value: Value, leaves: list[Value], rng: Random) -> Value:
    if type(value) is int:
        numbers = [leaf for leaf in leaves if type(leaf) is int]
        return rng.randint(min(numbers), max(numbers) + 1)
    if type(value) is str:
        return "".join(rng.choices([*(leaf for leaf in leaves if type(leaf) is str), "a", "1"], k=len(value)))
    return type(value)(_redrawn(part, leaves, rng) for part in value) if type(value) in (list, tuple) else value


def _candidates(stated: Space) -> Iterator[_Candidate]:
    types = {
        name: domain
        for name, domain in zip(stated.names, stated.domains, strict=True)
        if (name not in stated.fixed and not domains.has_nodes(domain)) or domains.is_tree(domain)
    }
    counts = [name for name, domain in zip(stated.names, stated.domains, strict=True) if isinstance(domain, Integers)]
    for name, domain in types.items():
        if domains.is_text(domain):
            yield from _of_text(name, "{}")
        elif isinstance(domain, Sequences) and domain.container in (list, tuple):
            yield from _of_list(name, domain, counts)
    for name, other in permutations(types, 2):
        whole = types[other]
        if isinstance(whole, Sequences) and not domains.is_text(whole) and whole.container in (list, tuple):
            hint = rf"\b{name}\b.*\b(?:exist|present|appear|occur|in {other}\b|values? in)"
            if type(types[name]) is type(whole.element) and not isinstance(whole.element, Sequences):
                yield _Candidate([f"{name} in {other}"], hint)
            elif isinstance(own := types[name], Sequences) and type(own.element) is type(whole.element):
                yield _Candidate(
                    [f"is_anagram({name}, {other})", f"is_subset({name}, {other})"], hint + "|permut|anagram"
                )


def _of_text(text: str, template: str) -> Iterator[_Candidate]:
    for name in FORMATS:
        hint = _FORMATS.get(name, r"format|valid|time|date|address")
        yield _Candidate([template.format(f"has_format({text}, {name!r})")], hint, is_habit=name in _FORMATS)
    yield _Candidate([template.format(f"is_balanced({text})")], r"balanced|\bvalid|well[- ]formed", is_habit=False)
    yield _Candidate(
        [template.format(f"neighbours_differ({text})")],
        r"(?:consecutive|adjacent) (?:repeat|equal|identical|\w+ (?:are|will be) (?:the same|equal))",
    )


def _of_list(name: str, domain: Sequences, counts: list[str]) -> Iterator[_Candidate]:
    element = domain.element
    if domains.is_text(element):
        yield from _of_text("member", f"all({{}} for member in {name})")
    if domains.is_numeric(element) or domains.is_text(element):
        yield from [] if domain.order else [_Candidate([f"is_sorted({name})", f"is_descending({name})"], _ORDER)]
        yield from [] if domain.distinct else [_Candidate([f"is_distinct({name})"], _DISTINCT)]
    if isinstance(element, Integers) and not domain.nodes:
        yield _Candidate(
            [f"is_permutation({name}, {first})" for first in (0, 1)], r"permut|rearrang|exactly once|shuffl"
        )
        yield _Candidate([f"is_parent_array({name})"], rf"{_TREE}|parent|manager", is_habit=False)
        yield _Candidate([f"refers_to_earlier({name}, {first})" for first in (1, 0)], r"parent|boss|earlier|previous")
        yield _Candidate([f"has_majority({name})"], r"majority|dominant|more than half")
        forms = [f"each_occurs({name}, {times}, {singles})" for times in (2, 3) for singles in (1, 2, 0)]
        yield _Candidate(forms, r"twice|three times|pairs")
        yield _Candidate([f"is_rotated({name})"], r"rotated")
        yield _Candidate([f"is_mountain({name})"], r"mountain")
    if _has_pairs(element):
        yield from _of_pairs(name, counts)


def _has_pairs(row: Domain) -> bool:
    if isinstance(row, Fixed):
        return len(row.items) > 1 and all(isinstance(item, Integers) for item in row.items[:2])
    return (
        isinstance(row, Sequences) and isinstance(row.element, Integers) and row.min_length == row.max_length in (2, 3)
    )


def _of_pairs(rows: str, counts: list[str]) -> Iterator[_Candidate]:
    sizes = [(size, first) for size in counts[:2] for first in (0, 1)]
    trees = [
        f"is_tree({size}, {rows}, {first})"
        for size, first in (*sizes, (f"len({rows}) + 1", 0), (f"len({rows}) + 1", 1))
    ]
    yield _Candidate(trees, _TREE, is_habit=not counts)
    yield _Candidate([f"is_connected({size}, {rows}, {first})" for size, first in sizes], r"connected|reach|travel")
    yield _Candidate([f"is_acyclic({rows})"], r"acyclic|cycle|DAG|contradict|consistent")
    yield _Candidate(
        [f"is_distinct_by({rows}, 0)", f"is_distinct_by({rows}, 0, 1)"], r"distinct|unique|at most once|no two"
    )
    yield _Candidate([f"is_sorted_by({rows}, 0)"], r"sorted|increasing|ascending|chronological")
    yield _Candidate([f"are_disjoint({rows}, {touch})" for touch in (False, True)], r"overlap|disjoint|intersect")
