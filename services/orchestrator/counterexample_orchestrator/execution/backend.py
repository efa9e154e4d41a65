"""Where code runs. The contract is the sandbox's: see `Converse` in sandbox.proto."""

from typing import Protocol

from counterexample.v1 import sandbox_pb2 as pb


class Conversation(Protocol):
    def send(self, exchange: pb.Exchange) -> None:
        """Returns at once."""

    def receive(self) -> pb.ConverseResponse:
        """Waits a fraction of a second at most, so the caller can keep to its budget. Raises Unavailable."""

    def close(self) -> None: ...


class Backend(Protocol):
    def describe(self, *, probe: bool = False) -> pb.DescribeSandboxResponse: ...

    def converse(self, program: pb.Program) -> Conversation: ...
