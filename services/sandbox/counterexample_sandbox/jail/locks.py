"""Numbers leased across processes. Each is one locked byte of a file, freed however its holder dies."""

import fcntl


def take(lock_file: int, number: int) -> bool:
    """False if another process holds it. A process's own locks never block it."""
    try:
        fcntl.lockf(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, number)
    except (BlockingIOError, PermissionError):
        return False
    return True


def release(lock_file: int, number: int) -> None:
    fcntl.lockf(lock_file, fcntl.LOCK_UN, 1, number)
