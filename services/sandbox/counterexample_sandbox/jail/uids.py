"""A uid for each run, leased across every sandbox on the machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from counterexample_sandbox.jail import linux, locks

# Unassigned by Debian and systemd, and inside the 65,536 ids that a rootless container maps.
FIRST_UID = 60600
UID_COUNT = 500

_LOCK_FILES = ("/run/counterexample-uids.lock", "/tmp/counterexample-uids.lock")


class UidPool:
    """Each uid is one locked byte of a shared file, so the kernel frees it if the launcher dies."""

    def __init__(self) -> None:
        self._lock_file = _open_lock_file()
        self._held: set[int] = set()  # a process's own locks never block it

    def lease(self) -> int:
        for uid in range(FIRST_UID, FIRST_UID + UID_COUNT):
            if uid not in self._held and locks.take(self._lock_file, uid):
                self._held.add(uid)
                return uid
        raise OSError(f"all {UID_COUNT} uids are in use")

    def release(self, uid: int) -> None:
        locks.release(self._lock_file, uid)
        self._held.remove(uid)


def become(uid: int) -> None:
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)


@contextmanager
def looking_as(uid: int | None) -> Iterator[None]:
    """A container's root lacks CAP_SYS_PTRACE, and can look into a process only with that process's ids."""
    if uid is None:
        yield
        return
    linux.call("setfsgid", uid)
    linux.call("setfsuid", uid)
    try:
        yield
    finally:
        linux.call("setfsuid", os.geteuid())
        linux.call("setfsgid", os.getegid())


def _open_lock_file() -> int:
    for path in _LOCK_FILES:
        try:
            lock_file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        except OSError:
            continue
        if os.fstat(lock_file).st_uid == os.geteuid():
            return lock_file
        os.close(lock_file)
    raise OSError(f"cannot create {' or '.join(_LOCK_FILES)}")


def open_to_others(path: str) -> bool:
    """Whether a uid that owns nothing and is in no group can enter or execute `path`."""
    path = os.path.realpath(path)
    while os.stat(path).st_mode & 0o001:
        if path == "/":
            return True
        path = os.path.dirname(path)
    return False
