"""The files under repair, and which of them may change."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.v1.sandbox_pb2 import File
from counterexample_orchestrator.languages.scripts import OWN_FOLDER

Files = Mapping[str, bytes]


class Workspace(NamedTuple):
    files: Files  # as they came
    is_editable: Callable[[str], bool]
    symlinks: frozenset[str] = frozenset()
    goal: str = ""
    link_targets: Mapping[str, str] = {}
    # They judge a patch, and no model may see them.
    hidden: frozenset[str] = frozenset()

    def as_on_disk(self, files: Files) -> Files:
        """Returns the files with each link showing what its target now holds, or gone with it."""
        links = {link: target for link, target in self.link_targets.items() if link in files and target in self.files}
        kept = {path: content for path, content in files.items() if path not in links}
        return kept | {link: files[target] for link, target in links.items() if target in files}

    def refusal(self, path: str) -> str:
        """Says why this path may not be changed, if it may not."""
        parts = path.split("/")
        if {"", ".", ".."} & set(parts) or re.match(r"~|[A-Za-z]:|.*[\\\0]", path):
            return f"{path} is outside the project; give paths from its root"
        if any("/".join(parts[:end]) in self.symlinks for end in range(1, len(parts) + 1)):
            return f"{path} is a symbolic link, or lies behind one, and cannot be edited"
        return "" if self.is_editable(path) else f"{path} is protected"


def by_path(sent: Iterable[File]) -> Files:
    files = {}
    for file in sent:
        parts = file.name.split("/")
        if {"", ".", ".."} & set(parts) or "\0" in file.name or parts[0] == OWN_FOLDER or file.name in files:
            raise InvalidInput(f"{file.name[:200]!r} is not a plain relative path, or is given twice")
        files[file.name] = file.content
    return files


def fingerprint(files: Files) -> str:
    whole = hashlib.sha256()
    for path in sorted(files):
        whole.update(path.encode() + b"\0" + hashlib.sha256(files[path]).digest())
    return whole.hexdigest()[:16]
