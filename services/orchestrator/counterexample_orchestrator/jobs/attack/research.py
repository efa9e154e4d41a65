"""What to look up on the web for an attack. No code is ever part of a topic."""

import re
from collections.abc import Sequence

from counterexample.text_files import plain_spaces
from counterexample.traps import TrapCall, catalogue
from counterexample.v1 import research_pb2 as pb
from counterexample.v1.models_pb2 import Fact
from counterexample_orchestrator.statement.submission import Submission

MOST_TRAPS = 4

_LONGEST_QUERY = 200
_LEANS_OUTSIDE = re.compile(
    r"https?://|\b(?:leetcode|codeforces|atcoder|hackerrank|project euler|advent of code)\b|\b(?:rfc|iso|ieee)[ -]?\d"
    r"|\b(?:usual|standard|official|original) (?:rules|constraints|limits)\b",
    re.IGNORECASE,
)
_FENCED = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_CODE_SIGNS = re.compile(r"[=;{}]|\w\(|\w\[|^\s{4}|^\t|^(?:import|from|return|for|while|if|else|def|class|const|let)\b")


def leans_on_outside_facts(submission: Submission) -> bool:
    return bool(submission.problem and _LEANS_OUTSIDE.search(submission.problem.text))


def topics(submission: Submission, calls: Sequence[TrapCall]) -> list[pb.Topic]:
    query = _opening_words(submission)
    return [
        *([pb.Topic(problem=query)] if query else []),
        *(pb.Topic(trap=call.trap.id) for call in calls[:MOST_TRAPS]),
    ]


def documented_traps(results: Sequence[pb.TopicResult]) -> list[Fact]:
    """Returns the facts that need no model: the catalogue's sentence, with the passage that the service picked."""
    return [
        Fact(claim=catalogue()[result.topic.trap].hazard, url=page.url, quote=page.quote)
        for result in results
        if result.topic.trap in catalogue()
        for page in [candidate for candidate in result.pages if candidate.quote and candidate.quote in candidate.text][
            :1
        ]
    ]


def _opening_words(submission: Submission) -> str:
    """Returns the title and first words of the statement's own file.

    A docstring is part of the code, so it is never used.
    """
    if not submission.problem:
        return ""
    code = {
        line.strip() for file in (submission.solution, submission.reference) if file for line in file.text.split("\n")
    }
    lines = plain_spaces(_FENCED.sub("", submission.problem.text)).split("\n")
    prose = (line for line in lines if line.strip() not in code and not _CODE_SIGNS.search(re.sub("`.*?`", "", line)))
    words = re.sub(r"`.*?`|[#*_]", " ", " ".join(prose)[: 20 * _LONGEST_QUERY])
    return " ".join(words.encode(errors="ignore").decode().split())[:_LONGEST_QUERY]
