"""A project's folder: gathering its files for a run, and writing a verified patch back."""

import os
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG
from counterexample.inputs.gathering import Folder
from counterexample.limits import check_project_size
from counterexample.text_files import as_text, read_bytes
from counterexample.v1.orchestrator_pb2 import Project
from counterexample.v1.repair_pb2 import Change


def read_project(folder: str, *, is_commit: bool = False) -> Project:
    """Gathers a project without what git ignores, and with the Python packages that it uses.

    A link shows only a file that is sent.
    """
    from counterexample.inputs.site_packages import libraries_for  # importlib.metadata would slow every command's start

    root = Path(folder)
    if not (root / CONFIG).is_file():
        what = f"{folder} has no {CONFIG}" if root.is_dir() else f"{folder} is not a folder"
        raise InvalidInput(f"{what}; a project is a folder whose {CONFIG} names its rules")
    selection = Folder(root, read_bytes(str(root / CONFIG)), is_commit=is_commit)
    project, size = Project(name=as_text(folder)), 0
    try:
        for path in selection.paths():
            if not path.isprintable():
                raise InvalidInput(f"the file {path!r} has a name that cannot be sent; leave it out with `exclude`")
            file = root / path
            if is_link := file.is_symlink():
                project.symlinks.append(path)
            if selection.sends_target(path) if is_link else file.is_file():
                check_project_size(folder, len(project.files) + 1, size := size + file.stat().st_size)
                project.files.add(name=path, content=file.read_bytes())
                if is_link:
                    target = file.resolve().relative_to(root.resolve())
                    project.link_targets[path] = os.fsencode(target).decode(errors="replace")
        if len(project.files) == 1 and selection.is_ignored_whole:
            raise InvalidInput(f"git ignores every file of {folder}; name those to send with `include` in {CONFIG}")
        for name, content in libraries_for(root, project.files, selection.commands, selection.is_excluded):
            check_project_size(folder, len(project.files) + len(project.libraries) + 1, size := size + len(content))
            project.libraries.add(name=name, content=content)
    except OSError as error:
        raise InvalidInput(f"cannot read {error.filename}: {error.strerror}; leave it out with `exclude`") from None
    return project


def write_changes(root: Path, sent: dict[str, bytes], changes: Iterable[Change]) -> None:
    """Applies all the changes or none, and only if every file is as it was sent, since the verdict was on those."""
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
