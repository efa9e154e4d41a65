"""A project's folder: gathering its files for a run, and writing a verified patch back."""

import os
import re
import stat
import subprocess
import tempfile
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.libraries import libraries_for
from counterexample.limits import check_project_size
from counterexample.text_files import plain_spaces, read_settings_file
from counterexample.v1.orchestrator_pb2 import Project
from counterexample.v1.repair_pb2 import Change

CONFIG = "counterexample.toml"

_NEVER_SENT = {".git", ".hg", ".svn", ".counterexample", "__pycache__"}
_UNLESS_INCLUDED = {"node_modules", ".tox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".env"}
_WILDCARDS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def matcher(patterns: Iterable[str]) -> Callable[[str], bool]:
    """From the project's root. `*` stays within a folder and `**` does not; a folder's name covers all in it."""
    forms = []
    for pattern in patterns:
        plain = re.sub(r"\*{3,}", "**", pattern.replace("\\", "/").removeprefix("./").strip("/"))
        parts = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"(?:\*\*/)+", "**/", plain))
        below = "" if "*" in plain.rpartition("/")[2] else "(?:/.*)?"
        forms.append(
            ".*" if plain == "." else "".join(_WILDCARDS.get(each) or re.escape(each) for each in parts) + below
        )
    compiled = re.compile("|".join(forms) or "(?!)", re.DOTALL)
    return lambda path: bool(compiled.fullmatch(path))


def read_project(folder: str) -> Project:
    """Without what git ignores, and with the Python packages that it uses. No link is followed out of the folder."""
    root = Path(folder)
    if not (root / CONFIG).is_file():
        what = f"{folder} has no {CONFIG}" if root.is_dir() else f"{folder} is not a folder"
        raise InvalidInput(f"{what}; a project is a folder whose {CONFIG} names its rules")
    settings = _settings(root)
    is_excluded = matcher(_strings(settings, "exclude"))
    project, size = Project(name=folder.encode(errors="replace").decode()), 0
    try:
        for path in paths_in(root, _strings(settings, "include"), is_excluded):
            file = root / path
            if file.is_symlink():
                project.symlinks.append(path)
            if file.is_file() and file.resolve().is_relative_to(root.resolve()):
                check_project_size(folder, len(project.files) + 1, size := size + file.stat().st_size)
                project.files.add(name=path, content=file.read_bytes())
                if file.is_symlink():
                    project.link_targets[path] = os.fsencode(file.resolve().relative_to(root.resolve())).decode(
                        errors="replace"
                    )
        rules = settings.get("rule")
        commands = (
            [str(each.get("command", "")) for each in rules if isinstance(each, dict)] if type(rules) is list else []
        )
        for name, content in libraries_for(root, project.files, commands, is_excluded):
            check_project_size(folder, len(project.files) + len(project.libraries) + 1, size := size + len(content))
            project.libraries.add(name=name, content=content)
    except OSError as error:
        raise InvalidInput(f"cannot read {error.filename}: {error.strerror}; leave it out with `exclude`") from None
    return project


def write_changes(root: Path, sent: dict[str, bytes], changes: Iterable[Change]) -> None:
    """All or none, and only if every file is still as it was sent, since the verdict was on those."""
    changes = list(changes)
    for path, content in sent.items():
        with suppress(OSError):
            if (root / path).read_bytes() == content:
                continue
        raise InvalidInput(f"nothing was applied, since {path} has changed meanwhile; run it again")
    for change in changes:
        if change.path not in sent or (root / change.path).resolve() != root.resolve() / change.path:
            raise InvalidInput(f"nothing was applied, since {change.path} is a link, or not among the files sent")
    drafts = {}
    try:
        for change in changes:
            target = root / change.path
            descriptor, drafts[target] = tempfile.mkstemp(dir=target.parent, prefix=".counterexample-")
            with open(descriptor, "wb") as draft:
                draft.write(change.content)
                os.fchmod(descriptor, stat.S_IMODE((status := target.stat()).st_mode))
                with suppress(PermissionError):
                    os.fchown(descriptor, status.st_uid, status.st_gid)
        for target in list(drafts):
            os.replace(drafts.pop(target), target)
    except OSError as error:
        raise InvalidInput(f"cannot write {error.filename}: {error.strerror}") from None
    finally:
        for left in drafts.values():
            os.unlink(left)


def _settings(root: Path) -> dict[str, Any]:
    """The orchestrator validates it, and says what is wrong."""
    with suppress(ValueError, RecursionError):
        return tomllib.loads(plain_spaces(read_settings_file(str(root / CONFIG))))
    return {}


def _strings(settings: dict[str, Any], key: str) -> list[str]:
    given = settings.get(key)
    return [each for each in given if isinstance(each, str)] if isinstance(given, list) else []


def paths_in(root: Path, include: list[str], is_excluded: Callable[[str], bool]) -> Iterator[str]:
    is_included, ignored = matcher(include), _ignored_by_git(root)
    wanted_below = [each.split("*")[0] for each in include]
    for folder, folders, names in os.walk(root):
        prefix = "" if Path(folder) == root else f"{Path(folder).relative_to(root).as_posix()}/"
        for name in sorted([*folders, *names]):
            path, place = prefix + name, Path(folder, name)
            is_folder = name in folders and not place.is_symlink()
            is_clutter = name in _UNLESS_INCLUDED or (is_folder and (place / "pyvenv.cfg").exists())
            is_hidden = is_clutter or any(path[: end.start()] in ignored for end in re.finditer("/|$", path))
            is_asked_for = is_included(path) or (
                is_folder and any(each.startswith(f"{path}/") for each in wanted_below)
            )
            is_sent = path == CONFIG or not (
                name in _NEVER_SENT or is_excluded(path) or (is_hidden and not is_asked_for)
            )
            if is_folder and not is_sent:
                folders.remove(name)
            elif is_sent and not is_folder:
                if not path.isprintable():
                    raise InvalidInput(f"the file {path!r} has a name that cannot be sent; leave it out with `exclude`")
                yield path
        folders.sort()


def _ignored_by_git(root: Path) -> set[str]:
    # A repository's own configuration can name a program to run as the monitor.
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard"]
    with suppress(OSError, subprocess.SubprocessError):
        listed = subprocess.run([*command, "--directory"], cwd=root, capture_output=True, check=True, timeout=60).stdout
        ignored = {each.rstrip("/") for each in os.fsdecode(listed).split("\0")}
        return set() if {".", CONFIG} & ignored else ignored  # a project within an ignored folder is still a project
    return set()
