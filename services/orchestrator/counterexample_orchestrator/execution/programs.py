"""A user's code together with the harness for its language."""

import json
import marshal
import sys
from collections.abc import Mapping
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import NamedTuple

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator.execution.builds import Build
from counterexample_orchestrator.execution.translation import Translation
from counterexample_orchestrator.languages.protocol import Recipe
from counterexample_orchestrator.languages.scripts import OWN_FOLDER
from counterexample_orchestrator.spec.signature import Target

TOOLCHAINS = {"python": "python", "javascript": "node", "typescript": "node"}

_DAY = 86_400  # each reply has its own limits, and the run has its budget
_MEMORY_FOR_CHECKS = 512 << 20  # a sanitizer's own
# By PEP 552, bytecode with this header is not compared with its source.
_UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


class Harnessed(NamedTuple):
    target: Target
    program: pb.Program
    settings: dict[str, object]
    # Globals that only the file's driver code would have set.
    lost_names: frozenset[str]
    # Where the program's files have yet to be compiled.
    build: Build | None = None
    # Where this one runs under a sanitizer: the same without it, whose time and memory are those that count.
    plain: "Harnessed | None" = None
    translation: Translation | None = None
    # Of a whole program: the form that execution/quick.py searches on, where its language has one.
    quick: "Harnessed | None" = None

    def load_request(self, patient: bool, largest_reply: int) -> bytes:
        """A patient harness restarts the clock while it encodes, so that a huge answer is not taken for a timeout."""
        return json.dumps({**self.settings, "patient": patient, "largest_answer": largest_reply * 3 // 4}).encode()


def assemble(target: Target, recipe: Recipe, memory: int, trust_code: bool) -> Harnessed:
    compilation, plain, allowance = recipe.compilation, None, memory
    if compilation and compilation.plain_options is not None:
        unchecked = compilation._replace(options=compilation.plain_options, plain_options=None)
        plain = assemble(target, recipe._replace(compilation=unchecked), memory, trust_code)
        allowance += _MEMORY_FOR_CHECKS
    program = pb.Program(
        toolchain=recipe.toolchain,
        language=compilation.language if compilation else "",
        arguments=recipe.arguments,
        files=[pb.File(name=name, content=content) for name, content in recipe.files.items()],
        limits=pb.Limits(
            cpu_seconds=_DAY,
            wall_seconds=_DAY,
            memory_bytes=min(allowance, 16 << 30),
            stack_bytes=memory,
            output_bytes=32 << 20,
        ),
        accept_limits_only=trust_code,
        uses_packages=recipe.uses_packages,
    )
    build = Build(program, compilation, target.file, memory) if compilation else None
    return Harnessed(target, program, dict(recipe.settings), recipe.lost_names, build, plain)


@cache
def harnesses(module_file: str) -> Mapping[str, bytes]:
    """Returns the files of the folder `harnesses` beside a module, by the path that each has in a jail."""
    folder = Path(module_file).with_name("harnesses")
    return {f"{OWN_FOLDER}/{file.name}": file.read_bytes() for file in sorted(folder.glob("*.*"))}


@cache
def bytecode(module_file: str, folder: str) -> Mapping[str, bytes]:
    """Returns the compiled forms of those harnesses, for `folder` of a jail, which then need not compile them.

    A Python of another version looks for other names, and so compiles the sources.
    """
    compiled = {}
    for file in Path(module_file).with_name("harnesses").glob("*.py"):
        code = SourceFileLoader(file.stem, str(file)).get_code(file.stem)
        name = f"{file.stem}.{sys.implementation.cache_tag}.pyc"
        compiled[f"{folder}/__pycache__/{name}"] = _UNCHECKED_HEADER + marshal.dumps(code)
    return compiled
