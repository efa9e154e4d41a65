"""A program that stays alive and answers requests line by line, with limits on each reply."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from counterexample_sandbox.jail.client import Jail, JailedProcess
from counterexample_sandbox.jail.messages import Ending, EndReason, Launch
from counterexample_sandbox.pipes import PipedProcess

_STDERR, _REPLIES = 2, 4
_STDERR_KEPT = 8192
_REPORT_SECONDS = 0.1
_REPORT_BYTES = 1 << 20
_STALL_SECONDS = 0.01
# Waking for each of many quick replies would cost more than the calls themselves.
_GATHER_SECONDS = 0.0005
# Reading the program's CPU time for each of many quick exchanges would slow them too.
_METERING_SECONDS = 0.05


class Replies(NamedTuple):
    lines: list[bytes]
    ending: Ending | None = None
    stderr: bytes = b""
    work_seconds: float = 0.0


class _ReplyClock:
    """Times one reply. It starts only once the program has gone quiet, so it errs in the program's favour."""

    def __init__(self, process: JailedProcess, cpu_limit: float, idle_limit: float) -> None:
        self._process = process
        self._cpu_limit = cpu_limit
        self._idle_limit = idle_limit
        self._unreported_idle = 0.0
        self.restart()

    def restart(self) -> None:
        self._checked_at = time.monotonic()
        self._first_cpu: float | None = None
        self._last_cpu = self._idle = 0.0

    def take_idle_seconds(self) -> float:
        seconds, self._unreported_idle = self._unreported_idle, 0.0
        return seconds

    def broken_limit(self) -> EndReason | None:
        now = time.monotonic()
        if now - self._checked_at < _STALL_SECONDS:
            return None
        usage = self._process.usage()
        if self._first_cpu is None:
            self._first_cpu = usage.cpu_seconds
        elif usage.cpu_seconds == self._last_cpu and not usage.runnable:
            # Capped, so that a laptop's sleep or a frozen machine is not blamed on the program.
            slept = min(now - self._checked_at, 10 * _STALL_SECONDS)
            self._idle += slept
            self._unreported_idle += slept
        self._checked_at, self._last_cpu = now, usage.cpu_seconds
        if usage.cpu_seconds - self._first_cpu > self._cpu_limit:
            return "cpu_limit"
        return "wall_limit" if self._idle > self._idle_limit else None


class Conversation(PipedProcess):
    def __init__(self, jail: Jail, launch: Launch) -> None:
        super().__init__(jail, launch, ("null", "null", "out", "in", "out"))
        self._reply_limit = launch.limits.output_bytes
        self._program_cpu = self._metered_at = 0.0
        self._serving_cpu = time.thread_time()

    def exchange(self, requests: Sequence[bytes], cpu_seconds: float, idle_seconds: float) -> Iterator[Replies]:
        self.send(b"\n".join(requests) + b"\n")
        clock = _ReplyClock(self.process, cpu_seconds, idle_seconds)
        for replies in self._replies(len(requests), clock):
            yield replies._replace(work_seconds=self._take_cpu_seconds(replies.ending) + clock.take_idle_seconds())

    def _take_cpu_seconds(self, ending: Ending | None) -> float:
        before = self._program_cpu + self._serving_cpu
        if ending or time.monotonic() - self._metered_at > _METERING_SECONDS:
            self._program_cpu = max(self._program_cpu, (ending or self.process.usage()).cpu_seconds)
            self._metered_at = time.monotonic()
        self._serving_cpu = time.thread_time()
        return self._program_cpu + self._serving_cpu - before

    def _replies(self, awaited: int, clock: _ReplyClock) -> Iterator[Replies]:
        lines, reported_at = list[bytes](), time.monotonic()
        while True:
            self.pump(_STALL_SECONDS)
            del self.received[_STDERR][_STDERR_KEPT // 8 : -_STDERR_KEPT * 7 // 8]  # Go gives the cause first
            fresh = self._take_lines()
            if fresh:
                clock.restart()
            too_long = max(map(len, [*fresh, self.received[_REPLIES]])) > self._reply_limit
            if too_long:
                fresh = fresh[: next((i for i, line in enumerate(fresh) if len(line) > self._reply_limit), None)]
            answers = list(filter(None, fresh))[:awaited]
            lines += answers
            awaited -= len(answers)
            if not awaited:
                yield Replies(lines)
                return
            broken: EndReason | None = "output_limit" if too_long else clock.broken_limit()
            if broken or self.ended:
                yield Replies(lines, self._end(broken), bytes(self.received[_STDERR]))
                return
            if time.monotonic() - reported_at > _REPORT_SECONDS or sum(map(len, lines)) > _REPORT_BYTES:
                yield Replies(lines)
                lines, reported_at = [], time.monotonic()
            elif answers:
                time.sleep(_GATHER_SECONDS)

    def _take_lines(self) -> list[bytes]:
        buffer = self.received[_REPLIES]
        end = buffer.rfind(b"\n")
        if end < 0:
            return []
        lines = bytes(buffer[:end]).split(b"\n")
        del buffer[: end + 1]
        return lines

    def _end(self, reason: EndReason | None) -> Ending:
        if reason:
            self.process.kill(reason)
        return self.process.wait()
