"""What harnesses/console_harness.py does, for a program that must be a jail's first process."""

import json
from collections import deque
from concurrent.futures import Future, wait

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution import crashes
from counterexample_orchestrator.execution.backend import Jailing
from counterexample_orchestrator.runs.background import in_background

_POLL_SECONDS = 0.1
_START_SECONDS = 0.1
# Run has only a wall clock, which a busy machine must not set off.
_WALL_FACTOR, _LEAST_WALL_SECONDS = 5, 5
_KEPT = 6000


class JailPerRun:
    def __init__(self, backend: Jailing, program: pb.Program, verbatim: bool) -> None:
        self._backend = backend
        self._program = program
        self._verbatim = verbatim
        self._is_timed = False
        self._waiting = deque[tuple[bytes, float]]()
        self._running: Future[pb.ConverseResponse] | None = None

    def send(self, exchange: pb.Exchange) -> None:
        self._waiting.extend((request, exchange.cpu_seconds) for request in exchange.requests)

    def receive(self) -> pb.ConverseResponse:
        if not self._running:
            job = self._waiting.popleft()
            self._running = in_background(lambda: self._answer(*job))
        if not wait([self._running], _POLL_SECONDS).done:
            return pb.ConverseResponse()
        finished, self._running = self._running, None
        return finished.result()

    def close(self) -> None:
        """A run under way ends at its own limits."""
        self._waiting.clear()

    def _answer(self, line: bytes, cpu_seconds: float) -> pb.ConverseResponse:
        job = json.loads(line)
        if isinstance(job, dict):  # the settings
            self._is_timed = "timed" in job
            return pb.ConverseResponse(replies=[b"=null"])
        stdin, arguments, files = job if len(job) > 1 else [job[0], [], {}]
        request = pb.RunRequest(program=self._program, stdin=stdin.encode(errors="replace"))
        program = request.program
        program.arguments.extend(arguments)
        program.files.extend(pb.File(name=name, content=text.encode(errors="replace")) for name, text in files.items())
        program.limits.cpu_seconds = cpu_seconds + _START_SECONDS
        program.limits.wall_seconds = _WALL_FACTOR * cpu_seconds + _LEAST_WALL_SECONDS
        done = self._backend.run(request)
        ended = crashes.exit_of(done.ending, done.stdout, done.stderr[:_KEPT])
        if not ended:
            return pb.ConverseResponse(ending=done.ending)
        if self._is_timed:
            return pb.ConverseResponse(replies=[f"={done.ending.cpu_seconds}".encode()])
        if ended.status or self._verbatim:
            return pb.ConverseResponse(replies=[b"?" + json.dumps(ended).encode()])
        text = b"\n".join(filter(None, (b" ".join(part.split()) for part in done.stdout.split(b"\n"))))
        return pb.ConverseResponse(replies=[b"=" + json.dumps(text.decode(errors="backslashreplace")).encode()])
