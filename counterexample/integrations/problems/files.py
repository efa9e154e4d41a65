"""A problem's files by path, from a folder or an archive. Each is read only when it is asked for."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.includes import Includes
from counterexample.inputs.private_files import is_private
from counterexample.limits import check_file_size
from counterexample.text_files import as_text
from counterexample.v1.sandbox_pb2 import File

# Contents by path, with "/" between a path's parts.
Files = Mapping[str, bytes]

MAX_FILES = 20_000
MAX_READ_BYTES = 16 << 20
MAX_UNPACKED_BYTES = 128 << 20

_LONGEST_PATH = 1000

# What tools leave in a folder, and what macOS adds to an archive.
_CLUTTER = re.compile(r"(?:^|/)(?:\.git|\.venv|node_modules|__pycache__|__MACOSX|\.DS_Store|\._[^/]*)(?:/|$)")


class Entry(NamedTuple):
    size: int
    read: Callable[[], bytes]
    # Git often ignores a problem's tests, so this is asked only of a header.
    may_be_included: Callable[[], bool] = lambda: True


class LazyFiles(Mapping[str, bytes]):
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries

    def __getitem__(self, path: str) -> bytes:
        size, read, _ = self.entries[path]
        if size > MAX_READ_BYTES:
            raise InvalidInput(f"{path} is over the limit of {MAX_READ_BYTES >> 20} MiB for a problem's file")
        try:
            return read()
        except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise InvalidInput(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None

    def __contains__(self, path: object) -> bool:
        return path in self.entries

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)


def entries_of(files: Files) -> Mapping[str, Entry]:
    if isinstance(files, LazyFiles):
        return files.entries
    return {path: Entry(len(content), partial(bytes, content)) for path, content in files.items()}


def size_of(files: Files, path: str) -> int:
    return files.entries[path].size if isinstance(files, LazyFiles) else len(files[path])


def may_be_included(files: Files, path: str) -> bool:
    return not isinstance(files, LazyFiles) or files.entries[path].may_be_included()


def content_of(files: Files, path: str) -> bytes:
    """Reads a file that a package names, such as a source or a statement."""
    if path not in files:
        raise InvalidInput(f"the package names {path[:200]}, but has no such file")
    check_file_size(path, size_of(files, path))
    return files[path]


def file_of(files: Files, path: str) -> File:
    return File(name=path, content=content_of(files, path))


def natural_order(path: str) -> list[tuple[str, int]]:
    """Puts 2.in before 10.in."""
    return [(rest, int(digits or -1)) for rest, digits in re.findall(r"(\D*)(\d{0,18})", path)]


def tidied(files: Files) -> LazyFiles:
    """Drops clutter, files of keys, and the folder's own name that an archive or an upload has before each path."""
    named = ((path.replace("\\", "/"), entry) for path, entry in entries_of(files).items())
    entries = {path: entry for path, entry in named if not _is_left_out(path)}
    while len(tops := {path.partition("/")[:2] for path in entries}) == 1 and tops.pop()[1]:
        entries = {path.partition("/")[2]: entry for path, entry in entries.items()}
    return LazyFiles(entries)


def in_archive(name: str, source: bytes | Path) -> LazyFiles:
    """Nothing is unpacked to a disk, and no member is read past the size that it declares."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except (OSError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InvalidInput(
            f"cannot read {name} as a zip archive: {getattr(error, 'strerror', None) or error}"
        ) from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_count(name, len(members))
    if any(len(member.filename) > _LONGEST_PATH for member in members):
        raise InvalidInput(f"{name} has a path of more than {_LONGEST_PATH:,} characters")
    unpacked = 0

    def read(member: zipfile.ZipInfo) -> bytes:
        nonlocal unpacked
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # no other is read within a bound
            raise zipfile.BadZipFile("it is not compressed with deflate")
        if (unpacked := unpacked + member.file_size) > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"what is needed of {name} is over the limit of {MAX_UNPACKED_BYTES >> 20} MiB")
        with archive.open(member) as opened:
            return opened.read(member.file_size)

    return LazyFiles({member.filename: Entry(member.file_size, partial(read, member)) for member in members})


def in_folder(root: Path, enters: Callable[[str], object] = lambda _: True) -> LazyFiles:
    """`enters` picks subfolders by their paths. A file of keys and a link that leaves the folder are left out."""
    entries: dict[str, Entry] = {}
    real_root, pending, seen, includes = root.resolve(), [""], 0, Includes()
    while pending:
        prefix = pending.pop()
        try:
            children = sorted(os.scandir(root / prefix), key=lambda child: child.name)
        except OSError as error:
            raise InvalidInput(f"cannot read {as_text(str(root / prefix))}: {error.strerror}") from None
        _check_count(str(root), seen := seen + len(children))
        for child in children:
            path, target = prefix + child.name, Path(os.path.realpath(child))
            if _is_left_out(path) or as_text(path) != path or not target.is_relative_to(real_root):
                continue
            if is_private(target.relative_to(real_root).as_posix()):
                continue
            if target.is_file():
                entries[path] = Entry(
                    target.stat().st_size, target.read_bytes, partial(includes.sends, root / path, root)
                )
            elif target.is_dir() and enters(path) and not (root / prefix).resolve().is_relative_to(target):
                pending.append(f"{path}/")
    return LazyFiles(entries)


def _is_left_out(path: str) -> bool:
    return bool(_CLUTTER.search(path)) or is_private(path)


def _check_count(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InvalidInput(f"{as_text(name)} has more than {MAX_FILES:,} files; name the folder of one problem")
