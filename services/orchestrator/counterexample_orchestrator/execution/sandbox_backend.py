"""Our own sandbox, over gRPC."""

from collections.abc import Iterator
from queue import SimpleQueue
from typing import Self

from counterexample.errors import Unavailable
from counterexample.serving.channels import credentials, open_channel
from counterexample.serving.statuses import as_error
from counterexample.v1 import sandbox_pb2 as pb
from counterexample.v1.sandbox_pb2_grpc import SandboxServiceStub
from counterexample_orchestrator.runs.ledger import Account

_PEER = "the sandbox"
_DESCRIBE_SECONDS = 60


class SandboxBackend:
    slowness = 1
    largest_reply = 32 << 20

    def __init__(self, address: str) -> None:
        self._stub = SandboxServiceStub(open_channel(address))

    def paid_by(self, account: Account) -> Self:
        return self

    def describe(self, *, probe: bool = False) -> pb.DescribeSandboxResponse:
        request = pb.DescribeSandboxRequest(probe_toolchains=probe)
        with as_error(_PEER):
            return self._stub.DescribeSandbox(request, metadata=credentials(), timeout=_DESCRIBE_SECONDS)

    def compile(self, request: pb.CompileRequest) -> pb.CompileResponse:
        with as_error(_PEER):
            return self._stub.Compile(request, metadata=credentials())

    def converse(self, program: pb.Program) -> "_Conversation":
        return _Conversation(self._stub, program)

    def run(self, request: pb.RunRequest) -> pb.RunResponse:
        with as_error(_PEER):
            return self._stub.Run(request, metadata=credentials())

    def interact(self, request: pb.InteractRequest) -> "_Dialogues":
        return _Dialogues(self._stub, request)


class _Dialogues:
    def __init__(self, stub: SandboxServiceStub, request: pb.InteractRequest) -> None:
        self._responses = stub.Interact(request, metadata=credentials())

    def __iter__(self) -> Iterator[pb.InteractResponse]:
        with as_error(_PEER):
            yield from self._responses

    def close(self) -> None:
        self._responses.cancel()


class _Conversation:
    def __init__(self, stub: SandboxServiceStub, program: pb.Program) -> None:
        self._outbox = SimpleQueue[pb.ConverseRequest | None]()
        self._outbox.put(pb.ConverseRequest(program=program))
        self._responses = stub.Converse(iter(self._outbox.get, None), metadata=credentials())

    def send(self, exchange: pb.Exchange) -> None:
        self._outbox.put(pb.ConverseRequest(exchange=exchange))

    def receive(self) -> pb.ConverseResponse:
        with as_error(_PEER):
            response = next(self._responses, None)
        if response is None:
            raise Unavailable(f"{_PEER} broke off a run")
        return response

    def close(self) -> None:
        self._responses.cancel()
        self._outbox.put(None)
