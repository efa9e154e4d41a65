"""Uploaded files, a folder or a zip archive, as the files of a request."""

import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from werkzeug.datastructures import FileStorage

from counterexample.errors import InvalidInput
from counterexample.limits import MAX_PROJECT_BYTES, MAX_PROJECT_FILES
from counterexample.v1.sandbox_pb2 import File

# Names that are left out, at any depth. The page uses this too, so as not to send them.
CLUTTER = re.compile(r"\.(git|hg|svn|env|venv|tox|DS_Store|\w+_cache)|node_modules|__pycache__|__MACOSX")


def unpack(uploads: Iterable[FileStorage]) -> tuple[str, list[File]]:
    """The name of the folder that holds them all, if one does, and the files by their paths from it."""
    files: dict[PurePosixPath, bytes] = {}
    for upload in (each for each in uploads if each.filename):
        assert upload.filename
        room = MAX_PROJECT_BYTES - sum(map(len, files.values())) if _is_archive(upload.filename) else 0
        found = _members(upload, room) if _is_archive(upload.filename) else [(upload.filename, upload.read())]
        files |= {_path(name): content for name, content in found if _is_wanted(name)}
    if not files:
        raise InvalidInput("choose some files first")
    tops = {path.parts[0] if len(path.parts) > 1 else "" for path in files}
    top = tops.pop() if len(tops) == 1 else ""
    return top, [File(name=path.relative_to(top).as_posix(), content=content) for path, content in files.items()]


def _is_archive(name: str) -> bool:
    """One within a folder is only a file of the project."""
    return name.lower().endswith(".zip") and "/" not in name


def _path(name: str) -> PurePosixPath:
    path = PurePosixPath(name.replace("\\", "/").encode(errors="replace").decode())
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InvalidInput(f"{name[:200]!r} is not a plain relative path")
    return path


def _is_wanted(name: str) -> bool:
    return not any(map(CLUTTER.fullmatch, _path(name).parts))


def _members(upload: FileStorage, room: int) -> Iterator[tuple[str, bytes]]:
    try:
        with ZipFile(upload.stream) as archive:
            # PowerShell ends a folder's name with a backslash.
            files = (each for each in archive.infolist() if not each.filename.endswith(("/", "\\")))
            members = [each for each in files if _is_wanted(each.filename)]
            if len(members) > MAX_PROJECT_FILES or sum(each.file_size for each in members) > room:
                limit = f"{MAX_PROJECT_FILES:,} files and {MAX_PROJECT_BYTES >> 20} MiB"
                raise InvalidInput(f"{upload.filename} unpacks to more than the limit of {limit}")
            for member in members:
                if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # no other can be unpacked within a bound
                    raise BadZipFile("it is not compressed with deflate")
                with archive.open(member) as file:
                    yield member.filename, file.read(member.file_size + 1)
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InvalidInput(f"{upload.filename} cannot be read as a zip archive: {str(error)[:200]}") from None
