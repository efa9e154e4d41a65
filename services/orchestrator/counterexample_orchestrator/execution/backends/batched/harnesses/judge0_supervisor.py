"""Runs on a remote back end, on any Python from 3.8: starts a program, and holds each of its replies to its limits.

execution/batched describes the job that it is given and the lines that it prints.
"""

from __future__ import annotations

import base64
import json
import os
import select
import sys
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

POLL_SECONDS = 0.01
ASLEEP_SHARE = 0.03
STDERR_KEPT = 2048
UNFIT_MACHINE = 78


def memory_bytes(pid: int) -> int:
    """Resident, without the files that it has mapped."""
    with open(f"/proc/{pid}/statm") as file:
        _, resident, shared, *_ = map(int, file.read().split())
    return (resident - shared) * os.sysconf("SC_PAGE_SIZE")


def check_machine(limit: int) -> None:
    """Running out of memory below the limit would be blamed on the program."""
    total = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if not os.path.exists("/proc/self/statm"):
        print("it has no /proc, so memory cannot be limited", file=sys.stderr)
    elif total < limit:
        print(f"it has only {total >> 20} MiB of memory; lower --memory-limit", file=sys.stderr)
    else:
        return
    sys.exit(UNFIT_MACHINE)


def limit_stack(size: int) -> None:
    import resource

    ceiling = resource.getrlimit(resource.RLIMIT_STACK)[1]
    size = size if ceiling == resource.RLIM_INFINITY else min(size, ceiling)
    resource.setrlimit(resource.RLIMIT_STACK, (size, size))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # writing a core would count as the call's time


def start(job: dict[str, Any]) -> tuple[int, int, int]:
    if job["memory_bytes"]:
        check_machine(job["memory_bytes"])
    if job["stack_bytes"]:
        limit_stack(job["stack_bytes"])
    os.mkdir("program")
    for name, content in job["files"].items():
        os.makedirs(os.path.dirname(os.path.join("program", name)), exist_ok=True)
        with open(os.path.join("program", name), "wb") as file:
            file.write(base64.b64decode(content))
    null = os.open(os.devnull, os.O_RDWR)
    (errors, errors_in), (replies, replies_in) = os.pipe(), os.pipe()
    pid = os.fork()
    if pid == 0:
        os.chdir("program")
        for target, source in enumerate([os.dup(descriptor) for descriptor in (null, null, errors_in, 0, replies_in)]):
            os.dup2(source, target)
        settings = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
        os.execve(sys.executable, [sys.executable, *job["arguments"]], {**os.environ, **settings})
    os.close(errors_in)
    os.close(replies_in)
    return pid, replies, errors


class Supervisor:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.pid, self.replies, self.errors = start(job)
        self.open = [self.replies, self.errors]
        self.unfinished, self.stderr = bytearray(), b""
        self.answered = self.printed = 0
        self.began = self.loaded_at = time.monotonic()
        self.restart_clock()

    def cpu_seconds(self) -> float:
        try:
            return time.clock_gettime(~self.pid << 3 | 2)  # Linux's id for another process's CPU clock
        except OSError:
            return 0.0

    def restart_clock(self) -> None:
        self.asked_at, self.cpu_when_asked = time.monotonic(), self.cpu_seconds()

    def finish(self, reason: str, status: int | None = None) -> NoReturn:
        if status is None:
            with suppress(OSError):
                os.kill(self.pid, 9)
        while self.errors in select.select(self.open, [], [], 0)[0] and self.read_errors():
            pass
        code, signal = divmod(status or 0, 256)
        said = self.stderr.decode(errors="replace")
        trailer = json.dumps({"reason": reason, "exit_code": code, "signal": signal & 127, "stderr": said})
        sys.stdout.buffer.write(b"E" + trailer.encode() + b"\n")
        sys.stdout.buffer.flush()
        os._exit(0)

    def read_errors(self) -> bool:
        chunk = os.read(self.errors, 1 << 16)
        self.stderr = (self.stderr + chunk)[-STDERR_KEPT:]
        if not chunk:
            self.open.remove(self.errors)
        return bool(chunk)

    def read_replies(self) -> None:
        chunk = os.read(self.replies, 1 << 18)
        self.unfinished += chunk
        if not chunk:
            self.open.remove(self.replies)
        if b"\n" in chunk:
            *lines, self.unfinished = self.unfinished.split(b"\n")
            self.restart_clock()
            for line in filter(None, lines):
                self.pass_on(line)
            sys.stdout.buffer.flush()
            if self.answered > self.job["prelude"] and not self.has_room():
                self.finish("paused")
        if len(self.unfinished) > self.job["reply_bytes"]:
            self.finish("output_limit")

    def pass_on(self, line: bytearray) -> None:
        if len(line) > self.job["reply_bytes"]:
            self.finish("output_limit")
        self.printed += len(line) + 2
        if self.printed > self.job["output_bytes"]:
            self.finish("paused" if self.answered > self.job["prelude"] else "output_limit")
        sys.stdout.buffer.write(b"R" + line + b"\n")
        self.answered += 1
        if self.answered == self.job["prelude"]:
            self.loaded_at = time.monotonic()
        if self.answered == self.job["requests"]:
            self.finish("paused")

    def has_room(self) -> bool:
        """Whether the next request can have its whole limit before the server's own is reached."""
        job, now = self.job, time.monotonic()
        cpu_left = job["total_cpu"] - time.process_time() - self.cpu_when_asked
        wall_left = job["total_wall"] - (now - self.began)
        return bool(cpu_left >= job["cpu"] and wall_left >= job["idle"] and now - self.loaded_at < job["slice"])

    def check_limits(self) -> None:
        stage = "prelude_" if self.answered < self.job["prelude"] else ""
        used, waited = self.cpu_seconds() - self.cpu_when_asked, time.monotonic() - self.asked_at
        if used > self.job[stage + "cpu"]:
            self.finish("cpu_limit")
        if waited > self.job[stage + "idle"] and used < ASLEEP_SHARE * waited:
            self.finish("wall_limit")
        if self.job["memory_bytes"] and memory_bytes(self.pid) > self.job["memory_bytes"]:
            self.finish("memory_limit")

    def watch(self) -> NoReturn:
        while True:
            ready = select.select(self.open, [], [], POLL_SECONDS)[0]
            if self.errors in ready:
                self.read_errors()
            if self.replies in ready:
                self.read_replies()
            else:
                ended, status = os.waitpid(self.pid, os.WNOHANG)
                while ended and self.replies in select.select(self.open, [], [], 0)[0]:
                    self.read_replies()
                if ended:
                    self.finish("signalled" if status & 127 else "exited", status)
            self.check_limits()


def supervise(job: str) -> None:
    Supervisor(json.loads(job)).watch()
