"""The packages in node_modules that some scripts import, laid out afresh and with no links."""

import json
import os
import re
import stat
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

from counterexample.review.paths import is_for_a_bundler

SPECIFIER = re.compile(rb"""\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']([^"'\n]{1,200})["']""")
_PACKAGE = re.compile(r"(?:@[\w-][\w.-]*/)?[\w-][\w.-]*")
_NOT_RUN = (".map", ".md", ".ts", ".tsx", ".mts", ".cts", ".flow")
_IMPORT_OF_NAMES = re.compile(rb"""^import\s([\w$\s{},*]{1,2000})from\s{0,9}["'][^"'\n]{1,200}["']""", re.MULTILINE)
_TAG = re.compile(rb"(?<![\w$)\]])<[\w$]+(?=[\s/>.])|</[\w$]+")
_WORD = re.compile(rb"[\w$]+")


# Where each package's copy goes, and where it really is.
Layout = dict[PurePosixPath, Path]


def without_imports_for_tags(path: str, source: bytes) -> bytes:
    """JSX is never run, and a library of components can be larger than all that may be sent."""
    if not is_for_a_bundler(path):
        return source
    used = set(_WORD.findall(_TAG.sub(b" ", _IMPORT_OF_NAMES.sub(b"", source)))) - {b"as", b"type"}
    return _IMPORT_OF_NAMES.sub(lambda each: b"" if used.isdisjoint(_WORD.findall(each[1])) else each[0], source)


def files_for(
    root: Path,
    sources: Mapping[str, bytes],
    is_excluded: Callable[[str], bool],
    reserve: Callable[[Sequence[int]], bool],
) -> Iterator[tuple[str, Path]]:
    """A package comes with all that it depends on, or not at all. `reserve` takes room for files of these sizes."""
    root, placed, listing, refused = root.resolve(), Layout(), cache(_package_files), set[Path]()
    # Where not all fit, those that only components import are the ones to miss.
    for path in sorted((each for each in sources if not each.endswith(".py")), key=is_for_a_bundler):
        specifiers = (each.decode(errors="replace") for each in SPECIFIER.findall(sources[path]))
        for name in dict.fromkeys(match[0] for match in map(_PACKAGE.match, specifiers) if match):
            if not (real := _installed(root, name, (root / path).parent)) or real in refused:
                continue
            added = _with_dependencies(root, name, PurePosixPath(path).parent, placed, is_excluded)
            if reserve([size for each in added.values() for size in listing(each).values()]):
                placed |= added
                yield from ((str(place / own), each / own) for place, each in added.items() for own in listing(each))
            else:
                refused.add(real)


def _with_dependencies(
    root: Path, package: str, importer: PurePosixPath, placed: Layout, is_excluded: Callable[[str], bool]
) -> Layout:
    """Those that are still to be placed, so that each is found from where it is required."""
    layout, pending = ChainMap(added := Layout(), placed), [(package, root / importer, importer)]
    for name, asked_from, copied_to in pending:
        places = [each / "node_modules" / name for each in (copied_to, *copied_to.parents)]
        nearest = next((layout[each] for each in places if each in layout), None)
        place, real = places[0] if nearest else places[-1], _installed(root, name, asked_from)
        if real and nearest != real and place not in layout and not is_excluded(name):
            added[place] = real
            pending += [(each, real, place) for each in _required_by(real)]
    return added


def _installed(root: Path, name: str, asked_from: Path) -> Path | None:
    """A link that leaves node_modules leads to the project's own files, or to what is none of its business."""
    candidates = (each / "node_modules" / name for each in (asked_from, *asked_from.parents))
    real = next((each.resolve() for each in candidates if os.path.isfile(each / "package.json")), None)
    return real if real and real.is_relative_to(root) and "node_modules" in real.relative_to(root).parts else None


def _package_files(package: Path) -> dict[str, int]:
    """With their sizes."""
    sizes = {}
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(each for each in folders if each != "node_modules")
        for file in (os.path.join(folder, name) for name in sorted(names) if not name.endswith(_NOT_RUN)):
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(file)).st_mode) and file.isprintable():
                    sizes[file.removeprefix(f"{package}/")] = status.st_size
    return sizes


def _required_by(package: Path) -> list[str]:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        manifest = json.loads((package / "package.json").read_bytes())
        kinds = ("dependencies", "optionalDependencies", "peerDependencies")
        return [name for kind in kinds for name in manifest.get(kind, ()) if _PACKAGE.fullmatch(name)]
    return []
