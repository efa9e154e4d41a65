"""A part of a sentence that describes the input, and the parameters that it is about."""

import re
from collections.abc import Callable
from typing import NamedTuple

from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.constraints import Place
from counterexample_orchestrator.problem.domains import Characters, Domain, Sequences

_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
NUMBER = rf"(-? ?\d+(?:\.\d+)?(?: ?(?:\*\*|\*|-|\+) ?\d+)*|(?:{'|'.join(_NUMERALS)})\b)"
_COLLECTION = r"\b(?:lists?|arrays?|sequences?|vectors?|sets?|tuples?|grid|matrix|elements?|entries|items?|members?)\b"
COUNTED = r"(?:\w+ )?(?:element|item|character|letter|number|integer|value|word|string|entr|row|member)"


class Clause(NamedTuple):
    text: str  # lower case
    original: str
    types: dict[str, Domain]

    def named(self, text: str) -> list[str]:
        """The parameters that `text` names. The article "a" names nothing."""
        words = set(
            re.findall(r"\w+", re.sub(r"\ba (?!(?:is|are|and|has|contains|consists|will|must)\b)(?=\w)", "", text))
        )
        return [name for name in self.types if name.lower() in words]

    def subjects(self, phrase: re.Match[str], fits: Callable[[Domain], bool], *, numbers: bool = False) -> list[str]:
        """The parameters that a phrase is about: those named beside it, or else all of the kind it describes."""
        suitable = [name for name, domain in self.types.items() if fits(domain)]
        before = re.split(r"\band (?:an?|the|two)\b|, (?:and )?an?\b", self.text[: phrase.start()])[-1]
        after = re.split(
            r",? and (?:an?|the|two)\b|, (?:an?|the|you)\b|[;(]|\b(?:that|which|where)\b", self.text[phrase.end() :]
        )[0]
        predicate = re.search(r"\b(?:is|are|be|has|have|contains?|consists?)\b", before)
        for nearby in (before, after) if predicate else (after, before):
            if named := self.named(nearby):
                return [name for name in named if name in suitable]
        if not numbers:
            return suitable
        scalars = [name for name in suitable if not isinstance(self.types[name], Sequences)]
        collections = [name for name in suitable if name not in scalars]
        in_collection = re.search(_COLLECTION, before) or re.match(rf"(?: \w+)? {_COLLECTION}", after)
        plural = re.match(r"(?: [\w-]+)?? \w+s\b", after) or phrase[0].endswith("s")
        if in_collection or (plural and len(scalars) < 2):
            return collections or (scalars if plural and not in_collection else [])
        return scalars

    def innermost(self, name: str) -> Place:
        return Place(name, len(domains.nesting(self.types[name])) - 1)


def holds_numbers(domain: Domain) -> bool:
    return domains.is_numeric(domains.nesting(domain)[-1])


def is_sequence(domain: Domain) -> bool:
    return isinstance(domain, Sequences)


def holds_text(domain: Domain) -> bool:
    return isinstance(domains.nesting(domain)[-1], Characters)


def digits_of(text: str) -> str:
    return str(_NUMERALS.index(text)) if text in _NUMERALS else text.replace(" ", "")
