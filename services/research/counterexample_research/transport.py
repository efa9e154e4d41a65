"""Tavily's client, on a session that keeps what the client's errors lose and bounds what it would read."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import requests
from tavily.tavily import TavilyClient

from counterexample.serving.bounded_requests import BoundedAdapter
from counterexample_research.account import Account

_LARGEST_BODY = 16 << 20

# Its warning about a malformed header quotes the header, which may repeat the key.
logging.getLogger("urllib3").propagate = False


class BadStatus(Exception):
    def __init__(self, status: int, retry_after: str | None, detail: str) -> None:
        super().__init__(status)
        self.status = status
        self.retry_after = retry_after
        self.detail = detail


@contextmanager
def connect(account: Account) -> Iterator[TavilyClient]:
    """For one call, since a kept connection that has gone stale would look like a call that was lost."""
    with requests.Session() as session:
        session.auth = lambda request: request  # or an entry in ~/.netrc would replace the key
        BoundedAdapter(_LARGEST_BODY).mount_on(session)
        session.hooks["response"].append(_check_status)
        client = TavilyClient(account.key, api_base_url=account.endpoint.url, session=session)
        if account.endpoint.is_loopback:
            session.trust_env = False
            session.proxies = {}  # the client has put TAVILY_HTTP_PROXY here
        yield client


def _check_status(response: requests.Response, **_: object) -> None:
    """Runs before a redirect is followed."""
    response.encoding = "utf-8"
    if response.status_code != requests.codes.ok:
        raise BadStatus(response.status_code, response.headers.get("Retry-After"), _detail(response))


def _detail(response: requests.Response) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(response.json()["detail"]["error"])
    return ""
