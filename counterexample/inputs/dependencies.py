"""The installed packages that the changed files need. Each jail gets a copy, so no others are sent."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from counterexample.inputs import node_modules
from counterexample.inputs.source_paths import is_test, language_of
from counterexample.limits import MAX_PROJECT_BYTES, MAX_PROJECT_FILES
from counterexample.v1.orchestrator_pb2 import Review
from counterexample.v1.sandbox_pb2 import File

_PYTHON_IMPORT = re.compile(
    rb"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,5000}\)|[\w., \t]+)", re.MULTILINE
)


@dataclass
class _Room:
    files: int
    size: int

    def reserve(self, sizes: Sequence[int]) -> bool:
        """Takes room for all of these files or for none, and says which."""
        if fits := len(sizes) <= self.files and sum(sizes) <= self.size:
            self.files, self.size = self.files - len(sizes), self.size - sum(sizes)
        return fits


def add(review: Review, root: Path, is_excluded: Callable[[str], bool], *, trusts_virtualenv: bool) -> None:
    """Adds the packages that fit in the limits. A function that needs another is then skipped."""
    project = review.project
    sources = {file.name: file.content for file in project.files if language_of(file.name)}
    for old in (file for file in review.old_files if language_of(file.name)):
        sources[old.name] = sources.get(old.name, b"") + b"\n" + old.content
    changed = [path for path in (*review.added, *(file.name for file in review.old_files)) if path in sources]
    reached = _reached([path for path in changed if not is_test(path)], sources)
    sent = [*project.files, *review.old_files]
    room = _Room(MAX_PROJECT_FILES - len(sent), MAX_PROJECT_BYTES - sum(len(file.content) for file in sent))
    libraries = _python_packages(root if trusts_virtualenv else Path(os.devnull), reached, sources, is_excluded)
    with suppress(OSError):
        for name, content in libraries:
            if not room.reserve([len(content)]):
                break
            project.libraries.add(name=name, content=content)
    for name, file in node_modules.files_for(root, reached, is_excluded, room.reserve):
        with suppress(OSError):
            project.files.add(name=name, content=file.read_bytes())


def _reached(changed: Iterable[str], sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Returns the files that the changed ones may import, told by name alone, which errs towards too many."""
    by_name: dict[tuple[bool, str], list[str]] = {}
    for path in (name for name in sources if not is_test(name)):
        place = PurePosixPath(path)
        for name in {place.stem, *([place.parent.name] if place.stem in ("__init__", "index") else ())} - {"__init__"}:
            by_name.setdefault((place.suffix == ".py", name), []).append(path)
    reached, pending = dict[str, bytes](), list(changed)
    while pending:
        if (path := pending.pop()) in reached:
            continue
        is_python = path.endswith(".py")
        reached[path] = node_modules.without_imports_for_tags(path, sources[path])
        imports = (_PYTHON_IMPORT if is_python else node_modules.SPECIFIER).finditer(reached[path])
        words = {word.decode() for statement in imports for word in re.findall(rb"[\w-]+", statement[0])}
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
        from counterexample.inputs.site_packages import libraries_for

        # Under another name, or a module `shop/yaml.py` would pass for the package that it imports.
        texts = [File(name="reached.py", content=file.content) for file in files]
        yield from libraries_for(
            root, [*texts, *(File(name=f"{name.removesuffix('.py')}.py") for name in own)], [], is_excluded
        )
