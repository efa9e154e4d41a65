"""Balanced brackets."""

from collections.abc import Iterable, Iterator

from counterexample_orchestrator.spec.domains import Domain
from counterexample_orchestrator.spec.structures.structure import Structure

CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}


def is_balanced(text: str) -> bool:
    awaited = []
    for character in text:
        if character in CLOSERS:
            awaited.append(CLOSERS[character])
        elif character in CLOSERS.values() and (not awaited or awaited.pop() != character):
            return False
    return not awaited


def balanced(characters: Iterable[str]) -> list[str]:
    result, awaited = [], []
    for character in characters:
        if character in CLOSERS:
            awaited.append(CLOSERS[character])
        if character not in CLOSERS.values():
            result.append(character)
        elif awaited:
            result.append(awaited.pop())
    return result + awaited[::-1]


def _balanced(_: Domain, text: str) -> str:
    return "".join(balanced(text))


def _without_a_pair(text: str) -> Iterator[str]:
    opened = []
    for at, character in enumerate(text):
        if character in CLOSERS:
            opened.append(at)
        elif character in CLOSERS.values():
            start = opened.pop()
            yield text[:start] + text[at + 1 :]
            yield text[:start] + text[start + 1 : at] + text[at + 1 :]


STRUCTURES = (
    Structure(is_balanced, "is_balanced(s): the brackets ([{< in `s` all match", _balanced, shrink=_without_a_pair),
)
