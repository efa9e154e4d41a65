"""A gRPC server with TLS, the token check, health, reflection and metrics."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
from google.protobuf.descriptor import FileDescriptor
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample.serving.channels import KEEPALIVE, MESSAGE_LIMITS
from counterexample.serving.guard import Admit, Guard, refuse
from counterexample.serving.lifecycle import Lifecycle, announce
from counterexample.serving.readiness import Readiness
from counterexample.serving.traffic import Traffic

_THREADS = 2048  # each open stream holds one; a call beyond them is refused at once
_QUIET_SECONDS = 1.0  # longer than a run pauses between two calls, and than its orchestrator takes to notice a drain
_OPTIONS = [
    *MESSAGE_LIMITS,
    ("grpc.so_reuseport", 0),  # otherwise a second server on the same port would silently share it
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
    ("grpc.keepalive_permit_without_calls", 1),
]


def start_server(
    life: Lifecycle,
    contract: FileDescriptor,
    register: Callable[[grpc.Server], None],
    *,
    hindrance: Callable[[], str] = lambda: "",
    admit: Admit = refuse,
    traffic: Traffic | None = None,
    drain: Callable[[], object] | None = None,
) -> None:
    """Serves on the lifecycle's address until it stops.

    `hindrance` names a dependency that is down. `drain` ends the service's work, by default by waiting for its calls.
    """
    traffic = traffic or Traffic()
    is_tcp = not life.address.startswith("unix:")
    server = grpc.server(
        ThreadPoolExecutor(_THREADS),
        interceptors=[traffic, *([Guard(settings.token(), admit, _THREADS // 4)] if settings.token() else [])],
        options=[*_OPTIONS, *(KEEPALIVE if is_tcp else [])],
        maximum_concurrent_rpcs=_THREADS,
    )
    register(server)
    names = [service.full_name for service in contract.services_by_name.values()]
    readiness = Readiness(names, lambda: "shutting down" if life.is_stopping else hindrance())
    health_pb2_grpc.add_HealthServicer_to_server(readiness, server)
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    try:
        tls = _certificate() if is_tcp and not life.flags.child else None
    except InvalidInput as error:
        life.fail(str(error), misconfigured=True)
    try:
        port = server.add_secure_port(life.address, tls) if tls else server.add_insecure_port(life.address)
    except RuntimeError:
        doubt = "is it in use, or does the key not fit the certificate?" if tls else "is it in use?"
        life.fail(f"cannot listen on {life.address}; {doubt}")
    monitored = _monitor(life, readiness) if life.flags.metrics else ""
    server.start()
    life.on_stop(lambda: server.stop(grace=0.2).wait())
    life.on_stop(drain or (lambda: _await_quiet(traffic, life.drain_seconds)))
    life.ready(_with_port(life.address, port) if is_tcp else life.address)
    if monitored:
        announce(f"metrics {monitored}")


def _certificate() -> grpc.ServerCredentials | None:
    chain, key = settings.tls_file("cert"), settings.tls_file("key")
    if bool(chain) != bool(key):
        raise InvalidInput("TLS needs both COUNTEREXAMPLE_TLS_CERT and COUNTEREXAMPLE_TLS_KEY")
    return grpc.ssl_server_credentials([(key, chain)]) if key and chain else None


def _monitor(life: Lifecycle, readiness: Readiness) -> str:
    from counterexample.serving.monitoring import start_monitoring

    try:
        return _with_port(life.flags.metrics, start_monitoring(life.flags.metrics, readiness.hindrance))
    except OSError as error:
        life.fail(f"cannot listen on {life.flags.metrics}: {error.strerror}")


def _with_port(address: str, port: int) -> str:
    return f"{address.rpartition(':')[0]}:{port}"


def _await_quiet(traffic: Traffic, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while traffic.quiet_seconds < _QUIET_SECONDS and time.monotonic() < deadline:
        time.sleep(0.05)
