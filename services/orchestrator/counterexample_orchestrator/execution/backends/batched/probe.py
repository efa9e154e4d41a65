"""Proving a toolchain with the smallest program that answers."""

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.backend import Backend

_ARGUMENTS = {"python": ["-c", "import os; os.write(4, b'1\\n')"], "node": ["-e", "fs.writeSync(4, '1\\n')"]}


def toolchain_problem(backend: Backend, toolchain: str, server_name: str) -> str:
    """Empty if it works. Raises what the conversation raises."""
    conversation = backend.converse(pb.Program(toolchain=toolchain, arguments=_ARGUMENTS[toolchain]))
    conversation.send(pb.Exchange(requests=[b"?"], cpu_seconds=5, idle_seconds=5))
    try:
        while not ((response := conversation.receive()).replies or response.HasField("ending")):
            pass
    finally:
        conversation.close()
    return "" if response.replies else f"it fails on {server_name}: {response.stderr.decode(errors='replace')[-300:]}"
