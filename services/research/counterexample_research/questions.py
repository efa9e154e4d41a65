"""A request's topics as searches."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from counterexample.errors import InvalidInput
from counterexample.traps import catalogue
from counterexample.v1 import research_pb2 as pb

_MOST_TOPICS = 8
_LONGEST_QUERY = 400
_WANTED_OF_A_PROBLEM = " official problem statement examples constraints"
_MOST_KEYWORDS = 12


class Question(NamedTuple):
    query: str
    keywords: tuple[str, ...]
    domains: tuple[str, ...] = ()
    problem: str = ""  # its title or opening words; empty for a trap

    def admits(self, url: str) -> bool:
        host = f".{urlsplit(url).hostname}"
        return not self.domains or any(host.endswith(f".{domain}") for domain in self.domains)


def questions(topics: Sequence[pb.Topic]) -> list[Question]:
    if len(topics) > _MOST_TOPICS:
        raise InvalidInput(f"a request may have {_MOST_TOPICS} topics, not {len(topics)}; send the rest in another")
    return [_about_trap(topic.trap) if topic.trap else _about_problem(topic.problem) for topic in topics]


def _about_trap(name: str) -> Question:
    if not (trap := catalogue().get(name)):
        raise InvalidInput(f"there is no trap {name[:80]!r}; use an id from the trap catalogue")
    return Question(trap.query, trap.keywords, trap.domains)


def _about_problem(words: str) -> Question:
    if len(words) > _LONGEST_QUERY:
        raise InvalidInput(f"a problem's query may have {_LONGEST_QUERY} characters, not {len(words)}; shorten it")
    if not (problem := " ".join(words.split())):
        raise InvalidInput("a topic is empty; give it a problem or a trap")
    query = problem[: _LONGEST_QUERY - 1 - len(_WANTED_OF_A_PROBLEM)] + _WANTED_OF_A_PROBLEM
    keywords = tuple(dict.fromkeys(re.findall(r"\w{3,}", problem.lower())))[:_MOST_KEYWORDS]
    return Question(query, keywords, problem=problem)
