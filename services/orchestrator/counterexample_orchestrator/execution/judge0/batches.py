"""One batch of requests as one submission.

Judge0 limits a submission as a whole, so its source is a supervisor that starts the program and times each reply. The
supervisor gets its job in the source and the requests on stdin. It prints `R` and each reply, and at last `E` and how
the program ended. The reason `paused` blames nobody: all was answered, or what is left of the server's CPU, wall or
output limit would not give the next request its own limit in full. So a batch sizes itself as it runs.
"""

import base64
import json
import signal
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from counterexample.errors import Unavailable
from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.judge0.server import Config, Submission
from counterexample_orchestrator.execution.programs import harness_source

_MIB = 1 << 20
_SUPERVISORS = {"python": "judge0_supervisor.py", "node": "judge0_supervisor.cjs"}
# What the supervisor itself takes, on top of the program's limit.
_OWN_MEMORY = {"python": 16 * _MIB, "node": 64 * _MIB}
_SPARE_CPU_SECONDS, _SPARE_WALL_SECONDS = 0.5, 1.0
_TRAILER_BYTES = 16 << 10
_LARGEST_OUTPUT = 32 * _MIB
_SLICE_SECONDS = 2  # replies arrive only when a submission ends, and the search has a budget to keep
_TIME_LIMIT_EXCEEDED, _INTERNAL_ERROR = 5, 13
_ASLEEP_SHARE = 0.05


class Outcome(NamedTuple):
    replies: list[bytes]  # the prelude's included
    ending: pb.Ending | None  # None when it paused
    stderr: bytes = b""
    # The supervisor saw which request was in progress. When the server kills it, its last replies may be lost.
    is_exact: bool = True


class Trouble(Unavailable):
    """The server's fault, or its load. Another try may do better."""


class _Trailer(BaseModel):
    reason: Literal["paused", "exited", "signalled", "cpu_limit", "wall_limit", "output_limit"]
    exit_code: int = Field(ge=0, le=255)
    signal: int = Field(ge=0, le=127)
    stderr: str


def most_limits(config: Config) -> pb.Limits:
    """What one reply can be given."""
    cpu = min(config.max_cpu_time_limit - _SPARE_CPU_SECONDS, config.max_wall_time_limit - _SPARE_WALL_SECONDS)
    return pb.Limits(
        cpu_seconds=max(cpu, 0.01),
        memory_bytes=max(1, (int(config.max_memory_limit) << 10) - max(_OWN_MEMORY.values())),
        output_bytes=max(1, min(_LARGEST_OUTPUT, int(config.max_max_file_size) << 10) - _TRAILER_BYTES),
    )


def fields(
    program: pb.Program, prelude: pb.Exchange, exchange: pb.Exchange, requests: Sequence[bytes], config: Config
) -> dict[str, Any]:
    most, lines = most_limits(config), [*prelude.requests, *requests]
    job = {
        "files": {file.name: base64.b64encode(file.content).decode() for file in program.files},
        "arguments": list(program.arguments),
        "prelude": len(prelude.requests),
        "requests": len(lines),
        "prelude_cpu": min(prelude.cpu_seconds, most.cpu_seconds),
        "prelude_idle": prelude.idle_seconds,
        "cpu": min(exchange.cpu_seconds, most.cpu_seconds),
        "idle": exchange.idle_seconds,
        "total_cpu": config.max_cpu_time_limit - _SPARE_CPU_SECONDS,
        "total_wall": config.max_wall_time_limit - _SPARE_WALL_SECONDS,
        "slice": _SLICE_SECONDS,
        "reply_bytes": min(program.limits.output_bytes or _MIB, most.output_bytes),
        "output_bytes": most.output_bytes,
    }
    memory = (program.limits.memory_bytes or 256 * _MIB) + _OWN_MEMORY[program.toolchain]
    return {
        # A JSON string of ASCII is a string in both languages.
        "source_code": harness_source(_SUPERVISORS[program.toolchain])
        + f"\nsupervise({json.dumps(json.dumps(job))})\n".encode(),
        "stdin": b"\n".join(lines) + b"\n",
        "cpu_time_limit": config.max_cpu_time_limit,
        "cpu_extra_time": 0,
        "wall_time_limit": config.max_wall_time_limit,
        "memory_limit": min(memory >> 10, int(config.max_memory_limit)),
        "stack_limit": min((program.limits.stack_bytes or 64 * _MIB) >> 10, int(config.max_stack_limit)),
        "max_processes_and_or_threads": int(config.max_max_processes_and_or_threads),
        "max_file_size": int(config.max_max_file_size),
        # The server's defaults for these could be anything.
        "number_of_runs": 1,
        "redirect_stderr_to_stdout": False,
        "enable_per_process_and_thread_time_limit": False,
        "enable_per_process_and_thread_memory_limit": False,
        "enable_network": False,
    }


def read(submission: Submission) -> Outcome:
    """Raises Trouble where the submission says nothing about the program."""
    *lines, _unfinished = submission.stdout.split(b"\n")
    trailer = lines.pop()[1:] if lines and lines[-1].startswith(b"E") else None
    if not all(line.startswith(b"R") for line in lines):
        raise Trouble("returned output that we did not print")
    replies = [line[1:] for line in lines]
    if trailer is None:
        return Outcome(replies, _killed_by_server(submission), is_exact=False)
    try:
        told = _Trailer.model_validate_json(trailer)
    except ValidationError:
        raise Trouble("returned output that we did not print") from None
    # Only the kernel's out-of-memory killer sends this.
    reason = "memory_limit" if told.signal == signal.SIGKILL else told.reason
    if reason == "paused":
        return Outcome(replies, None)
    ending = pb.Ending(
        reason=pb.EndReason.Value(f"END_REASON_{reason.upper()}"), exit_code=told.exit_code, signal=told.signal
    )
    return Outcome(replies, ending, told.stderr.encode(errors="replace"))


def _killed_by_server(submission: Submission) -> pb.Ending:
    if submission.status.id == _TIME_LIMIT_EXCEEDED:
        is_asleep = (submission.time or 0) < _ASLEEP_SHARE * (submission.wall_time or 0)
        return pb.Ending(reason=pb.END_REASON_WALL_LIMIT if is_asleep else pb.END_REASON_CPU_LIMIT)
    fatal = submission.exit_signal or (submission.exit_code or 0) - 128
    if submission.status.id != _INTERNAL_ERROR and fatal in (signal.SIGKILL, signal.SIGXFSZ):
        return pb.Ending(reason=pb.END_REASON_MEMORY_LIMIT if fatal == signal.SIGKILL else pb.END_REASON_DISK_LIMIT)
    said = " ".join((submission.message + b" " + submission.stderr[-300:]).decode(errors="replace").split())
    raise Trouble(f"could not run our harness (status {submission.status.id}: {said[:400] or 'no output'})")
