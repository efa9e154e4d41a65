"""Finding interpreters that a jailed run can really start."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from counterexample_sandbox.jail.uids import open_to_others


class Toolchain(NamedTuple):
    name: str
    path: str = ""
    readable: tuple[str, ...] = ()
    problem: str = ""


class _Kind(NamedTuple):
    setting: str
    commands: tuple[str, ...]
    print_own_path: tuple[str, ...]
    print_version: tuple[str, ...]


_KINDS = {
    "python": _Kind(
        "COUNTEREXAMPLE_PYTHON",
        ("python3",),
        ("-c", "import sys; print(sys.executable)"),
        ("-c", "import json, sys; print(sys.version.split()[0])"),
    ),
    "node": _Kind(
        "COUNTEREXAMPLE_NODE", ("node", "nodejs"), ("-p", "process.execPath"), ("-p", "process.versions.node")
    ),
}
NAMES = tuple(_KINDS)
_SYSTEM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/opt/homebrew/bin")


@cache
def find(name: str, own_uid: bool) -> Toolchain:
    kind = _KINDS[name]
    private = None
    for candidate in _candidates(name, kind):
        if own_uid and not open_to_others(candidate):
            private = private or candidate
        elif path := _behind_shim(candidate, kind):
            if not own_uid or open_to_others(path):
                return Toolchain(name, path, _installation(path))
            private = private or path
    remedy = f"install {kind.commands[0]} for all users, or set {kind.setting} to its path"
    if private:
        return Toolchain(name, problem=f"{private} is in a private folder, which a run's own uid cannot read; {remedy}")
    return Toolchain(name, problem=f"{os.environ.get(kind.setting) or kind.commands[0]} was not found; {remedy}")


def print_version(name: str) -> tuple[str, ...]:
    """Arguments that start the whole interpreter, which `--version` would not."""
    return _KINDS[name].print_version


def _candidates(name: str, kind: _Kind) -> Iterator[str]:
    if chosen := os.environ.get(kind.setting):
        paths = [os.path.abspath(chosen)]
    else:
        folders = [folder for folder in (*os.get_exec_path(), *_SYSTEM_FOLDERS) if os.path.isabs(folder)]
        paths = [os.path.join(folder, command) for folder in folders for command in kind.commands]
        if name == "python":
            paths.insert(0, sys.executable)
        paths = [os.path.realpath(path) for path in paths]
    return (path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK))


def _behind_shim(path: str, kind: _Kind) -> str | None:
    """Version managers put a script or a dispatcher on PATH, which would not work in the jail."""
    try:
        with open(path, "rb") as file:
            if file.read(2) != b"#!" and os.path.basename(path).lower().startswith((*kind.commands, "python", "pypy")):
                return path
        asked = subprocess.run([path, *kind.print_own_path], capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return os.path.realpath(asked.stdout.strip())


def _installation(path: str) -> tuple[str, ...]:
    """The parts of its prefix that an interpreter needs. The whole prefix could be someone's home."""
    parts = (os.path.join(prefix, part) for prefix in prefixes(path) for part in ("lib", "lib64", "pyvenv.cfg"))
    return os.path.realpath(path), *parts


def prefixes(path: str) -> list[str]:
    """Where a program is installed, both as it was found and behind any link."""
    return sorted({os.path.dirname(os.path.dirname(spelling)) for spelling in (path, os.path.realpath(path))})
