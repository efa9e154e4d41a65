"""Authentication, which comes before a request's body is read."""

import hmac
from collections.abc import Callable, Iterator
from typing import Any

import grpc
from grpc_health.v1 import health

from counterexample.errors import InvalidInput, Unauthenticated
from counterexample.serving.statuses import as_status

# Given the `authorization` metadata of a call that lacks the server's own token. Raises Unauthenticated.
Admit = Callable[[str], object]


def presents(authorization: str, token: str) -> bool:
    return hmac.compare_digest(authorization.encode(errors="replace"), f"Bearer {token}".encode())


def refuse(_: str) -> None:
    raise Unauthenticated("the server needs a token; set COUNTEREXAMPLE_TOKEN to its token")


class Guard(grpc.ServerInterceptor):
    def __init__(self, token: str, admit: Admit) -> None:
        self._token = token
        self._admit = admit

    def intercept_service(self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get("authorization", ""))
        handler = continuation(handler_call_details)
        is_probe = handler_call_details.method.startswith(f"/{health.SERVICE_NAME}/")
        if not handler or is_probe or presents(given, self._token):
            return handler

        # This method runs on the thread that accepts all calls, so `admit` must not. As a stream, which is the same on
        # the wire, the call's message is not read until it is asked for.
        def checked(requests: Iterator[Any], context: grpc.ServicerContext) -> Iterator[Any]:
            with as_status(context):
                self._admit(given)
                request = requests if handler.request_streaming else next(requests, None)
                if request is None:
                    raise InvalidInput("the call has no request")
            answer = behaviour_of(handler)(request, context)
            yield from answer if handler.response_streaming else [answer]

        return grpc.stream_stream_rpc_method_handler(checked, handler.request_deserializer, handler.response_serializer)


def behaviour_of(handler: Any) -> Any:
    return handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
