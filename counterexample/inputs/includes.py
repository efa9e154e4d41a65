"""Following the #include lines of C and C++ sources, to find the headers that are sent with them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.gathering import Folder
from counterexample.limits import MAX_HEADERS
from counterexample.text_files import lossy_text, plain_spaces, read_bytes
from counterexample.v1.sandbox_pb2 import File

SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C")
# Nothing else is followed, so that code which is not trusted cannot have a key file sent along.
HEADER_ENDINGS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp", ".inc", ".def")

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include(?:_next)?[ \t]*["<]([^">\n\0]{1,300})[">]', re.MULTILINE)


class Header(NamedTuple):
    """A file that an #include leads to. One that is not sent gets a placeholder."""

    name: str  # from `folder`
    folder: Path
    is_sent: bool


class Includes:
    """Finds headers. A folder that the user pointed at, by a source or by -I, is read even if git ignores it whole."""

    def __init__(self) -> None:
        self._folder = cache(Folder)

    def named_in(self, text: str, root: Path, within: str, searched: Sequence[Path]) -> Iterator[Header]:
        """Looks beside the file, whose folder is `within` from `root`, and then in each of the `searched` folders.

        A header that is missing is left to the compiler.
        """
        for included in filterfalse(os.path.isabs, _INCLUDE.findall(text)):
            places = [(root, os.path.join(within, included)), *((folder, included) for folder in searched)]
            for folder, name in ((folder, os.path.normpath(name)) for folder, name in places):
                if is_c_file(path := Path(os.path.abspath(folder / name))):
                    is_sent = self.sends(path, folder)
                    if is_sent or "__has_include" not in text:  # which would take the placeholder for the header
                        yield Header(name, folder, is_sent)

    def sends(self, header: Path, found_from: Path) -> bool:
        """Says whether both the name that leads to a header and the file behind that name are ones that are sent."""
        base = Path(os.path.realpath(found_from))
        for path in {Path(os.path.realpath(header.parent), header.name), Path(os.path.realpath(header))}:
            root = Path(os.path.commonpath([base, path.parent]))
            if not self._folder(root).sends(path.relative_to(root).as_posix()):
                return False
        return True

    def files_in(self, folder: Path) -> Iterator[Path]:
        selection = self._folder(Path(os.path.realpath(folder)))
        try:
            for path in selection.paths():
                if os.path.isfile(folder / path) and self.sends(folder / path, folder):
                    yield folder / path
        except OSError as error:
            raise InvalidInput(f"cannot read {error.filename}: {error.strerror}") from None


def local_headers(sources: Iterable[File], flags: Sequence[str] = ()) -> list[File]:
    """Gathers an attack's headers, each named from its source's folder. One that -I leads to is put beside it."""
    found: dict[str, File] = {}
    includes, searched = Includes(), list(map(Path, re.findall(r"(?:^|\0)-I\0?([^\0]+)", "\0".join(flags))))
    pending = [(Path(source.name).parent, "", source) for source in sources if _has_c_ending(source.name)]
    while pending and len(found) <= MAX_HEADERS:
        root, within, file = pending.pop()
        for name, folder, is_sent in includes.named_in(plain_spaces(lossy_text(file.content)), root, within, searched):
            if name not in found and is_sent:
                found[name] = File(name=name, content=read_bytes(str(folder / name)))
                pending.append((folder, os.path.dirname(name), found[name]))
            elif name not in found:
                found[name] = File(name=name, content=placeholder("have git track it, as with `git add -f`"))
    return list(found.values())


def is_c_file(path: Path) -> bool:
    """Says whether both the path and the file behind it are named like a C or C++ source or header."""
    return _has_c_ending(path.name) and os.path.isfile(path) and _has_c_ending(os.path.realpath(path))


def _has_c_ending(name: str) -> bool:
    return name.lower().endswith((*HEADER_ENDINGS, *SOURCE_ENDINGS))


def placeholder(remedy: str) -> bytes:
    """Takes the place of a header that is not sent. The compiler shows it only if the header is really needed."""
    return (
        f'#error "this header was not sent, since git ignores it or it lies in a private folder; {remedy}"\n'.encode()
    )
