"""Limits of size and time on every reply that a `requests` session reads, whichever library drives the session."""

import io
from contextvars import ContextVar
from functools import cache
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter

from counterexample.serving.deadlines import Deadline, ReplyTooLarge

_CHUNK = 1 << 16
_deadline = ContextVar[Deadline]("deadline")


class TooLarge(requests.RequestException):
    pass


class BoundedAdapter(HTTPAdapter):
    """Reads each reply whole, within `largest` bytes once decompressed, and `timeouts` times the request's timeout."""

    def __init__(self, largest: int, timeouts: int = 1, **options: Any) -> None:
        super().__init__(**options)
        self._largest, self._timeouts = largest, timeouts

    def mount_on(self, session: requests.Session) -> None:
        for scheme in ("http://", "https://"):
            session.mount(scheme, self)

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        timeout = options["timeout"]
        seconds = self._timeouts * (timeout[1] if isinstance(timeout, tuple) else timeout)
        with Deadline(seconds) as deadline:
            _deadline.set(deadline)
            try:
                with super().send(request, *args, **options) as response:
                    chunks = response.raw.stream(_CHUNK, decode_content=True)
                    body = deadline.read_body(response.status_code, chunks, self._largest)
            except ReplyTooLarge as error:
                raise TooLarge(str(error), request=request) from None
            except (OSError, urllib3.exceptions.HTTPError) as error:
                if isinstance(error, requests.ConnectTimeout):  # which says that nothing was sent
                    raise
                if deadline.has_passed or isinstance(error, urllib3.exceptions.TimeoutError):
                    raise requests.ReadTimeout(f"timed out after {seconds:g} s", request=request) from None
                if isinstance(error, requests.RequestException):
                    raise
                raise requests.ConnectionError(error, request=request) from None
        response.raw = io.BytesIO(body)
        return response

    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        pool.ConnectionCls = _watched(type(pool).ConnectionCls)
        return pool


@cache
def _watched(connection_class: type) -> type:
    """Headers can trickle too, so the socket is watched before they are read."""

    class Watched(connection_class):  # type: ignore[misc]
        def getresponse(self) -> Any:
            _deadline.get().watch(self.sock)
            return super().getresponse()

    return Watched
