"""From a Program on the wire to a Launch for the jail, refusing what the contract forbids."""

from counterexample.errors import InvalidInput, NotReady
from counterexample.v1 import sandbox_pb2
from counterexample_sandbox import toolchains
from counterexample_sandbox.jail.folders import MAX_DEPTH
from counterexample_sandbox.jail.layers import Layers
from counterexample_sandbox.jail.messages import MIB, Launch, Limits
from counterexample_sandbox.jail.trees import Tree

_GIB = 1024 * MIB
_MOST = Limits(86_400, 86_400, 16 * _GIB, 16 * _GIB, 1024, _GIB, 4 * _GIB, 32 * MIB)
_MAX_FILES = 10_100  # a whole project, and a harness
_MAX_ARGUMENT_BYTES = 100_000

# Hash order is the one thing in Python that differs between two runs of the same code.
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}


def to_launch(program: sandbox_pb2.Program, layers: Layers) -> Launch:
    if program.toolchain not in toolchains.NAMES:
        raise InvalidInput(f"there is no toolchain {program.toolchain!r}; choose from {', '.join(toolchains.NAMES)}")
    if layers.tier == "limits_only" and not program.accept_limits_only:
        raise NotReady("this sandbox can enforce limits only; set accept_limits_only for code that you trust")
    toolchain = toolchains.find(program.toolchain, layers.own_uid)
    if toolchain.problem:
        raise NotReady(toolchain.problem)
    arguments = "".join(program.arguments)
    if "\0" in arguments or len(arguments.encode()) + len(program.arguments) > _MAX_ARGUMENT_BYTES:
        raise InvalidInput(f"arguments may hold no NUL and at most {_MAX_ARGUMENT_BYTES:,} bytes")
    command = [toolchain.path, *program.arguments]
    return Launch(command, _files(program), _ENVIRONMENT, list(toolchain.readable), _limits(program.limits))


def _files(program: sandbox_pb2.Program) -> Tree:
    if len(program.files) > _MAX_FILES:
        raise InvalidInput(f"a program may have at most {_MAX_FILES:,} files")
    files: Tree = {}
    folders: set[str] = set()
    for file in program.files:
        parts = file.name.split("/")
        too_long = len(file.name.encode()) > 900 or len(parts) > MAX_DEPTH or any(len(p.encode()) > 255 for p in parts)
        if too_long or "\0" in file.name or {"", ".", ".."} & set(parts):
            raise InvalidInput(f"{file.name[:200]!r} is not a plain relative path of ordinary length")
        folders.update("/".join(parts[:end]) for end in range(1, len(parts)))
        if file.name in files:
            raise InvalidInput(f"the file {file.name!r} is given twice")
        files[file.name] = file.content
    if both := folders & files.keys():
        raise InvalidInput(f"{min(both)!r} is both a file and a folder")
    return files


def _limits(given: sandbox_pb2.Limits) -> Limits:
    chosen = {name: getattr(given, name) for name in given.DESCRIPTOR.fields_by_name if getattr(given, name)}
    for name, value in chosen.items():
        if not 0 < value <= getattr(_MOST, name):
            raise InvalidInput(f"the limit {name} must be between 0 and {getattr(_MOST, name):,}")
    return Limits(**chosen)
