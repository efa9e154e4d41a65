"""Running a program to its end."""

import fcntl
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from counterexample_sandbox.jail.client import Jail, JailedProcess
from counterexample_sandbox.jail.messages import Ending, Launch
from counterexample_sandbox.jail.trees import Tree
from counterexample_sandbox.pipes import PipedProcess

# How stderr stands to stdout: within one output limit, with a limit of its own, or written to stdout.
Stderr = Literal["shares_limit", "own_limit", "merged"]


class Completed(NamedTuple):
    ending: Ending
    stdout: bytes
    stderr: bytes
    files: Tree  # if the launch asked for them, and the program succeeded


def run(
    jail: Jail,
    launch: Launch,
    stdin: bytes = b"",
    on_start: Callable[[JailedProcess], object] = lambda _: None,
    stderr: Stderr = "shares_limit",
) -> Completed:
    limit, measure = launch.limits.output_bytes, max if stderr == "own_limit" else sum
    # To the watchdog, stdin looks like a file that the run has deleted.
    launch = launch._replace(limits=launch.limits._replace(disk_bytes=launch.limits.disk_bytes + len(stdin)))
    with (
        _as_file(stdin) as given,
        PipedProcess(jail, launch, (given, "out", "again" if stderr == "merged" else "out")) as piped,
    ):
        on_start(piped.process)
        out, err = piped.received[1], piped.received.get(2, b"")
        while not piped.ended and measure((len(out), len(err))) <= limit:
            piped.pump(None)
        if measure((len(out), len(err))) <= limit:
            return Completed(piped.process.wait(), bytes(out), bytes(err), piped.process.files_left)
        piped.process.kill("output_limit")
        room = limit if stderr == "own_limit" else max(0, limit - len(out))
        return Completed(
            piped.process.wait()._replace(reason="output_limit"), bytes(out[:limit]), bytes(err[:room]), {}
        )


@contextmanager
def _as_file(content: bytes) -> Iterator[int]:
    """Not a pipe: contest programs take their input's size, map it, or seek in it."""
    in_memory = hasattr(os, "memfd_create")
    flags = os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING if in_memory else 0
    with open(os.memfd_create("stdin", flags), "w+b") if in_memory else tempfile.TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        if in_memory:
            fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK)
        yield file.fileno()
