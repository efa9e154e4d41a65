"""What a failed call means: whether it may have been charged, whether to try again, and what to tell the user."""

from typing import NamedTuple

import requests
import tavily.errors
import urllib3.exceptions

from counterexample.serving.bounded_requests import TooLarge
from counterexample_research.cleaning import clean_line
from counterexample_research.transport import BadStatus

_LONGEST_DETAIL = 200
_GATEWAY_TIMEOUT = 504  # the search behind the gateway may have finished
_TIMEOUTS = (requests.Timeout, tavily.errors.TimeoutError)
_CHECK_THE_URL = "check COUNTEREXAMPLE_TAVILY_URL"
_MEANINGS = {
    400: ("rejected the query", "try other words"),
    401: ("refused the key", "check TAVILY_API_KEY"),
    403: ("forbade the call", "check what the key in TAVILY_API_KEY may do"),
    429: ("is limiting the rate of calls", "try again in a minute"),
    432: ("says that the plan's credits are spent", "upgrade the plan, or set another TAVILY_API_KEY"),
    433: ("says that the pay-as-you-go limit is reached", "raise the limit, or set another TAVILY_API_KEY"),
}


class Failure(NamedTuple):
    problem: str
    was_refused: bool = False  # so it cost nothing
    may_retry: bool = False
    retry_after: str | None = None


def diagnose(error: Exception, place: str) -> Failure:
    if isinstance(error, BadStatus):
        return _of_status(error)
    if _never_connected(error):
        problem = f"cannot connect to Tavily at {place}; check the network and COUNTEREXAMPLE_TAVILY_URL"
        return Failure(problem, was_refused=True, may_retry=True)
    if isinstance(error, _TIMEOUTS):
        return Failure("Tavily did not answer in time; try again later")
    if isinstance(error, TooLarge):
        return Failure("Tavily's reply was too large to read; try other words")
    if isinstance(error, requests.ConnectionError):
        return Failure(f"the connection to Tavily at {place} broke ({type(error).__name__}); check the network")
    return Failure(f"Tavily's reply was garbled; try again later, or {_CHECK_THE_URL}")


def _of_status(error: BadStatus) -> Failure:
    status, detail = error.status, clean_line(error.detail, _LONGEST_DETAIL)
    otherwise = ("failed", "try again later") if status >= 500 else ("gave an unexpected answer", _CHECK_THE_URL)
    cause, remedy = _MEANINGS.get(status, otherwise)
    problem = f"Tavily {cause} (HTTP {status}{f': {detail}' if detail else ''}); {remedy}"
    was_refused = status >= 300 and status != _GATEWAY_TIMEOUT
    return Failure(problem, was_refused, was_refused and (status == 429 or status >= 500), error.retry_after)


def _never_connected(error: Exception) -> bool:
    """The connection was refused, or the host's name is unknown; a proxy's as well."""
    reason = (
        getattr(error.args[0], "reason", None) if isinstance(error, requests.ConnectionError) and error.args else None
    )
    return isinstance(getattr(reason, "original_error", reason), urllib3.exceptions.NewConnectionError)
