"""Our own sandbox, over gRPC."""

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
from counterexample_orchestrator.runs.ledger import Account

PEER = "the sandbox"

_DESCRIBE_SECONDS = 60

# Turns what goes wrong with a call into what the run is to see.
Guarded = Callable[[], AbstractContextManager[None]]


class SandboxBackend:
    slowness = 1
    largest_reply = 32 << 20

    def __init__(self, address: str) -> None:
        self._stub = SandboxServiceStub(open_channel(address))
        self._metadata = service_metadata("sandbox")
        self._guarded: Guarded = partial(as_error, PEER)

    def paid_by(self, account: Account) -> Self:
        return self.for_run(account.run_id, self._guarded)

    def for_run(self, run_id: str, guarded: Guarded) -> Self:
        backend = copy(self)
        backend._metadata, backend._guarded = service_metadata("sandbox", run_id), guarded
        return backend

    def describe(self, *, probe: bool = False, seconds: float = _DESCRIBE_SECONDS) -> pb.DescribeSandboxResponse:
        request = pb.DescribeSandboxRequest(probe_toolchains=probe)
        with self._guarded():
            return self._stub.DescribeSandbox(request, metadata=self._metadata, timeout=seconds)

    def compile(self, request: pb.CompileRequest) -> pb.CompileResponse:
        with self._guarded():
            return self._stub.Compile(request, metadata=self._metadata)

    def converse(self, program: pb.Program) -> "_Conversation":
        return _Conversation(self, program)

    def run(self, request: pb.RunRequest) -> pb.RunResponse:
        with self._guarded():
            return self._stub.Run(request, metadata=self._metadata)

    def interact(self, request: pb.InteractRequest) -> "_Dialogues":
        return _Dialogues(self, request)


class _Dialogues:
    def __init__(self, sandbox: SandboxBackend, request: pb.InteractRequest) -> None:
        self._guarded = sandbox._guarded
        self._responses = sandbox._stub.Interact(request, metadata=sandbox._metadata)

    def __iter__(self) -> Iterator[pb.InteractResponse]:
        with self._guarded():
            yield from self._responses

    def close(self) -> None:
        self._responses.cancel()


class _Conversation:
    def __init__(self, sandbox: SandboxBackend, program: pb.Program) -> None:
        self._guarded = sandbox._guarded
        self._outbox = SimpleQueue[pb.ConverseRequest | None]()
        self._outbox.put(pb.ConverseRequest(program=program))
        self._responses = sandbox._stub.Converse(iter(self._outbox.get, None), metadata=sandbox._metadata)

    def send(self, exchange: pb.Exchange) -> None:
        self._outbox.put(pb.ConverseRequest(exchange=exchange))

    def receive(self) -> pb.ConverseResponse:
        with self._guarded():
            if (response := next(self._responses, None)) is None:
                raise Unavailable(f"{PEER} broke off a run")
            return response

    def close(self) -> None:
        self._responses.cancel()
        self._outbox.put(None)
