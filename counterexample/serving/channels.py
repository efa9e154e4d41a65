"""Connections between our processes."""

import grpc

from counterexample import settings

MESSAGE_BYTES = 64 << 20
MESSAGE_LIMITS = [("grpc.max_receive_message_length", MESSAGE_BYTES), ("grpc.max_send_message_length", MESSAGE_BYTES)]
# The metadata by which a gateway says on whose behalf it calls.
OWNER_KEY, ADDRESS_KEY = "counterexample-owner", "counterexample-address"


def open_channel(address: str) -> grpc.Channel:
    reconnect = [("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 1000)]
    return grpc.insecure_channel(address, [*MESSAGE_LIMITS, *reconnect, ("grpc.enable_http_proxy", 0)])


def credentials(token: str | None = None) -> tuple[tuple[str, str], ...]:
    """Metadata for each call; by default from COUNTEREXAMPLE_TOKEN."""
    token = settings.token() if token is None else token
    return (("authorization", f"Bearer {token}"),) if token else ()
