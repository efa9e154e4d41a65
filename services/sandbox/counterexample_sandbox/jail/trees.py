"""Files on their way into a run's folder, and out of it. A link is only ever data: none is followed."""

import os
import stat
from collections.abc import Collection
from typing import NamedTuple

DIRECTORY = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Link(NamedTuple):
    target: str


# By relative path: a file's bytes, a link, or None for a folder. No path passes through a file or a link.
Tree = dict[str, bytes | Link | None]


class TooLarge(Exception):
    pass


def size(tree: Tree) -> int:
    return sum(len(name) + (len(entry) if isinstance(entry, bytes) else 0) for name, entry in tree.items())


def write(folder: str, tree: Tree) -> list[str]:
    """Into a new folder that no run has touched. Returns every path that it made.

    Every file may be executed, since a run may not be able to chmod.
    """
    parents = {name[:at] for name in tree for at, character in enumerate(name) if character == "/"}
    made = [folder]
    os.mkdir(folder, 0o700)
    whole = dict.fromkeys(parents) | tree
    for name in sorted(whole, key=lambda name: (isinstance(whole[name], Link), name)):  # links last
        entry, path = whole[name], f"{folder}/{name}"
        made.append(path)
        if entry is None:
            os.mkdir(path, 0o700)
        elif isinstance(entry, Link):
            os.symlink(entry.target, path)
        else:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o700), "wb") as file:
                file.write(entry)
    return made


def read(folder: str, skipped: Collection[str], most_bytes: int) -> Tree:
    """Call only when the run's processes are gone, and it kept within its disk limit, which bounds the depth."""
    tree: Tree = {}
    owner = os.lstat(folder).st_uid

    def visit(name: str, parent: int | None, prefix: str) -> None:
        nonlocal most_bytes
        directory = os.open(name, DIRECTORY, dir_fd=parent)
        try:
            for child in os.listdir(directory):
                path, status = prefix + child, os.lstat(child, dir_fd=directory)
                # Another's file can only be a hard link to something that the run could not read itself.
                if path in skipped or status.st_uid != owner:
                    continue
                if stat.S_ISDIR(status.st_mode):
                    tree[path] = None
                    visit(child, directory, f"{path}/")
                elif stat.S_ISLNK(status.st_mode):
                    tree[path] = Link(os.readlink(child, dir_fd=directory))
                elif stat.S_ISREG(status.st_mode):
                    most_bytes -= status.st_size  # holes and hard links take no disk, but would take memory
                    if most_bytes < 0:
                        raise TooLarge
                    with open(
                        os.open(child, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory), "rb"
                    ) as file:
                        tree[path] = file.read(status.st_size)
        finally:
            os.close(directory)

    visit(folder, None, "")
    return tree
