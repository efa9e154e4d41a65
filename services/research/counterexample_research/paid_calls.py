"""One topic's calls to Tavily, each paid for from the allowance."""

import logging
from collections.abc import Callable

from tavily.tavily import TavilyClient

from counterexample.serving.retrying import retried
from counterexample_research.account import Account
from counterexample_research.allowance import Allowance, LookupFailed
from counterexample_research.failures import diagnose
from counterexample_research.questions import Question
from counterexample_research.replies import Reply, Result
from counterexample_research.transport import connect

_RESULTS = 5  # more than are kept, since some are dropped and the price is the same
_CALL_SECONDS = 15.0
_SHORTEST_CALL_SECONDS = 1.0  # the least that /extract takes as its timeout
_ATTEMPTS = 3
_LONGEST_PAUSE_SECONDS = 10.0

_log = logging.getLogger("research")


class _AttemptFailed(LookupFailed):
    may_pass = False
    retry_after: str | None = None


class PaidCalls:
    """Each call costs one credit at most, and raises LookupFailed."""

    def __init__(self, account: Account, allowance: Allowance, topic: int) -> None:
        self._account = account
        self._allowance = allowance
        self._topic = topic

    def search(self, question: Question) -> list[Result]:
        def send(client: TavilyClient, seconds: float) -> object:
            return client.search(
                question.query,
                search_depth="basic",
                max_results=_RESULTS,
                include_domains=list(question.domains),
                include_raw_content="text",
                include_usage=True,
                timeout=seconds,
            )

        return self._call(send, is_free_if_empty=False)

    def extract(self, urls: list[str]) -> list[Result]:
        """One credit reads up to five pages."""

        def send(client: TavilyClient, seconds: float) -> object:
            return client.extract(urls, extract_depth="basic", format="text", include_usage=True, timeout=seconds)

        return self._call(send, is_free_if_empty=True)

    def _call(self, send: Callable[[TavilyClient, float], object], *, is_free_if_empty: bool) -> list[Result]:
        allowance = self._allowance

        def attempt() -> list[Result]:
            allowance.take(self._topic)
            seconds = max(_SHORTEST_CALL_SECONDS, min(_CALL_SECONDS, allowance.seconds_left))
            try:
                with connect(self._account) as client:
                    reply = Reply.model_validate(send(client, seconds))
            except Exception as error:  # the client raises anything at all on a body that it does not expect
                raise self._failed(error) from None
            price = 0 if is_free_if_empty and not reply.results else 1
            allowance.settle(max(price, reply.usage.credits if reply.usage else 0))
            return reply.valid_results

        return retried(
            attempt,
            may_pass=lambda error: isinstance(error, _AttemptFailed) and error.may_pass,
            sleep=allowance.pause,
            tries=_ATTEMPTS,
            longest_pause=lambda: min(_LONGEST_PAUSE_SECONDS, allowance.seconds_left - _SHORTEST_CALL_SECONDS),
        )

    def _failed(self, error: Exception) -> _AttemptFailed:
        """The credit of a call that was not refused stays unknown."""
        failure = diagnose(error, self._account.endpoint.place)
        _log.info("an attempt failed: %s", failure.problem)
        if failure.was_refused:
            self._allowance.give_back(self._topic)
        failed = _AttemptFailed(failure.problem)
        failed.may_pass, failed.retry_after = failure.may_retry, failure.retry_after
        return failed
