"""Calling one function many times, in a process that is replaced whenever it dies."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from counterexample.errors import InvalidInput
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution import outcomes, stdin_program
from counterexample_orchestrator.execution.backend import Backend, Conversation
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.spec.signature import Target

_LOAD_SECONDS = 10
_SHORTEST_IDLE = 0.2
# A process is retired at these, which bounds both its caches and the history that may have to be replayed.
_MOST_CALLS = 150_000
_MOST_BYTES = 8 << 20
# These are the large packages that judges supply. Any other module's name may be a stranger's on the package index.
_DISTRIBUTIONS = {
    **{
        name: name
        for name in ("numpy", "scipy", "networkx", "numba", "sympy", "mpmath", "pandas", "ortools", "bitarray")
    },
    **{"sklearn": "scikit-learn", "more_itertools": "more-itertools"},
}


def refuse_missing_package(target: Target, fault: Fault) -> None:
    """That is the jail's lack, and no fault of the code."""
    if fault.missing_module:
        module = fault.missing_module.partition(".")[0]
        how = f" with `pip install {_DISTRIBUTIONS[module]}`" if module in _DISTRIBUTIONS else ""
        raise InvalidInput(
            f"{target.file.name} imports {fault.missing_module}, which the sandbox does not have; install it{how} "
            "where the sandbox runs, or name a folder that has it in the sandbox's COUNTEREXAMPLE_PACKAGES"
        )


class Runner:
    def __init__(self, backend: Backend, code: Harnessed, watch: Callable[[], None], *, patient: bool = False) -> None:
        """`watch` is called several times a second while waiting, and may raise to stop the wait."""
        self.code = code
        # The requests that the current process has answered, in order.
        self.history: list[bytes] = []
        self.seconds_waited = 0.0
        # These are the calls that were answered in batches, and the work that they took. Large inputs go alone.
        self.batched_calls, self.batched_seconds = 0, 0.0
        self._backend = backend
        self._watch = watch
        self._patient = patient
        self._conversation: Conversation | None = None
        self._loaded = False
        self._owed = self._bytes_sent = 0
        self._ahead: tuple[Sequence[bytes], float] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._conversation:
            self._conversation.close()
        self._conversation = self._ahead = None

    def start(self) -> Conversation:
        """Starts a process if none is fit for use, without waiting for it."""
        if self._owed or self._ahead or self._is_worn_out:
            self.close()
        if not self._conversation:
            build = self.code.build
            program = build.program(self._backend, self._watch) if build else self.code.program
            self._conversation = stdin_program.converse(self._backend, self.code, program)
            load = [self.code.load_request(self._patient, self._backend.largest_reply)]
            self._conversation.send(pb.Exchange(requests=load, cpu_seconds=_LOAD_SECONDS, idle_seconds=_LOAD_SECONDS))
            self.history, self._loaded, self._owed, self._bytes_sent = [], False, 0, 0
        return self._conversation

    def await_load(self) -> None:
        """Raises InvalidInput if the file fails as it loads."""
        while not self._loaded:
            for raw in self._receive(_LOAD_SECONDS):
                if isinstance(fault := outcomes.read(raw), Fault):
                    self.close()
                    refuse_missing_package(self.code.target, fault)
                    place = f", line {fault.line}" if fault.line else ""
                    raise InvalidInput(f"{self.code.target.file.name}{place} fails as it loads: {fault}")
                self._loaded = True

    def submit(self, requests: Sequence[bytes], cpu_seconds: float) -> Iterator[RawOutcome]:
        """Sends the requests now, and gives an outcome for each. The caller may stop reading at any point."""
        if requests:
            self._send(requests, cpu_seconds)
        return self._outcomes(requests, cpu_seconds)

    def send_ahead(self, requests: Sequence[bytes], cpu_seconds: float) -> None:
        """So that the process need not wait between batches. If `submit` next gets any others, it is replaced."""
        if requests and self._conversation and not (self._ahead or self._is_worn_out):
            self._conversation.send(self._exchange(requests, cpu_seconds))
            self._ahead = requests, cpu_seconds

    @property
    def _is_worn_out(self) -> bool:
        return len(self.history) + self._owed > _MOST_CALLS or self._bytes_sent > _MOST_BYTES

    def _exchange(self, requests: Sequence[bytes], cpu_seconds: float) -> pb.Exchange:
        lines = map(self.code.translation.request, requests) if self.code.translation else requests
        return pb.Exchange(requests=lines, cpu_seconds=cpu_seconds, idle_seconds=max(2 * cpu_seconds, _SHORTEST_IDLE))

    def _send(self, requests: Sequence[bytes], cpu_seconds: float) -> None:
        if self._owed or self._ahead != (requests, cpu_seconds):
            self.start().send(self._exchange(requests, cpu_seconds))
        self._ahead, self._owed = None, len(requests)
        self._bytes_sent += sum(map(len, requests))

    def _outcomes(self, requests: Sequence[bytes], cpu_seconds: float) -> Iterator[RawOutcome]:
        done = 0
        while done < len(requests):
            if not self._conversation:
                self._send(requests[done:], cpu_seconds)
            self.await_load()
            received = self._receive(cpu_seconds, is_batch=len(requests) > 1)
            if self.code.translation and self.code.settings.keys().isdisjoint(("traced", "timed")):
                received = self.code.translation.replies(requests[done:], received)
            self._owed -= len(received)
            self.history += requests[done : done + len(received)]
            done += len(received)
            yield from received

    def _receive(self, cpu_seconds: float, *, is_batch: bool = False) -> list[RawOutcome]:
        assert self._conversation
        self._watch()
        started = time.monotonic()
        response = self._conversation.receive()
        self.seconds_waited += time.monotonic() - started
        received: list[RawOutcome] = list(response.replies)
        if stdin_program.drives(self.code):
            received = [stdin_program.outcome(self.code, reply, is_load=not self._loaded) for reply in response.replies]
        if response.HasField("ending"):
            self.close()
            limits = self.code.program.limits
            memory = limits.stack_bytes or limits.memory_bytes  # the problem's limit, without our allowances
            received.append(outcomes.from_ending(response.ending, response.stderr, cpu_seconds, memory))
        elif is_batch:
            self.batched_calls += len(received)
            self.batched_seconds += response.work_seconds
        return received
