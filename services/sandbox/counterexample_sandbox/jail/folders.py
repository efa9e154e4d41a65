"""Runs' folders. Once a run has started, its folder is hostile: nothing here follows a link in it."""

import os
import stat

from counterexample_sandbox.jail import uids
from counterexample_sandbox.jail.trees import DIRECTORY

# Past these a folder counts as full, which bounds the cost of measuring and removing it.
MAX_ENTRIES = 10_000
MAX_DEPTH = 64
ENTRY_BYTES = 4096
_MOST_GIVEN_ENTRIES = 20_000  # the largest project, with a folder for each file


def make_root(own_uid: bool) -> str:
    """The folder that holds one launcher's runs. Others can pass through it but not list it."""
    for parent in (os.environ.get("TMPDIR", ""), "/tmp", "/var/tmp"):
        if os.access(parent, os.W_OK) and (not own_uid or uids.open_to_others(parent)):
            root = os.path.join(os.path.realpath(parent), f"counterexample-jails-{os.urandom(6).hex()}")
            os.mkdir(root, 0o700)
            os.chmod(root, 0o711 if own_uid else 0o700)
            return root
    raise OSError("no temporary folder is usable; set TMPDIR")


def bytes_used(folder: str, given_entries: int = 0) -> float:
    """Infinite for a folder that is too deep, too crowded or closed to us."""
    entries = -min(given_entries, _MOST_GIVEN_ENTRIES)

    def measure(name: str, parent: int | None, depth: int) -> float:
        nonlocal entries
        total = 0.0
        directory = os.open(name, DIRECTORY, dir_fd=parent)
        try:
            with os.scandir(directory) as listing:
                for entry in listing:
                    entries += 1
                    if entries > MAX_ENTRIES or depth > MAX_DEPTH:
                        return float("inf")
                    try:
                        status = entry.stat(follow_symlinks=False)
                        total += max(status.st_blocks * 512, ENTRY_BYTES)
                        if stat.S_ISDIR(status.st_mode):
                            total += measure(entry.name, directory, depth + 1)
                    except PermissionError:
                        return float("inf")
                    except OSError:
                        continue  # the run removed or replaced it meanwhile
            return total
        finally:
            os.close(directory)

    try:
        return measure(folder, None, 0)
    except PermissionError:
        return float("inf")
    except OSError:
        return 0


def remove(folder: str) -> None:
    """Call only when the run's processes are gone.

    Subfolders are moved up before they are emptied, because shutil.rmtree recurses and a run chooses the depth.
    """
    if not os.path.isdir(folder) or os.path.islink(folder):
        return
    os.chmod(folder, 0o700)
    pending = [folder]
    while pending:
        current = pending.pop()
        for entry in list(os.scandir(current)):
            if entry.is_dir(follow_symlinks=False):
                os.chmod(entry.path, 0o700)
                pending.append(os.path.join(folder, os.urandom(12).hex()))
                os.rename(entry.path, pending[-1])
            else:
                os.unlink(entry.path)
        if current != folder:
            os.rmdir(current)
    os.rmdir(folder)
