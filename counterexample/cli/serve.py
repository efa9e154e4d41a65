"""`counterexample serve`."""

import signal
import sys
import threading
from typing import Annotated

import typer

from counterexample.cli.terminal import Terminal
from counterexample.errors import Unavailable
from counterexample.local import LocalServices

_CHECK_SECONDS = 0.2


def serve(
    grpc_port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free port.")] = 50051,
) -> None:
    """Keep the services running on 127.0.0.1, for --server and other gRPC clients."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with LocalServices(listen=f"127.0.0.1:{grpc_port}") as services:
        Terminal(sys.stdout).line(f"Serving gRPC on {services.address}")
        while not stopping.wait(_CHECK_SECONDS):
            if name := services.stopped_service():
                raise Unavailable(f"the {name} stopped")
