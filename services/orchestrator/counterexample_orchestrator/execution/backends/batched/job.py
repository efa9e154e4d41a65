"""One batch of requests as a supervisor's job.

A server limits a run as a whole, so what it runs is a supervisor that starts the program and times each reply. The
supervisor gets its job in the source and the requests on stdin. It pauses where what is left of the server's CPU, wall
or output limit would not give the next request its own limit in full. So a batch sizes itself as it runs.
"""

import base64
import json
from collections.abc import Sequence
from typing import NamedTuple

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.programs import harnesses
from counterexample_orchestrator.languages.scripts import OWN_FOLDER

_MIB = 1 << 20
SUPERVISORS = {"python": "judge0_supervisor.py", "node": "judge0_supervisor.cjs"}


class Room(NamedTuple):
    """What the server gives one run."""

    most: pb.Limits  # for one reply
    cpu_seconds: float
    wall_seconds: float
    # Replies arrive only when a run ends, and the search has a budget to keep. So it pauses after this long.
    slice_seconds: float
    # Where the server does not limit memory and stack, the supervisor does.
    limits_memory: bool


class Batch(NamedTuple):
    program: pb.Program
    prelude: pb.Exchange  # loads the program
    exchange: pb.Exchange  # gives the limits of `requests`
    requests: Sequence[bytes]

    @property
    def memory_bytes(self) -> int:
        return self.program.limits.memory_bytes or 256 * _MIB

    @property
    def stack_bytes(self) -> int:
        return self.program.limits.stack_bytes or 64 * _MIB

    def stdin(self) -> bytes:
        return b"\n".join([*self.prelude.requests, *self.requests]) + b"\n"

    def source(self, room: Room) -> bytes:
        program, prelude, exchange, requests = self
        job = {
            "files": {file.name: base64.b64encode(file.content).decode() for file in program.files},
            "arguments": list(program.arguments),
            "prelude": len(prelude.requests),
            "requests": len(prelude.requests) + len(requests),
            "prelude_cpu": min(prelude.cpu_seconds, room.most.cpu_seconds),
            "prelude_idle": prelude.idle_seconds,
            "cpu": min(exchange.cpu_seconds, room.most.cpu_seconds),
            "idle": exchange.idle_seconds,
            "total_cpu": room.cpu_seconds,
            "total_wall": room.wall_seconds,
            "slice": room.slice_seconds,
            "reply_bytes": min(program.limits.output_bytes or _MIB, room.most.output_bytes),
            "output_bytes": room.most.output_bytes,
            "memory_bytes": 0 if room.limits_memory else self.memory_bytes,
            "stack_bytes": 0 if room.limits_memory else self.stack_bytes,
        }
        # A JSON string of ASCII is a string in both languages.
        supervisor = harnesses(__file__)[f"{OWN_FOLDER}/{SUPERVISORS[program.toolchain]}"]
        return supervisor + f"\nsupervise({json.dumps(json.dumps(job))})\n".encode()
