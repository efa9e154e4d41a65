"""Authentication, which comes before a request's body is read, and each caller's share of the open calls."""

import hmac
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from grpc_health.v1 import health

from counterexample.errors import InvalidInput, Overloaded, Unauthenticated
from counterexample.serving.statuses import as_status

# Given the `authorization` metadata of a call that lacks the server's own token. Raises Unauthenticated.
Admit = Callable[[str], object]


def presents(authorization: str, token: str) -> bool:
    return hmac.compare_digest(authorization.encode(errors="replace"), f"Bearer {token}".encode())


def refuse(_: str) -> None:
    raise Unauthenticated("the server needs a token; set COUNTEREXAMPLE_TOKEN to its token")


class Guard(grpc.ServerInterceptor):
    def __init__(self, token: str, admit: Admit, share: int) -> None:
        """`share` is how many calls one API token may have open. Health probes, which need none, have one together."""
        self._token = token
        self._admit = admit
        self._share = share
        self._open = Counter[str]()
        self._lock = threading.RLock()  # the collector may close an abandoned stream on any thread

    def intercept_service(self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get("authorization", ""))
        handler = continuation(handler_call_details)
        is_probe = handler_call_details.method.startswith(f"/{health.SERVICE_NAME}/")
        if not handler or presents(given, self._token):
            return handler

        # This method runs on the thread that accepts all calls, so `admit` must not. As a stream, which is the same on
        # the wire, the call's message is not read until it is asked for.
        def checked(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            with as_status(context):
                if not is_probe:
                    self._admit(given)
                with self._within_share("" if is_probe else given):
                    request = requests if handler.request_streaming else next(requests, None)
                    if request is None:
                        raise InvalidInput("the call has no request")
                    answer = behaviour_of(handler)(request, context)
                    yield from answer if handler.response_streaming else [answer]

        return grpc.stream_stream_rpc_method_handler(checked, handler.request_deserializer, handler.response_serializer)

    @contextmanager
    def _within_share(self, caller: str) -> Iterator[None]:
        with self._lock:
            if self._open[caller] >= self._share:
                raise Overloaded(f"you already have {self._share:,} calls open, the most for one caller; close some")
            self._open[caller] += 1
        try:
            yield
        finally:
            with self._lock:
                self._open[caller] -= 1
                if not self._open[caller]:
                    del self._open[caller]


def behaviour_of(handler: Any) -> Any:
    return handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
