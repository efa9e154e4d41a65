"""The installed packages that the changed files need. Each jail gets a copy, so no others are sent."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from counterexample.limits import MAX_PROJECT_BYTES, MAX_PROJECT_FILES
from counterexample.review.paths import is_test, language_of
from counterexample.v1.orchestrator_pb2 import Review
from counterexample.v1.sandbox_pb2 import File

_PYTHON_IMPORT = re.compile(
    rb"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,5000}\)|[\w., \t]+)", re.MULTILINE
)
_SPECIFIER = re.compile(rb"""\b(?:from|import|require)\s{0,9}\(?\s{0,9}["']([^"'\n]{1,200})["']""")
_PACKAGE = re.compile(r"(?:@[\w-][\w.-]*/)?[\w-][\w.-]*")
_NOT_RUN = (".map", ".md", ".ts", ".mts", ".cts", ".flow")


def add(review: Review, root: Path, is_excluded: Callable[[str], bool], *, trusts_virtualenv: bool) -> None:
    """What does not fit in the limits is left out, and a function that needs it is then skipped."""
    project = review.project
    sources = {each.name: each.content for each in project.files if language_of(each.name)}
    for old in (each for each in review.old_files if language_of(each.name)):
        sources[old.name] = sources.get(old.name, b"") + b"\n" + old.content
    changed = [path for path in (*review.added, *(each.name for each in review.old_files)) if path in sources]
    reached = _reached([path for path in changed if not is_test(path)], sources)
    sent = [*project.files, *review.old_files]
    count, size = len(sent), sum(len(each.content) for each in sent)
    libraries = _python_packages(root if trusts_virtualenv else Path(os.devnull), reached, sources, is_excluded)
    for into, found in ((project.libraries, libraries), (project.files, _node_packages(root, reached, is_excluded))):
        with suppress(OSError):
            for name, content in found:
                count, size = count + 1, size + len(content)
                if count > MAX_PROJECT_FILES or size > MAX_PROJECT_BYTES:
                    return
                into.add(name=name, content=content)


def _reached(changed: Iterable[str], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that these may import, told by name alone, which errs towards too many."""
    by_name: dict[tuple[bool, str], list[str]] = {}
    for path in (each for each in sources if not is_test(each)):
        place = PurePosixPath(path)
        for name in {place.stem, *([place.parent.name] if place.stem in ("__init__", "index") else ())} - {"__init__"}:
            by_name.setdefault((place.suffix == ".py", name), []).append(path)
    reached, pending = dict[str, bytes](), list(changed)
    while pending:
        if (path := pending.pop()) in reached:
            continue
        reached[path], is_python = sources[path], path.endswith(".py")
        imports = (_PYTHON_IMPORT if is_python else _SPECIFIER).finditer(sources[path])
        words = {word.decode() for each in imports for word in re.findall(rb"[\w-]+", each[0])}
        for word in words | (set(path.split("/")[:-1]) if is_python else set()):
            pending += by_name.pop((is_python, word), ())
    return reached


def _python_packages(
    root: Path, reached: Mapping[str, bytes], sources: Mapping[str, bytes], is_excluded: Callable[[str], bool]
) -> Iterator[tuple[str, bytes]]:
    files = [File(name=path, content=content) for path, content in reached.items() if path.endswith(".py")]
    imported = {
        module.split()[0].split(b".")[0].decode()
        for file in files
        for origin, names in _PYTHON_IMPORT.findall(file.content)
        for module in ([origin] if origin else names.split(b","))
        if module.strip()
    }
    own = {part for path in sources for part in path.split("/")[:2]}
    # Looking through a virtualenv takes longer than the rest of a small review.
    if any(name and not {name, f"{name}.py"} & own for name in imported - sys.stdlib_module_names):
        from counterexample.libraries import libraries_for

        # Under another name, or a module `shop/yaml.py` would pass for the package that it imports.
        texts = [File(name="reached.py", content=each.content) for each in files]
        yield from libraries_for(
            root, [*texts, *(File(name=f"{name.removesuffix('.py')}.py") for name in own)], [], is_excluded
        )


def _node_packages(
    root: Path, reached: Mapping[str, bytes], is_excluded: Callable[[str], bool]
) -> Iterator[tuple[str, bytes]]:
    """Laid out afresh, with no links, so that each is found from where it is required."""
    root, placed = root.resolve(), dict[PurePosixPath, Path]()
    pending = [
        (match[0], (root / path).parent, PurePosixPath(path).parent)
        for path, content in reached.items()
        if not path.endswith(".py")
        for specifier in _SPECIFIER.findall(content)
        if (match := _PACKAGE.match(specifier.decode(errors="replace")))
    ]
    for name, asked_from, copied_to in pending:
        candidates = ((each / "node_modules" / name).resolve() for each in (asked_from, *asked_from.parents))
        real = next((each for each in candidates if (each / "package.json").is_file()), None)
        # A link that leaves node_modules leads to the project's own files, or to what is none of its business.
        if not real or not real.is_relative_to(root) or "node_modules" not in real.relative_to(root).parts:
            continue
        places = [each / "node_modules" / name for each in (copied_to, *copied_to.parents)]
        nearest = next((placed[each] for each in places if each in placed), None)
        place = places[0] if nearest else places[-1]
        if nearest == real or place in placed or is_excluded(name):
            continue
        placed[place] = real
        yield from ((str(place / path), (real / path).read_bytes()) for path in _package_files(real))
        pending += [(each, real, place) for each in _required_by(real)]


def _package_files(package: Path) -> Iterator[str]:
    for folder, folders, names in os.walk(package):
        folders[:] = sorted(each for each in folders if each != "node_modules")
        for file in (Path(folder, name) for name in sorted(names) if not name.endswith(_NOT_RUN)):
            if file.is_file() and not file.is_symlink() and str(file).isprintable():
                yield file.relative_to(package).as_posix()


def _required_by(package: Path) -> list[str]:
    with suppress(ValueError, AttributeError, TypeError):
        manifest = json.loads((package / "package.json").read_bytes())
        kinds = ("dependencies", "optionalDependencies", "peerDependencies")
        return [name for kind in kinds for name in manifest.get(kind, ()) if _PACKAGE.fullmatch(name)]
    return []
