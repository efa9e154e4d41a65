"""A user's function together with the harness for its language."""

import json
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.problem.signatures.drivers import without_driver
from counterexample_orchestrator.problem.signatures.model import Target
from counterexample_orchestrator.problem.spec import Spec

TOOLCHAINS = {"python": "python", "javascript": "node"}

# Beside a project's files in the jail: our harness, and the packages that the project uses.
OWN_FOLDER = ".counterexample"
LIBRARIES = f"{OWN_FOLDER}/site-packages"
SEARCH_PATH = (".", "src", LIBRARIES)

_DAY = 86_400  # each reply has its own limits, and the run has its budget


class Harnessed(NamedTuple):
    target: Target
    program: pb.Program
    settings: dict[str, object]
    # Globals that only the file's driver code would have set.
    lost_names: frozenset[str]

    def load_request(self, patient: bool, largest_reply: int) -> bytes:
        """A patient harness restarts the clock while it encodes, so that a huge answer is not taken for a timeout."""
        return json.dumps({**self.settings, "patient": patient, "largest_answer": largest_reply * 3 // 4}).encode()


def harness(target: Target, spec: Spec, trust_code: bool) -> Harnessed:
    library = without_driver(target.module, target.function.name)
    settings: dict[str, object] = {"function": target.function.name}
    if target.file.language == "python":
        harness_name, source_name, flags = "python_harness.py", "solution.py", []
    else:
        harness_name = "javascript_harness.cjs"
        source_name = "solution.mjs" if target.module.is_es_module else "solution.cjs"
        # V8 collects lazily unless it knows the limit, and garbage would then count against the solution.
        flags = [f"--max-old-space-size={max(32, spec.memory_limit_mib * 3 // 4)}", "--no-warnings"]
        settings["module"] = target.module.is_es_module
        settings["bigints"] = [index for index, parameter in enumerate(spec.parameters) if parameter.is_bigint]
    harness_path, files = harness_name, {}
    if spec.project is not None:
        harness_path, files = f"{OWN_FOLDER}/{harness_name}", dict(spec.project)
        # Node goes by a file's ending, so there the copy that is loaded has a name of its own.
        place = PurePosixPath(target.file.name)
        source_name = str(
            place if target.file.language == "python" else place.with_name(f"counterexample-{source_name}")
        )
        settings |= {"source": source_name, "search_path": [str(place.parent), *SEARCH_PATH]}
    files |= {harness_path: harness_source(harness_name), source_name: library.source.encode()}
    memory = spec.memory_limit_mib << 20
    program = pb.Program(
        toolchain=TOOLCHAINS[target.file.language],
        arguments=[*flags, harness_path],
        files=[pb.File(name=name, content=content) for name, content in files.items()],
        limits=pb.Limits(
            cpu_seconds=_DAY, wall_seconds=_DAY, memory_bytes=memory, stack_bytes=memory, output_bytes=32 << 20
        ),
        accept_limits_only=trust_code,
    )
    return Harnessed(target, program, settings, library.lost_names)


@cache
def harness_source(name: str) -> bytes:
    return (Path(__file__).parent / "harnesses" / name).read_bytes()
