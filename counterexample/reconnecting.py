"""When and where a client calls again after losing its server. It does no I/O, so both clients share it."""

import math
import random
import time
import uuid
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import grpc

from counterexample.errors import InvalidInput, Unavailable
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.events_pb2 import Event

_RECONNECT_SECONDS = 60
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.05, 2
# gRPC gives up on connecting after 20 s, so a stream that lasted this long was attached, though it was silent.
_ATTACHED_SECONDS = 30
_LOST = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL)

Stub = TypeVar("Stub")
StreamRequest = pb.StartRunRequest | pb.ResumeRunRequest | pb.WatchRunRequest
_METHODS = {pb.StartRunRequest: "StartRun", pb.ResumeRunRequest: "ResumeRun", pb.WatchRunRequest: "WatchRun"}


def is_lost(error: grpc.RpcError) -> bool:
    """Says whether the call may not have reached a server, or its answer did not come back."""
    return error.code() in _LOST or "Stream removed" in (error.details() or "")


def addresses(address: str | Sequence[str]) -> list[str]:
    if isinstance(address, str):
        # In gRPC's own forms a comma is part of the address.
        address = [address] if address.startswith(("unix:", "ipv4:", "ipv6:")) else address.split(",")
    if not (found := [replica.strip() for replica in address if replica.strip()]):
        raise InvalidInput("a client needs at least one address")
    return found


class Replicas(Generic[Stub]):
    """Holds the servers that a client can use. It stays with one until that fails."""

    def __init__(self, stubs: Sequence[tuple[str, Stub]], reconnect_seconds: float | None) -> None:
        self._stubs = stubs
        self._index = 0
        # A Unix socket is a child process's, which does not come back.
        usual = 0 if all(address.startswith("unix:") for address, _ in stubs) else _RECONNECT_SECONDS
        self.reconnect_seconds = usual if reconnect_seconds is None else reconnect_seconds
        self.has_answered = False
        self.is_closed = False

    def __len__(self) -> int:
        return len(self._stubs)

    @property
    def stub(self) -> Stub:
        return self._stubs[self._index][1]

    @property
    def peer(self) -> str:
        names = " or ".join(address for address, _ in self._stubs)
        return "the orchestrator" if names.startswith("unix:") else f"the server at {names}"

    def leave(self, stub: Stub) -> None:
        """Moves on to the next server, only once if several calls fail on one together."""
        if stub is self.stub:
            self._index = (self._index + 1) % len(self._stubs)


class Retries:
    """Paces a call's retries.

    A patient call outlasts an outage. Any other, and any to a server that never answered, gets `tries` in all.
    """

    def __init__(self, replicas: Replicas[Any], tries: int, *, is_patient: bool) -> None:
        self._replicas = replicas
        self._tries = tries
        self.is_patient = is_patient
        self._failures = 0
        self._since = 0.0

    def succeeded(self) -> None:
        self._failures = 0
        self._replicas.has_answered = True

    def pause(self, stub: object) -> float | None:
        """Returns how long to wait now that `stub` is lost, or None to give up."""
        replicas, now = self._replicas, time.monotonic()
        self._since = self._since if self._failures else now
        self._failures += 1
        replicas.leave(stub)
        may_wait = self.is_patient and replicas.has_answered and now - self._since < replicas.reconnect_seconds
        if replicas.is_closed or not (may_wait or self._failures < self._tries):
            return None
        rounds = min(self._failures // len(replicas), 10)
        return min(_FIRST_PAUSE_SECONDS * 2.0**rounds, _LONGEST_PAUSE_SECONDS) * random.uniform(0.5, 1) if rounds else 0


class Attempt(NamedTuple):
    method: str
    request: StreamRequest
    timeout: float | None


class Following:
    """Follows one run's stream, over as many connections as it takes. No event is given twice, and none is left out."""

    def __init__(
        self, replicas: Replicas[Any], request: StreamRequest, seconds: float | None = None, *, is_patient: bool = True
    ) -> None:
        self._peer = replicas.peer
        self._request = request
        self._stored_only = isinstance(request, pb.WatchRunRequest) and request.stored_only
        if not isinstance(request, pb.WatchRunRequest) and not request.idempotency_key:
            self._request = type(request)(idempotency_key=str(uuid.uuid4()))  # a copy, since callers reuse theirs
            self._request.MergeFrom(request)  # type: ignore[arg-type]
        self._retries = Retries(replicas, len(replicas) + (replicas.reconnect_seconds > 0), is_patient=is_patient)
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self._began = 0.0
        self._last: Event | None = None

    def attempt(self) -> Attempt:
        self._began = time.monotonic()
        request = self._request
        if self._last is not None:
            last = self._last
            request = pb.WatchRunRequest(
                run_id=last.run_id, after_sequence=last.sequence, stored_only=self._stored_only
            )
        timeout = None if self._deadline == math.inf else max(self._deadline - self._began, 0)
        return Attempt(_METHODS[type(request)], request, timeout)

    def saw(self, event: Event) -> None:
        self._last = event
        self._retries.succeeded()
        self._retries.is_patient = not self._stored_only

    def pause(self, stub: object, error: grpc.RpcError | None) -> float | None:
        """Returns how long to wait after a stream has closed, or None if the stream is complete."""
        if self._is_complete(error):
            return None
        if error is not None and not is_lost(error):
            raise error
        if time.monotonic() - self._began > _ATTACHED_SECONDS:
            self._retries.succeeded()
        pause = self._retries.pause(stub)
        if pause is None or time.monotonic() + pause >= self._deadline:
            raise error or Unavailable(f"{self._peer} closed the stream before the run had ended")
        return pause

    def _is_complete(self, error: grpc.RpcError | None) -> bool:
        if self._last is not None and self._last.HasField("ended"):
            return True
        if error is not None:
            return self._deadline != math.inf and error.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        return self._stored_only or (self._last is None and isinstance(self._request, pb.WatchRunRequest))
