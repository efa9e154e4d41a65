"""Which of the headers that C and C++ sources lead to are sent with them."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from counterexample.errors import InvalidInput
from counterexample.inputs.gathering import Folder


class Includes:
    """A folder that the user pointed at, by a source in it or by -I, is read even if git ignores it as a whole."""

    def __init__(self) -> None:
        self._folder = cache(Folder)

    def sends(self, header: Path, found_from: Path) -> bool:
        """Both the name that leads to it and the file behind that name must be ones that are sent."""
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


def placeholder(remedy: str) -> bytes:
    """Takes the place of a header that is not sent. The compiler shows it only if the header is really needed."""
    return (
        f'#error "this header was not sent, since git ignores it or it lies in a private folder; {remedy}"\n'.encode()
    )
