"""Runs in the jail, on any Python from 3.8: starts a whole program for each request, with files for its streams.

A request is `[stdin]`, or `[stdin, arguments, files]`. The reply is `=` and what was printed, or `?` and
`[status, stdout, stderr, peak memory]` for the orchestrator to explain. A negative status is a signal.
With the setting `timed`, the reply is `=` and the program's CPU time, unless a host has run it.
With `is_quick`, the program is in the form that execution/quick.py describes.
"""

from __future__ import annotations

import json
import os
import resource
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from counterexample_orchestrator.execution.harnesses.console_starters import Forker, Host, Spawner, Streams
else:
    from console_starters import Forker, Host, Spawner, Streams

REQUESTS, REPLIES = 3, 4
KEPT = 6000  # of each end of stderr
TICK_SECONDS, LONGEST_EXCUSE = 0.01, 3
# A host is compared with a real process on these of its runs, counted apart for each exit status. The second is the
# first that could see what another left behind.
AUDITED = (2, 1024)
SPACES = bytes.maketrans(b"\t\r\v\f", b"    ")
DYING = (b"ERROR: AddressSanitizer", b": runtime error: ")


class Clock:
    """Keeps our own work, and a sanitizer's slow report, off the program's time: an empty line restarts the limits."""

    def __init__(self, streams: Streams, most_output: int) -> None:
        self._streams = streams
        self._most_output = most_output
        self._excused_until = 0.0
        self._is_dying = False
        signal.signal(signal.SIGALRM, self._tick)

    def start(self) -> None:
        self._is_dying = False
        signal.setitimer(signal.ITIMER_REAL, TICK_SECONDS, TICK_SECONDS)

    def stop(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.excuse(0)

    def excuse(self, seconds: float = LONGEST_EXCUSE) -> None:
        self._excused_until = time.monotonic() + seconds

    def _tick(self, *_: object) -> None:
        if self._streams.output_size() >= self._most_output:
            self._streams.stop_writer()
        if not self._is_dying and any(sign in self._streams.errors(KEPT) for sign in DYING):
            self._is_dying = True
            self.excuse()
        if time.monotonic() < self._excused_until:
            os.write(REPLIES, b"\n")


def normalised(output: bytes) -> bytes:
    """Without splitting, which would take forty bytes for each token."""
    output = output.translate(SPACES)
    for spare, kept in ((b"  ", b" "), (b" \n", b"\n"), (b"\n ", b"\n"), (b"\n\n", b"\n")):
        while spare in output:
            output = output.replace(spare, kept)
    return output.strip()


def to_text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def children_cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def own_peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def start_command(settings: dict[str, Any]) -> list[str]:
    """execution/stdin_program.py does the same for a program that starts without us."""
    if not settings["is_built"]:
        return [sys.executable, settings["source"]]
    with open(".command") as file:
        tool, *words = file.read().split()
    return [tool, *words[:-1], *settings["flags"], *(settings["entry"] or words[-1:])]


class Driver:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._streams = Streams()
        self._clock = Clock(self._streams, settings["most_output"])
        self._command = start_command(settings)
        self._real = Spawner(self._command, self._streams)
        self._forker: Forker | None = None
        self._host: Host | None = None
        self._runs: dict[int, int] = {}

    def load(self) -> str:
        settings = self._settings
        if settings["is_sanitized"]:  # its host is exact
            self._host = Host(self._command, self._streams)
            self._host.wake(in_our_place=True)
        if settings["is_quick"]:
            self._load_quick_form()
        if settings["patient"] or self._host or self._forker:
            return "=null"
        if settings["check"] and Spawner(settings["check"], self._streams).run([])[0]:
            return self._whole(1, 0)
        if not settings["is_built"]:
            try:
                self._forker = Forker(settings["source"], self._streams)
            except (SyntaxError, ImportError, ValueError) as error:
                line = getattr(error, "lineno", 0) or 0
                missing = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
                message = getattr(error, "msg", str(error))
                return "!" + json.dumps([type(error).__name__, message, line, False, "", "", missing])
        elif settings["host"] is not None:
            self._host = Host([*self._command[:-1], *(settings["host"] or self._command[-1:])], self._streams)
            self._wake_host()
        return "=null"

    def _load_quick_form(self) -> None:
        if self._settings["is_built"]:
            self._host = Host(self._command, self._streams)
            self._wake_host()
            return
        if TYPE_CHECKING:
            from counterexample_orchestrator.execution.harnesses.console_rerunner import Rerunner
        else:
            from console_rerunner import Rerunner
        self._forker = Rerunner(self._settings["source"], self._streams, "traced" in self._settings)

    def answer_quickly(self, stdin: str) -> str:
        """It needs neither the clock nor audits, since nothing that fails here is believed."""
        self._streams.fill(stdin.encode(errors="replace"))
        self._wake_host()
        return self._describe(*(self._host or self._forker or self._real).run([]))

    def prepare(self, stdin: str, arguments: list[str] | None = None, files: dict[str, str] | None = None) -> list[str]:
        self._clock.start()
        self._clock.excuse()
        self._streams.fill(stdin.encode(errors="replace"))
        for name, text in (files or {}).items():
            with open(name, "wb") as file:
                file.write(text.encode(errors="replace"))
        return arguments or []

    def answer(self, arguments: list[str]) -> str:
        self._wake_host()
        self._clock.excuse(0)
        started = children_cpu_seconds()
        status, peak = (self._host or self._forker or self._real).run(arguments)
        self._clock.excuse()
        if self._host:
            status, peak = self._audited(arguments, status, peak)
        is_timed = "timed" in self._settings and not self._host
        text = f"={children_cpu_seconds() - started}" if is_timed else self._describe(status, peak)
        self._clock.stop()
        return text

    def _wake_host(self) -> None:
        if self._host and not self._host.wake():
            self._host = None

    def _audited(self, arguments: list[str], status: int, peak: int) -> tuple[int, int]:
        """A host that once differs from the real thing is never used again."""
        assert self._host
        self._runs[status] = self._runs.get(status, 0) + 1
        if self._settings["is_sanitized"] or self._runs[status] not in AUDITED:
            return status, peak
        hosted = status, hash(self._streams.output())
        self._host.dismiss()  # the memory limit has room for only one of the two
        status, peak = self._real.run(arguments)
        if hosted != (status, hash(self._streams.output())):
            self._host = None
        return status, peak

    def _describe(self, status: int, peak: int) -> str:
        size = self._streams.output_size()
        if size >= self._settings["most_output"]:
            return "?" + json.dumps([-signal.SIGXFSZ, "", "", peak])
        # A thread that dies leaves the status at zero.
        has_died = status or (not size and b"Exception in thread" in self._streams.errors(KEPT))
        # A child's peak starts from our own, so one that is no higher says nothing of the program.
        is_too_large = peak > self._settings.get("most_memory", peak) and peak > own_peak()
        if has_died or is_too_large or self._settings["verbatim"]:
            return self._whole(status, peak)
        output = normalised(self._streams.output())
        text = json.dumps(to_text(output))
        if len(text) > self._settings["largest_answer"]:
            import hashlib

            text = json.dumps({"h": ["text", len(output), hashlib.sha256(output).hexdigest()]})
        return "=" + text

    def _whole(self, status: int, peak: int) -> str:
        output = self._streams.output()
        if not self._settings["verbatim"]:
            output = output[-KEPT:]
        return "?" + json.dumps([status, to_text(output), to_text(self._streams.errors(KEPT)), peak])


def reply(text: str) -> None:
    data = memoryview((text + "\n").encode())
    while data:
        data = data[os.write(REPLIES, data) :]


def main() -> None:
    for descriptor in (REQUESTS, REPLIES):
        os.set_inheritable(descriptor, False)
    requests = os.fdopen(REQUESTS, "rb")
    settings = json.loads(requests.readline())
    driver = Driver(settings)
    reply(driver.load())
    for request in requests if settings["is_quick"] else ():
        reply(driver.answer_quickly(*json.loads(request.decode())))
    while requests.peek(1):
        reply(driver.answer(driver.prepare(*json.loads(requests.readline()))))


if __name__ == "__main__":
    main()
