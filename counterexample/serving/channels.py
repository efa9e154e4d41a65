"""Connections between our processes. An address is unix:PATH, HOST:PORT, or tls://HOST:PORT."""

import re
from typing import NamedTuple

import grpc

from counterexample import settings
from counterexample.errors import InvalidInput

MESSAGE_BYTES = 64 << 20
MESSAGE_LIMITS = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.max_send_message_length", MESSAGE_BYTES)]
# A cloud's front drops a connection that is silent for 90 s, and a peer that has vanished sends no reset.
KEEPALIVE = [
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
]
# The metadata by which a gateway says on whose behalf it calls.
OWNER_KEY, ADDRESS_KEY = "counterexample-owner", "counterexample-address"
# The run that a call to the sandbox or the research service belongs to, for their logs.
RUN_KEY = "counterexample-run"

_TLS = "tls://"
_RECONNECT = [("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 1000)]


class Dial(NamedTuple):
    """The arguments of a channel, blocking or not."""

    target: str
    tls: grpc.ChannelCredentials | None
    options: list[tuple[str, int]]


def dial(address: str) -> Dial:
    """TLS trusts the usual roots, or else only COUNTEREXAMPLE_TLS_CA."""
    # gRPC would take a URL for a host's name, and would wrap a port that is too large round to another.
    port = re.fullmatch(r"(?!unix).*:([0-9]{1,20})", address)
    if address.startswith(("http://", "https://")) or (port and int(port[1]) >= 1 << 16):
        raise InvalidInput(f"an address is HOST:PORT or tls://HOST:PORT, with a port up to 65535; not {address[:80]!r}")
    # No pings to a child process: a command that was suspended for a minute has not lost its services.
    pings = [] if address.startswith("unix:") else KEEPALIVE
    options = [*MESSAGE_LIMITS, *_RECONNECT, *pings, ("grpc.enable_http_proxy", 0)]
    tls = grpc.ssl_channel_credentials(settings.tls_file("ca")) if address.startswith(_TLS) else None
    return Dial(address.removeprefix(_TLS), tls, options)


def open_channel(address: str) -> grpc.Channel:
    target, tls, options = dial(address)
    return grpc.secure_channel(target, tls, options) if tls else grpc.insecure_channel(target, options)


def credentials(token: str | None = None) -> tuple[tuple[str, str], ...]:
    """Metadata for each call; by default from COUNTEREXAMPLE_TOKEN."""
    setting = "COUNTEREXAMPLE_TOKEN" if token is None else "the token"
    return _bearer(settings.token() if token is None else token, setting)


def on_behalf(owner: str, address: str) -> tuple[tuple[str, str], ...]:
    """A gateway's metadata."""
    return (OWNER_KEY, sendable(owner, "the owner")), (ADDRESS_KEY, sendable(address, "the address"))


def service_metadata(service: str, run_id: str = "") -> tuple[tuple[str, str], ...]:
    """For the orchestrator's calls of "sandbox" or "research"."""
    token = _bearer(settings.token_for(service), f"COUNTEREXAMPLE_{service.upper()}_TOKEN")
    return (*token, *([(RUN_KEY, run_id)] if run_id else []))


def sendable(value: str, what: str) -> str:
    """gRPC would report any other as a server that is out of reach."""
    if not (value.isascii() and value.isprintable()):
        raise InvalidInput(f"{what} holds a character that cannot be sent; keep to printable ASCII")
    return value


def _bearer(token: str, what: str) -> tuple[tuple[str, str], ...]:
    return (("authorization", f"Bearer {sendable(token.strip(), what)}"),) if token.strip() else ()
