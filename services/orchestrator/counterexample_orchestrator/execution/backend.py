"""Where code runs. The contract is the sandbox's `Converse`, and tests/integration/backends holds every back end to it.

One freedom is added. A back end may restart the program between two requests, and then repeats the first exchange,
which therefore loads it. An exchange that is quick and small is still answered by one process.
"""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.runs.ledger import Account


class Conversation(Protocol):
    def send(self, exchange: pb.Exchange) -> None:
        """Returns at once."""

    def receive(self) -> pb.ConverseResponse:
        """Waits a fraction of a second at most, so the caller can keep to its budget. Raises Unavailable."""

    def close(self) -> None: ...


class Backend(Protocol):
    # The default times for searching and shrinking are multiplied by this.
    slowness: int

    @property
    def largest_reply(self) -> int:
        """In bytes."""

    def paid_by(self, account: Account) -> "Backend":
        """The back end as one run uses it. One that costs nothing returns itself."""

    def describe(self, *, probe: bool = False) -> pb.DescribeSandboxResponse: ...

    def converse(self, program: pb.Program) -> Conversation: ...


@runtime_checkable
class Compiling(Protocol):
    """A back end that has more languages than the two interpreters."""

    def compile(self, request: pb.CompileRequest) -> pb.CompileResponse: ...


class Dialogues(Protocol):
    def __iter__(self) -> Iterator[pb.InteractResponse]:
        """Each comes within a fraction of a second. Raises Unavailable."""

    def close(self) -> None: ...


@runtime_checkable
class Jailing(Protocol):
    """A back end that can give each run of a program a jail of its own."""

    def run(self, request: pb.RunRequest) -> pb.RunResponse: ...

    def interact(self, request: pb.InteractRequest) -> Dialogues: ...
