"""Our own sandbox, over gRPC."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from copy import copy
from functools import partial
from queue import SimpleQueue
from typing import Self

from counterexample.errors import Unavailable
from counterexample.serving.channels import open_channel, service_metadata
from counterexample.serving.statuses import as_error
from counterexample.v1 import sandbox_pb2 as pb
from counterexample.v1.sandbox_pb2_grpc import SandboxServiceStub
from counterexample_orchestrator.runs.clock import Meter, current_meter
from counterexample_orchestrator.runs.ledger import Account

PEER = "the sandbox"

_DESCRIBE_SECONDS = 60
# About what it costs the sandbox to build a jail, watch it and take it down.
_JAIL_SECONDS = 0.01

# Turns what goes wrong with a call into what the run is to see.
Guarded = Callable[[], AbstractContextManager[None]]


class SandboxBackend:
    slowness = 1
    largest_reply = 32 << 20

    def __init__(self, address: str) -> None:
        self._stub = SandboxServiceStub(open_channel(address))
        self._metadata = service_metadata("sandbox")
        self._guarded: Guarded = partial(as_error, PEER)
        self._meter = Meter()

    def paid_by(self, account: Account) -> Self:
        return self.for_run(account.run_id, self._guarded)

    def for_run(self, run_id: str, guarded: Guarded) -> Self:
        backend = copy(self)
        backend._metadata, backend._guarded = service_metadata("sandbox", run_id), guarded
        backend._meter = current_meter()  # taken here, since the calls may come from other threads
        return backend

    def describe(self, *, probe: bool = False, seconds: float = _DESCRIBE_SECONDS) -> pb.DescribeSandboxResponse:
        request = pb.DescribeSandboxRequest(probe_toolchains=probe)
        with self._guarded():
            return self._stub.DescribeSandbox(request, metadata=self._metadata, timeout=seconds)

    def compile(self, request: pb.CompileRequest) -> pb.CompileResponse:
        with self._guarded():
            response: pb.CompileResponse = self._stub.Compile(request, metadata=self._metadata)
        self._meter.add(response.ending.cpu_seconds)
        return response

    def converse(self, program: pb.Program) -> "_Conversation":
        return _Conversation(self, program)

    def run(self, request: pb.RunRequest) -> pb.RunResponse:
        with self._guarded():
            response: pb.RunResponse = self._stub.Run(request, metadata=self._metadata)
        self._meter.add(_work_seconds(response.ending))
        return response

    def interact(self, request: pb.InteractRequest) -> "_Dialogues":
        return _Dialogues(self, request)


def _work_seconds(ending: pb.Ending) -> float:
    """Of a program that has a jail to itself for one input."""
    return ending.wall_seconds if ending.reason == pb.END_REASON_WALL_LIMIT else ending.cpu_seconds + _JAIL_SECONDS


class _Dialogues:
    def __init__(self, sandbox: SandboxBackend, request: pb.InteractRequest) -> None:
        self._guarded = sandbox._guarded
        self._meter = sandbox._meter
        self._responses = sandbox._stub.Interact(request, metadata=sandbox._metadata)

    def __iter__(self) -> Iterator[pb.InteractResponse]:
        with self._guarded():
            for response in self._responses:
                for dialogue in response.dialogues:
                    self._meter.add(_work_seconds(dialogue.solution.ending) + _work_seconds(dialogue.interactor.ending))
                yield response

    def close(self) -> None:
        self._responses.cancel()


class _Conversation:
    def __init__(self, sandbox: SandboxBackend, program: pb.Program) -> None:
        self._guarded = sandbox._guarded
        self._meter = sandbox._meter
        self._outbox = SimpleQueue[pb.ConverseRequest | None]()
        self._outbox.put(pb.ConverseRequest(program=program))
        self._responses = sandbox._stub.Converse(iter(self._outbox.get, None), metadata=sandbox._metadata)

    def send(self, exchange: pb.Exchange) -> None:
        self._outbox.put(pb.ConverseRequest(exchange=exchange))

    def receive(self) -> pb.ConverseResponse:
        started = time.monotonic()
        with self._guarded():
            if (response := next(self._responses, None)) is None:
                raise Unavailable(f"{PEER} broke off a run")
        self._meter.add(response.work_seconds if response.HasField("work_seconds") else time.monotonic() - started)
        return response

    def close(self) -> None:
        self._responses.cancel()
        self._outbox.put(None)
