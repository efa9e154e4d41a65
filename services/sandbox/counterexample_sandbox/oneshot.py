"""Running a program to its end."""

from collections.abc import Callable
from typing import NamedTuple

from counterexample_sandbox.jail.client import Jail, JailedProcess
from counterexample_sandbox.jail.messages import Ending, Launch
from counterexample_sandbox.pipes import PipedProcess


class Completed(NamedTuple):
    ending: Ending
    stdout: bytes
    stderr: bytes


def run(
    jail: Jail, launch: Launch, stdin: bytes = b"", on_start: Callable[[JailedProcess], object] = lambda _: None
) -> Completed:
    limit = launch.limits.output_bytes
    with PipedProcess(jail, launch, ("in", "out", "out")) as piped:
        on_start(piped.process)
        piped.send(stdin, last=True)
        stdout, stderr = piped.received[1], piped.received[2]
        while not piped.ended and len(stdout) + len(stderr) <= limit:
            piped.pump(None)
        if len(stdout) + len(stderr) <= limit:
            return Completed(piped.process.wait(), bytes(stdout), bytes(stderr))
        piped.process.kill("output_limit")
        ending = piped.process.wait()._replace(reason="output_limit")
        return Completed(ending, bytes(stdout[:limit]), bytes(stderr[: max(0, limit - len(stdout))]))
