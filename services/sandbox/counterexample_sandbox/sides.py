"""One of the two programs of a dialogue, and whether it is working or waiting."""

import os
from contextlib import suppress
from typing import Literal

from counterexample_sandbox.jail import uids
from counterexample_sandbox.jail.client import Jail
from counterexample_sandbox.jail.messages import Ending, EndReason, Launch
from counterexample_sandbox.pipes import PipedProcess

# "blocked": every thread reads a pipe or waits for a child. "reading": one does, as in a JVM. "asleep": we cannot tell.
Activity = Literal["busy", "blocked", "reading", "asleep"]

_STDOUT, _STDERR = 1, 2
_STDERR_KEPT = 8192


class Side(PipedProcess):
    def __init__(self, jail: Jail, launch: Launch) -> None:
        super().__init__(jail, launch, ("in", "out", "out"))
        self.output = self.received[_STDOUT]
        self._room = launch.limits.output_bytes
        self._has_own_uid = jail.layers.own_uid
        self._cpu_seconds = 0.0
        self._has_overrun = False

    def take(self) -> bytes:
        said = bytes(self.output)
        self.output.clear()
        self._room -= len(said)
        return said

    def keep_within_limits(self) -> None:
        del self.received[_STDERR][_STDERR_KEPT:-_STDERR_KEPT]
        if len(self.output) > self._room:
            self._has_overrun = True
            self.stop("output_limit")
            del self.output[self._room :]

    def errors(self) -> bytes:
        self.keep_within_limits()
        return bytes(self.received[_STDERR])

    def stop(self, reason: EndReason = "signalled") -> Ending:
        """Kills it unless it has ended."""
        if not self.ended:
            self.process.kill(reason)
        while not self.ended:
            self.pump(None)
        ending = self.process.wait()
        return ending._replace(reason="output_limit") if self._has_overrun else ending

    def activity(self) -> Activity:
        """A thread that a busy machine keeps waiting is runnable, and so counts as busy."""
        usage = self.process.usage()
        has_worked, self._cpu_seconds = usage.cpu_seconds != self._cpu_seconds, usage.cpu_seconds
        if usage.runnable or has_worked or not usage.pids:
            return "busy"
        try:
            places = [place for pid in usage.pids for place in self._waiting_places(pid)]
        except (OSError, IndexError):  # a thread has just ended, unless there is no /proc at all
            return "busy" if os.path.exists("/proc/self/task") else "asleep"
        if None in places:
            return "busy"
        reads = [place for place in places if place and ("pipe_read" in place or "pipe_wait" in place)]
        if not reads or self.unread_bytes():
            return "asleep"
        return "blocked" if len(reads) + places.count("do_wait") == len(places) else "reading"

    def _waiting_places(self, pid: int) -> list[str | None]:
        """For each thread the kernel function that it sleeps in, "" where that is hidden, or None if it is at work."""
        places: list[str | None] = []
        threads, owner = os.listdir(f"/proc/{pid}/task"), os.stat(f"/proc/{pid}").st_uid
        for thread in threads:
            with open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as file:
                state = file.read(2048).rpartition(b")")[2].split()[0]
            place = ""
            with (
                uids.looking_as(owner if self._has_own_uid else None),
                suppress(OSError),
                open(f"/proc/{pid}/task/{thread}/wchan") as wchan,
            ):
                place = wchan.read()
            places.append(None if state in b"RD" else place)
        return places
