"""One topic's calls to Tavily, each paid for from the allowance."""

import logging
from collections.abc import Callable
from itertools import count

from tavily.tavily import TavilyClient

from counterexample.serving.providers import pause_before_retry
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
        failures = count(1)
        while True:
            self._allowance.take(self._topic)
            seconds = max(_SHORTEST_CALL_SECONDS, min(_CALL_SECONDS, self._allowance.seconds_left))
            try:
                with connect(self._account) as client:
                    reply = Reply.model_validate(send(client, seconds))
            except Exception as error:  # the client raises anything at all on a body that it does not expect
                self._prepare_retry(error, next(failures))
            else:
                price = 0 if is_free_if_empty and not reply.results else 1
                self._allowance.settle(max(price, reply.usage.credits if reply.usage else 0))
                return reply.valid_results

    def _prepare_retry(self, error: Exception, failures: int) -> None:
        """Raises LookupFailed if there is to be none. The credit of a call that was not refused stays unknown."""
        failure = diagnose(error, self._account.endpoint.place)
        _log.info("attempt %d: %s", failures, failure.problem)
        if failure.was_refused:
            self._allowance.give_back(self._topic)
        pause = pause_before_retry(failures, failure.retry_after)
        longest_pause = min(_LONGEST_PAUSE_SECONDS, self._allowance.seconds_left - _SHORTEST_CALL_SECONDS)
        if not failure.may_retry or failures == _ATTEMPTS or pause > longest_pause:
            raise LookupFailed(failure.problem) from None
        self._allowance.pause(pause)
