"""Tavily's client, on a session that keeps what the client's errors lose and bounds what it would read."""

import io
import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import requests
from tavily.tavily import TavilyClient

from counterexample_research.account import Account

_LARGEST_BODY = 16 << 20
_CHUNK = 1 << 16

# Its warning about a malformed header quotes the header, which may repeat the key.
logging.getLogger("urllib3").propagate = False


class BadStatus(Exception):
    def __init__(self, status: int, retry_after: str | None, detail: str) -> None:
        super().__init__(status)
        self.status = status
        self.retry_after = retry_after
        self.detail = detail


class BodyTooLarge(Exception):
    pass


@contextmanager
def connect(account: Account, seconds: float) -> Iterator[TavilyClient]:
    """For one call, since a kept connection that has gone stale would look like a call that was lost."""
    deadline = time.monotonic() + seconds
    with requests.Session() as session:
        session.auth = lambda request: request  # or an entry in ~/.netrc would replace the key
        session.hooks["response"].append(lambda response, **_: _receive(response, deadline))
        client = TavilyClient(account.key, api_base_url=account.endpoint.url, session=session)
        if account.endpoint.is_loopback:
            session.trust_env = False
            session.proxies = {}  # the client has put TAVILY_HTTP_PROXY here
        yield client


def _receive(response: requests.Response, deadline: float) -> None:
    """Runs before the body is read or a redirect is followed."""
    with response:
        if response.status_code != requests.codes.ok:
            raise BadStatus(response.status_code, response.headers.get("Retry-After"), _detail(response, deadline))
        body = _body(response, deadline)
    response.raw = io.BytesIO(body)
    response.encoding = "utf-8"


def _body(response: requests.Response, deadline: float) -> bytes:
    """The timeout of requests is for each read, so alone it would let a trickle go on for ever."""
    body = bytearray()
    while chunk := response.raw.read1(_CHUNK, decode_content=True):
        body += chunk
        if len(body) > _LARGEST_BODY:
            raise BodyTooLarge
        if time.monotonic() > deadline:
            raise TimeoutError
    return bytes(body)


def _detail(response: requests.Response, deadline: float) -> str:
    with suppress(Exception):  # the status stands, whatever becomes of the body
        return str(json.loads(_body(response, deadline))["detail"]["error"])
    return ""
