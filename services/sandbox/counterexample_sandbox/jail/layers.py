"""Which layers of the jail work on this machine, found by trying each, and what that leaves open."""

import os
import sys
from collections.abc import Callable
from typing import Literal, NamedTuple

from counterexample_sandbox.jail import landlock, linux, seccomp, uids

Tier = Literal["full", "no_landlock", "same_uid", "limits_only"]

WITHOUT_SETTING = "COUNTEREXAMPLE_JAIL_WITHOUT"
LANDLOCK_ABI_SETTING = "COUNTEREXAMPLE_LANDLOCK_ABI"


class Layers(NamedTuple):
    own_uid: bool
    landlock_abi: int
    seccomp_filter: bytes
    why_off: dict[str, str]

    @property
    def tier(self) -> Tier:
        if not self.seccomp_filter:
            return "limits_only"
        if not self.own_uid:
            return "same_uid"
        return "full" if self.landlock_abi else "no_landlock"

    def describe(self) -> list[tuple[str, bool, str]]:
        """Each layer's name, whether it is active, and what it gives or why it is off."""
        gives = {
            "uid": "a uid of its own for each run",
            "landlock": f"reads toolchains only, writes its own folder only (ABI {self.landlock_abi})",
            "seccomp": "no network, IPC, tracing or namespaces",
            "limits": "CPU, wall time, memory, processes, file size, disk, output",
            "process_group": "everything that a run started is killed with it",
        }
        return [(name, name not in self.why_off, self.why_off.get(name, text)) for name, text in gives.items()]

    def gaps(self) -> list[str]:
        gaps = []
        if self.landlock_abi:
            gaps.append("A run can see the names, sizes and times of files that it cannot open.")
        elif self.own_uid:
            gaps.append("A run can read world-readable files and write to world-writable folders such as /tmp.")
        else:
            gaps.append("A run can read and change every file that you can.")
        if not self.seccomp_filter:
            gaps.append("A run can use the network, and can leave processes behind by starting a new session.")
            if not self.own_uid:
                gaps.append("A run can signal your other processes and change the permissions of your files.")
        elif not self.own_uid and not self.landlock_abi:
            gaps.append("A run can read your other processes through /proc.")
        return gaps


def detect() -> Layers:
    why_off = dict.fromkeys(switched_off() - {"proc"}, f"switched off by {WITHOUT_SETTING}")

    def works(layer: str, problem: str, check: Callable[[], object]) -> bool:
        if layer not in why_off and not check():
            why_off[layer] = problem if sys.platform == "linux" else "needs Linux"
        return layer not in why_off

    own_uid = works("uid", "needs root, with the right to change uid, own files and signal", _can_change_uid)
    abi = landlock.kernel_abi()
    abi = min(abi, int(os.environ.get(LANDLOCK_ABI_SETTING, abi)))
    if not works("landlock", "this kernel has no Landlock, or it is not enabled", lambda: abi):
        abi = 0
    # In a child, so that the launcher never loads libseccomp: the larger it is, the slower every fork and exec.
    program = _in_child(lambda: seccomp.compile_filter(own_uid, abi)) or b""
    problem = "this kernel refuses seccomp filters"
    problem = problem if program else "libseccomp is not installed (on Debian: apt install libseccomp2)"
    if not works("seccomp", problem, lambda: program and _in_child(lambda: _try_filter(program)) is not None):
        program = b""
    return Layers(own_uid, abi, program, why_off)


def switched_off() -> set[str]:
    names = set(os.environ.get(WITHOUT_SETTING, "").replace(",", " ").split())
    if unknown := names - {"uid", "landlock", "seccomp", "proc"}:
        raise ValueError(f"{WITHOUT_SETTING} takes uid, landlock, seccomp and proc, not {', '.join(sorted(unknown))}")
    return names


def _can_change_uid() -> bool:
    if sys.platform != "linux" or os.geteuid() != 0:
        return False
    chown, dac_override, fowner, kill = 1 << 0, 1 << 1, 1 << 3, 1 << 5
    needed = chown | dac_override | fowner | kill
    return linux.capabilities() & needed == needed and _in_child(lambda: uids.become(uids.FIRST_UID)) is not None


def _try_filter(program: bytes) -> None:
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    seccomp.load(program)


def _in_child(action: Callable[[], bytes | None]) -> bytes | None:
    """What the action returns, or None if it fails."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, action() or b"")
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writer)
    with open(reader, "rb") as file:
        result = file.read()
    return result if os.waitpid(child, 0)[1] == 0 else None
