"""`additional_files`: a zip, unpacked in memory into files, links and folders."""

import io
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress

from counterexample_sandbox.jail.trees import Link, Tree

MAX_ENTRIES = 5000
_MAX_DEPTH = 32
_MAX_PATH_BYTES, _MAX_NAME_BYTES = 900, 255
# zipfile bounds what it inflates at a time for these two only.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, OverflowError, RuntimeError, ValueError)


class Unacceptable(Exception):
    """It is over a limit."""


class Damaged(Unacceptable):
    pass


def unpack(archive: bytes, most_for_a_file: int, most_in_all: int) -> Tree:
    """A link is kept as data, and a path loses its `..` and leading `/`. Raises Unacceptable."""
    tree: Tree = {}
    tree.update(_files(archive, tree, most_for_a_file, most_in_all))
    return tree


def damage(archive: bytes, most_for_a_file: int, most_in_all: int) -> str | None:
    """Says what cannot be read, holding one file at a time."""
    names: Tree = {}
    with suppress(Unacceptable):
        try:
            names.update((path, b"") for path, _ in _files(archive, names, most_for_a_file, most_in_all))
        except Damaged as error:
            return str(error)
    return None


def _files(archive: bytes, tree: Tree, most_for_a_file: int, most_in_all: int) -> Iterator[tuple[str, bytes | Link]]:
    """Adds the folders to `tree`, where the caller puts each file."""
    path = None
    # Counted before zipfile builds an object for each. Zips stored inside this one add to the count, hence the room.
    if archive.count(b"PK\x01\x02") > 20 * MAX_ENTRIES:
        raise Unacceptable(f"it has more than {MAX_ENTRIES:,} files and folders")
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            for entry in opened.infolist():
                path = _place(entry, tree)
                if path is None:
                    continue
                if entry.compress_type not in _METHODS:
                    raise Unacceptable(f"{path!r} is neither stored nor deflated")
                most_in_all -= entry.file_size
                if entry.file_size > most_for_a_file:
                    raise Unacceptable(f"{path!r} is over the limit of {most_for_a_file >> 10:,} KB for one file")
                if most_in_all < 0:
                    raise Unacceptable("its files together are over the limit for a run's folder")
                with opened.open(entry) as file:
                    content = file.read(entry.file_size + 1)  # past the end, so that its checksum is always checked
                yield path, _link(content) if stat.S_ISLNK(entry.external_attr >> 16) else content
    except _DAMAGE as error:
        where = f"the entry {path!r} is damaged or encrypted" if path else "it is not a readable zip archive"
        raise Damaged(f"{where} ({str(error)[:100] or type(error).__name__})") from None


def _link(target: bytes) -> Link:
    if not 0 < len(target) <= _MAX_PATH_BYTES or b"\0" in target:
        raise ValueError("it is a link whose target is no path")
    return Link(os.fsdecode(target))


def _place(entry: zipfile.ZipInfo, tree: Tree) -> str | None:
    """Adds the entry's folders to the tree. Returns its path if it is a file that can be added; the first one wins."""
    name = entry.filename.replace("\\", "/")  # some Windows tools write these
    parts = [part for part in name.split("/") if part not in ("", ".", "..")]
    if not parts:
        return None
    sizes = [len(part.encode()) for part in parts]
    if len(parts) > _MAX_DEPTH or max(sizes) > _MAX_NAME_BYTES or sum(sizes) + len(parts) > _MAX_PATH_BYTES:
        raise Unacceptable(f"the path {name[:80]!r} is too long or too deep")
    *folders, path = ("/".join(parts[: end + 1]) for end in range(len(parts)))
    for folder in [*folders, path] if name.endswith("/") else folders:
        if tree.setdefault(folder, None) is not None:
            return None
    if len(tree) + (path not in tree) > MAX_ENTRIES:
        raise Unacceptable(f"it has more than {MAX_ENTRIES:,} files and folders")
    return None if path in tree else path
