"""What the service and the launcher say to each other. Both ends are ours; a run never holds these sockets."""

import marshal
import socket
from typing import Any, Literal, NamedTuple

from counterexample_sandbox.jail.trees import Tree

MIB = 1 << 20
MOST_DESCRIPTORS = 8

EndReason = Literal[
    "exited", "signalled", "cpu_limit", "wall_limit", "memory_limit", "process_limit", "disk_limit", "output_limit"
]


class Limits(NamedTuple):
    cpu_seconds: float = 10
    wall_seconds: float = 30
    memory_bytes: int = 256 * MIB
    stack_bytes: int = 64 * MIB
    processes: int = 64
    file_bytes: int = 16 * MIB
    disk_bytes: int = 64 * MIB
    output_bytes: int = MIB
    cpu_per_process: bool = False  # rather than for all together
    address_space_bytes: int = 0  # for each process; 0 is no limit
    given_entries: int = 0  # files and folders that do not count towards a crowded folder


class Launch(NamedTuple):
    command: list[str]
    files: Tree
    environment: dict[str, str]
    readable: list[str]  # beyond the system's own libraries and programs
    limits: Limits
    # Set to get back the files that the run leaves, but for these top-level names.
    collect_all_but: tuple[str, ...] | None = None


class Order(NamedTuple):
    """A launch as the launcher gets it. The service fills the folder, so that the launcher stays small and prompt."""

    command: list[str]
    folder: str
    environment: dict[str, str]
    readable: list[str]
    limits: Limits

    def to_wire(self) -> tuple[Any, ...]:
        """marshal takes plain tuples only."""
        return *self[:-1], tuple(self.limits)

    @classmethod
    def from_wire(cls, fields: tuple[Any, ...]) -> "Order":
        return cls._make([*fields[:-1], Limits(*fields[-1])])


class Ending(NamedTuple):
    reason: EndReason
    exit_code: int
    signal: int
    cpu_seconds: float
    wall_seconds: float
    peak_memory_bytes: int

    @property
    def succeeded(self) -> bool:
        return self.reason == "exited" and not self.exit_code


def send(peer: socket.socket, message: Any) -> None:
    body = marshal.dumps(message)
    peer.sendall(len(body).to_bytes(4, "big") + body)


def receive(peer: socket.socket) -> Any:
    """Raises EOFError once the peer is gone."""
    return marshal.loads(_read(peer, int.from_bytes(_read(peer, 4), "big")))


def _read(peer: socket.socket, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        try:
            chunk = peer.recv(size - len(data))
        except ConnectionError as error:
            raise EOFError from error
        if not chunk:
            raise EOFError
        data += chunk
    return data
