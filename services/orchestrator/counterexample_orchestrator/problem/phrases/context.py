"""What every rule may consult, and how rules are listed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from counterexample_orchestrator.problem.notation import NotUnderstood, Translator
from counterexample_orchestrator.problem.phrases.vocabulary import Vocabulary

_NUMERALS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_OPERAND = r"-? ?[\w.]++(?:\([^()]*\)|\[\w+\])*+"
AMOUNT = rf"({_OPERAND}(?: ?(?:\*\*|[-+*/]) ?{_OPERAND})*+)"
COUNT = r"(at least|at most|exactly|only|no more than) " + AMOUNT
_SIGNS = {"at least": ">=", "at most": "<=", "no more than": "<=", "exactly": "==", "only": "=="}

_Subject = TypeVar("_Subject")


class Context(NamedTuple):
    translator: Translator
    statement: str  # in plain notation
    examples_allow: Callable[[str], bool]

    @property
    def names(self) -> Vocabulary:
        return self.translator.names

    def first_allowed(self, *claims: str) -> str:
        """Of several readings, the likeliest that the examples bear out."""
        for claim in claims:
            with suppress(NotUnderstood):
                if all(map(self.examples_allow, self.translator.expressions([claim]))):
                    return claim
        raise NotUnderstood


def amount(text: str) -> str:
    return str(_NUMERALS.index(text.lower())) if text.lower() in _NUMERALS else text


def counted(word: str, number: str) -> str:
    """ "at least", "two" gives `>= 2`."""
    return f"{_SIGNS[word.lower()]} {amount(number)}"


class Rules(Generic[_Subject]):
    """Patterns, each with the function that says what a whole match claims."""

    def __init__(self) -> None:
        self._rules: list[tuple[str, Callable[[re.Match[str], _Subject, Context], Iterable[str]]]] = []

    def add(self, pattern: str) -> Callable[[Callable[[re.Match[str], _Subject, Context], Iterable[str]]], None]:
        return lambda rule: self._rules.append((pattern, rule))

    def read(self, text: str, subjects: Iterable[_Subject], context: Context) -> list[str]:
        """The expressions of the first rule that fits every subject. Raises NotUnderstood."""
        for pattern, rule in self._rules:
            if found := re.fullmatch(pattern, text, re.I):
                with suppress(NotUnderstood):
                    claims = [claim for subject in subjects for claim in rule(found, subject, context)]
                    return context.translator.expressions(claims)
        raise NotUnderstood
