"""What to look up on the web for an attack, and the paid call that does it. No code is ever part of a topic."""

import re
from collections.abc import Sequence

from counterexample.errors import CounterexampleError, Unavailable
from counterexample.serving.channels import open_channel, service_metadata
from counterexample.serving.statuses import as_error
from counterexample.text_files import plain_spaces
from counterexample.traps import TrapCall, catalogue
from counterexample.v1 import research_pb2 as pb
from counterexample.v1.models_pb2 import Fact
from counterexample.v1.research_pb2_grpc import ResearchServiceStub
from counterexample_orchestrator.runs.ledger import Account, Refused
from counterexample_orchestrator.statement.submission import Submission

NANO_USD_PER_CREDIT = 8_000_000  # Tavily's price once the free credits are gone, which we cannot see
MOST_TRAPS = 4

_CREDITS_PER_TOPIC = 2
_CALL_SECONDS = 60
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
        *(pb.Topic(trap=each.trap.id) for each in calls[:MOST_TRAPS]),
    ]


def documented_traps(results: Sequence[pb.TopicResult]) -> list[Fact]:
    """The facts that need no model: the catalogue's sentence, with the passage that the service picked."""
    return [
        Fact(claim=catalogue()[result.topic.trap].hazard, url=page.url, quote=page.quote)
        for result in results
        if result.topic.trap in catalogue()
        for page in [each for each in result.pages if each.quote and each.quote in each.text][:1]
    ]


class Researcher:
    def __init__(self, address: str) -> None:
        self._stub = ResearchServiceStub(open_channel(address))

    def look_up(self, wanted: Sequence[pb.Topic], account: Account) -> list[pb.TopicResult]:
        """Raises a CounterexampleError."""
        credits = _CREDITS_PER_TOPIC * len(wanted)
        try:
            charge = account.reserve("research", "research", credits * NANO_USD_PER_CREDIT)
        except Refused as refusal:
            cached = self._ask(wanted, 0, account.run_id).results
            for result in cached:
                result.problem = "" if result.cached else str(refusal)
            return list(cached)
        with charge:
            try:
                response = self._ask(wanted, credits, account.run_id)
            except CounterexampleError as error:
                if not isinstance(error, Unavailable):
                    charge.settle(0)
                raise
            spent = (response.used_credits + response.unknown_credits) * NANO_USD_PER_CREDIT
            (charge.mark_unknown if response.unknown_credits else charge.settle)(spent)
        return list(response.results)

    def _ask(self, wanted: Sequence[pb.Topic], credits: int, run_id: str) -> pb.ResearchResponse:
        request = pb.ResearchRequest(topics=wanted, allowed_credits=credits)
        with as_error("the research service"):
            return self._stub.Research(request, _CALL_SECONDS, service_metadata("research", run_id))


def _opening_words(submission: Submission) -> str:
    """The title and first words of the statement's own file. A docstring is part of the code, so it is never used."""
    if not submission.problem:
        return ""
    code = {
        line.strip() for file in (submission.solution, submission.reference) if file for line in file.text.split("\n")
    }
    lines = plain_spaces(_FENCED.sub("", submission.problem.text)).split("\n")
    prose = (line for line in lines if line.strip() not in code and not _CODE_SIGNS.search(re.sub("`.*?`", "", line)))
    words = re.sub(r"`.*?`|[#*_]", " ", " ".join(prose)[: 20 * _LONGEST_QUERY])
    return " ".join(words.encode(errors="ignore").decode().split())[:_LONGEST_QUERY]
