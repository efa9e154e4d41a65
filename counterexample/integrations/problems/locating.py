"""Finding a problem on the user's disk: where --problem points, or beside a solution."""

import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.integrations.problems import folders, reading, samples
from counterexample.integrations.problems.files import MAX_READ_BYTES, Entry, LazyFiles, in_archive, in_folder
from counterexample.integrations.problems.parts import ROLES, Problem
from counterexample.text_files import as_text

RECORD_ENDING = ".problem.json"

_SAMPLE_FOLDERS = re.compile(r"tests?|samples?|test_?cases|\.cph", re.I)
_SOLUTION_FOLDERS = ("submissions", "solutions", "sol")
_HEADER = re.compile(r"[^/]+\.(?:h|hh|hpp)")


class Located(NamedTuple):
    problem: Problem
    # The folder that it was read from, with the files that were looked at. An archive or a site has none.
    folder: Path | None = None
    paths: tuple[str, ...] = ()
    # Those whose contents were needed. The rest may be an attack's own output, which must not set off another.
    read_paths: tuple[str, ...] = ()


def at(path: Path) -> Located:
    """Takes a folder, a package's manifest, an archive or one file."""
    name = as_text(str(path))
    if path.name in reading.MANIFESTS and path.is_file():
        return at(path.parent)
    if path.is_dir():
        return _read(path, _with_shared_headers(path, in_folder(path)))
    if path.suffix.lower() in reading.ARCHIVES:
        return Located(reading.read_problem(in_archive(name, path)))
    try:
        with path.open("rb") as file:  # It may be a pipe, which has no size.
            content = file.read(MAX_READ_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {name}: {error.strerror}") from None
    problem = reading.read_problem(LazyFiles({as_text(path.name): Entry(len(content), lambda: content)}))
    if problem.attack.HasField("problem"):
        problem.attack.problem.name = name
    return Located(problem, path.parent, (path.name,), (path.name,))


def beside(solution: Path, *, needs_samples: bool = True) -> Located | None:
    """Finds the package that holds the solution, or the samples that a contest tool has saved for it.

    In a folder with several solutions, only files that are named after this one count.
    """
    folder = solution.parent
    for depth, above in enumerate(solution.resolve().parents[:4]):
        is_its_place = not depth or solution.resolve().relative_to(above).parts[0] in _SOLUTION_FOLDERS
        if is_its_place and _is_package(above):
            return at(above if depth else folder)
    try:
        files = in_folder(folder, lambda path: _SAMPLE_FOLDERS.fullmatch(path) or path == solution.stem)
    except InvalidInput:  # A folder that is huge or closed to us is not one problem's, and must not stop the attack.
        return None
    stem, name = re.escape(solution.stem), re.escape(solution.name)
    records = [path for path in files if re.fullmatch(rf"\.cph/\.?{name}_\w+\.prob|{stem}{RECORD_ENDING}", path)]
    pairs = samples.pairs(files)
    own = [pair for pair in pairs if re.match(rf"(?:[^/]+/)?{stem}(?:[-_./]|(?<!\d)\d)", pair.input, re.I)]
    is_alone = {Path(path).stem for path in files if _is_solution(path)} <= {solution.stem}
    pairs = own or [pair for pair in pairs if is_alone and pair.answer and not records]
    if needs_samples and not (records or pairs):
        return None
    # CPH leaves its old record behind when a folder is moved.
    chosen = sorted(records, key=lambda path: (folder / path).stat().st_mtime)[-1:]
    chosen += [path for pair in pairs for path in pair if path]
    pages = [path for path in files if re.fullmatch(rf"{stem}\.(?:md|html?|tex)", path)]
    chosen += pages
    if is_alone:
        chosen += [path for path in files if _has_a_role(path, is_stated=bool(pages)) and path != solution.name]
    own_files = LazyFiles({path: files.entries[path] for path in chosen})
    return _read(folder, own_files, is_one_problem=True) if chosen else None


def _is_package(folder: Path) -> bool:
    signs = (("problem.yaml", "data"), ("problem.xml", "files"), ("info.toml", "verifier.cpp"))
    return any(all((folder / name).exists() for name in names) for names in signs)


def _is_solution(path: str) -> bool:
    return bool(re.fullmatch(f"[^/]+{folders.PROGRAM}", path)) and not _has_a_role(path)


def _has_a_role(path: str, *, is_stated: bool = False) -> bool:
    patterns = (*folders.NAMES.values(), _HEADER, *([] if is_stated else [folders.STATEMENT]))
    return any(pattern.fullmatch(path) for pattern in patterns)


def _with_shared_headers(folder: Path, files: LazyFiles) -> LazyFiles:
    """Library Checker keeps testlib.h and others two levels above each problem."""
    common = folder.resolve().parent.parent / "common"
    if not ("info.toml" in files and common.is_dir()):
        return files
    shared = {f"common/{path}": entry for path, entry in in_folder(common).entries.items() if _HEADER.fullmatch(path)}
    return LazyFiles({**shared, **files.entries})


def _read(folder: Path, found: LazyFiles, *, is_one_problem: bool = False) -> Located:
    read_paths = set[str]()

    def read(path: str) -> bytes:
        read_paths.add(path)
        return found.entries[path].read()

    files = LazyFiles({path: entry._replace(read=partial(read, path)) for path, entry in found.entries.items()})
    problem = folders.read(files) if is_one_problem else reading.read_problem(files)
    for file in (getattr(problem.attack, role) for role in ROLES if not problem.is_package):
        if file.name in files:  # Messages then name it as the user would.
            file.name = as_text(str(folder / file.name))
    return Located(problem, folder, tuple(files), tuple(sorted(read_paths)))
