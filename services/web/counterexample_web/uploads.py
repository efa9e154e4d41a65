"""Uploaded files, a folder or a zip archive, as the files of a request."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from werkzeug.datastructures import FileStorage

from counterexample.errors import InvalidInput
from counterexample.inputs.gathering import Upload
from counterexample.limits import MAX_FILE_BYTES, MAX_PROJECT_BYTES, MAX_PROJECT_FILES
from counterexample.text_files import as_text
from counterexample.v1.sandbox_pb2 import File

_MOST_NAMES = 200_000  # those that are left out too
_MOST_RULE_BYTES = 2 * MAX_FILE_BYTES
_ARCHIVE_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class _Entry(NamedTuple):
    size: int
    read: Callable[[], bytes]


def unpack(uploads: Iterable[FileStorage]) -> tuple[str, list[File]]:
    """Returns the name of the folder that holds them all, if one does, and the files by their paths from it."""
    entries: dict[str, _Entry] = {}
    with ExitStack() as archives:
        for upload in uploads:
            if upload.filename and _is_archive(upload.filename):
                entries |= _members(upload, archives)
            elif upload.filename:
                entries[upload.filename] = _held(upload.read())
        top, chosen = _choose(entries)
        if not chosen:
            raise InvalidInput("all of those files are ignored or private" if entries else "choose some files first")
        if len(chosen) > MAX_PROJECT_FILES or sum(entries[name].size for name in chosen.values()) > MAX_PROJECT_BYTES:
            limit = f"{MAX_PROJECT_FILES:,} files and {MAX_PROJECT_BYTES >> 20} MiB"
            raise InvalidInput(f"the upload unpacks to more than the limit of {limit}")
        return top, [File(name=path, content=entries[name].read()) for path, name in chosen.items()]


def wanted(names: Iterable[str], deciding: Iterable[FileStorage]) -> list[str]:
    """Chooses which files of a folder to upload, given the contents of those that decide it."""
    entries = dict.fromkeys(names, _held(b"")) | {file.filename or "": _held(file.read()) for file in deciding}
    return list(_choose(entries)[1].values())


def _choose(entries: Mapping[str, _Entry]) -> tuple[str, dict[str, str]]:
    """Returns the top folder, and by its path from there the name of each entry that is sent."""
    if len(entries) > _MOST_NAMES:
        raise InvalidInput(f"an upload may hold {_MOST_NAMES:,} files, counting those that are left out")
    # macOS puts this folder beside the one that it packs.
    paths = {path: name for name in entries if (path := _path(name)).parts[0] not in ("__MACOSX", ".DS_Store")}
    tops = {path.parts[0] if len(path.parts) > 1 else "" for path in paths}
    top = tops.pop() if len(tops) == 1 else ""
    names = {"/".join(path.parts[bool(top) :]): name for path, name in paths.items()}
    room = _MOST_RULE_BYTES

    def read(path: str) -> bytes:
        nonlocal room
        if (room := room - entries[names[path]].size) < 0:
            raise InvalidInput(f"with {path[:200]}, the config and ignore rules are over the limit of 2 MiB")
        return entries[names[path]].read()

    selection = Upload(names, read)
    return top, {path: name for path, name in names.items() if selection.sends(path)}


def _held(content: bytes) -> _Entry:
    return _Entry(len(content), lambda: content)


def _is_archive(name: str) -> bool:
    """Says whether the upload is an archive. One within a folder is only a file of the project."""
    return name.lower().endswith(".zip") and "/" not in name


def _path(name: str) -> PurePosixPath:
    path = PurePosixPath(as_text(name.replace("\\", "/")))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InvalidInput(f"{name[:200]!r} is not a plain relative path")
    return path


def _members(upload: FileStorage, archives: ExitStack) -> dict[str, _Entry]:
    def read(member: ZipInfo) -> bytes:
        try:
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # no other can be unpacked within a bound
                raise BadZipFile("it is not compressed with deflate")
            with archive.open(member) as file:
                return file.read(member.file_size + 1)
        except _ARCHIVE_ERRORS as error:
            raise _unreadable(upload, error) from None

    try:
        archive = archives.enter_context(ZipFile(upload.stream))
    except _ARCHIVE_ERRORS as error:
        raise _unreadable(upload, error) from None
    # PowerShell ends a folder's name with a backslash.
    files = (member for member in archive.infolist() if not member.filename.endswith(("/", "\\")))
    return {member.filename: _Entry(member.file_size, partial(read, member)) for member in files}


def _unreadable(upload: FileStorage, error: Exception) -> InvalidInput:
    return InvalidInput(f"{upload.filename} cannot be read as a zip archive: {str(error)[:200]}")
