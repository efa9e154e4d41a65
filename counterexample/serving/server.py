"""A gRPC server with health, reflection and the token check."""

import hmac
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NoReturn

import grpc
from google.protobuf.descriptor import FileDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from counterexample import settings
from counterexample.serving.channels import MESSAGE_LIMITS
from counterexample.serving.lifecycle import Lifecycle

_THREADS = 512  # each open stream holds one


class _TokenCheck(grpc.ServerInterceptor):
    def __init__(self, token: str) -> None:
        self._expected = f"Bearer {token}".encode()

    def intercept_service(self, continuation: Callable[..., Any], handler_call_details: grpc.HandlerCallDetails) -> Any:
        given = str(dict(handler_call_details.invocation_metadata).get("authorization", "")).encode()
        is_probe = handler_call_details.method.startswith(f"/{health.SERVICE_NAME}/")
        if is_probe or hmac.compare_digest(given, self._expected):
            return continuation(handler_call_details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(_: object, context: grpc.ServicerContext) -> NoReturn:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "the server needs a token; set COUNTEREXAMPLE_TOKEN to its token")


def start_server(life: Lifecycle, contract: FileDescriptor, register: Callable[[grpc.Server], None]) -> None:
    """Serves on the lifecycle's address until it stops."""
    checks: list[grpc.ServerInterceptor] = [_TokenCheck(settings.token())] if settings.token() else []
    # Without this, a second server on the same port would silently share it.
    options = [*MESSAGE_LIMITS, ("grpc.so_reuseport", 0)]
    server = grpc.server(ThreadPoolExecutor(_THREADS), interceptors=checks, options=options)
    register(server)
    names = [service.full_name for service in contract.services_by_name.values()]
    health_servicer = health.HealthServicer()
    for name in names:
        health_servicer.set(name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        port = server.add_insecure_port(life.address)
    except RuntimeError:
        life.fail(f"cannot listen on {life.address}; is it in use?")
    server.start()
    life.on_stop(lambda: server.stop(grace=0.2).wait())
    is_tcp = not life.address.startswith("unix:")
    life.ready(f"{life.address.rpartition(':')[0]}:{port}" if is_tcp else life.address)
