"""What became of one call."""

import re
import signal
from typing import NamedTuple

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution import wire
from counterexample_orchestrator.execution.faults import Fault, Resource, killed_by
from counterexample_orchestrator.execution.sanitizers import read_report
from counterexample_orchestrator.spec.values import Value

# A fault whose name starts so says nothing about the solution.
INTERACTOR = "the interactor"

_RESOURCES: tuple[Resource, ...] = ("memory", "stack", "range")
# Addresses and the jail's folder differ from run to run, and a finding must not.
_ACCIDENTS = re.compile(r" at 0x[0-9a-f]+|(?<![\w.])/(?:box|\S*counterexample-jails-\w+/\w+)/")
# V8, Go, Rust and Mono end with these words, and leave their harnesses no chance to reply.
_OUT_OF_MEMORY = re.compile(rb"out of memory|Fatal JavaScript invalid size|memory allocation of \d+ bytes failed")
_OUT_OF_STACK = re.compile(rb"fatal error: stack overflow|has overflowed its stack|^Stack ?[oO]verflow", re.MULTILINE)
_LIMITS = {
    pb.END_REASON_PROCESS_LIMIT: "started too many processes or threads",
    pb.END_REASON_DISK_LIMIT: "wrote too much to disk",
    pb.END_REASON_OUTPUT_LIMIT: "returned more than can be sent back",
}


class Answer(NamedTuple):
    value: Value


Outcome = Answer | Fault

# A reply as it came, or the process's death. Most replies are never decoded: they equal the reference's, byte for byte.
RawOutcome = bytes | Fault


def is_answer(raw: RawOutcome | None) -> bool:
    return type(raw) is bytes and raw.startswith(b"=")


def read(raw: RawOutcome) -> Outcome:
    if isinstance(raw, Fault):
        return raw
    try:
        match raw[:1], wire.decode(raw[1:]):
            case b"=", value:
                return Answer(value)
            case b"!", [str(report)]:
                return read_report(report.encode(errors="replace")) or Fault("crashed")
            case b"!", [str(name), str(message), int(line), *facts] if 0 <= line < 2**31:
                return _with_facts(Fault(name[:100], _ACCIDENTS.sub("", message[:300]), line), facts)
    except wire.Garbled:
        pass
    return Fault("wrote to descriptor 4, which carries its answers")


def _with_facts(fault: Fault, facts: list[Value]) -> Fault:
    match facts:
        case [bool(is_deliberate), str(resource), str(undefined_name), str(missing_module)]:
            return fault._replace(
                is_deliberate=is_deliberate,
                resource=next((known for known in _RESOURCES if known == resource), None),
                undefined_name=undefined_name[:100],
                missing_module=missing_module[:100],
            )
    return fault


def out_of_memory(limit_bytes: int) -> Fault:
    return Fault(f"used more than {limit_bytes >> 20} MiB of memory", resource="memory")


def from_ending(ending: pb.Ending, stderr: bytes, cpu_seconds: float, memory_bytes: int) -> Fault:
    has_crashed = ending.reason == pb.END_REASON_SIGNALLED or ending.exit_code
    if has_crashed and (reported := read_report(stderr)):
        return reported
    resource: Resource | None = None
    if ending.reason == pb.END_REASON_CPU_LIMIT:
        name, resource = f"still running after {cpu_seconds:g} s of CPU time", "time"
    elif ending.reason == pb.END_REASON_WALL_LIMIT:
        name, resource = "asleep or blocked for longer than the time limit allows", "time"
    elif ending.reason == pb.END_REASON_MEMORY_LIMIT or (has_crashed and _OUT_OF_MEMORY.search(stderr)):
        return out_of_memory(memory_bytes)
    elif has_crashed and _OUT_OF_STACK.search(stderr):
        name, resource = "stack overflow", "stack"
    elif ending.reason in _LIMITS:
        name, resource = _LIMITS[ending.reason], "range"
    elif ending.reason == pb.END_REASON_EXITED:
        name = f"exited with code {ending.exit_code} instead of returning"
    else:
        name = killed_by(ending.signal)
        resource = "stack" if ending.signal == signal.SIGSEGV else None
    return Fault(name, resource=resource)
