"""The files under repair, and which of them may change."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

Files = Mapping[str, bytes]


class Workspace(NamedTuple):
    files: Files  # as they came
    is_editable: Callable[[str], bool]
    symlinks: frozenset[str] = frozenset()
    goal: str = ""
    link_targets: Mapping[str, str] = {}

    def as_on_disk(self, files: Files) -> Files:
        """With each link showing what its target now holds, or gone with it."""
        links = {link: target for link, target in self.link_targets.items() if link in files and target in self.files}
        kept = {path: content for path, content in files.items() if path not in links}
        return kept | {link: files[target] for link, target in links.items() if target in files}

    def refusal(self, path: str) -> str:
        """Why this path may not be changed, if it may not."""
        parts = path.split("/")
        if {"", ".", ".."} & set(parts) or re.match(r"~|[A-Za-z]:|.*[\\\0]", path):
            return f"{path} is outside the project; give paths from its root"
        if any("/".join(parts[:end]) in self.symlinks for end in range(1, len(parts) + 1)):
            return f"{path} is a symbolic link, or lies behind one, and cannot be edited"
        return "" if self.is_editable(path) else f"{path} is protected"


def fingerprint(files: Files) -> str:
    whole = hashlib.sha256()
    for path in sorted(files):
        whole.update(path.encode() + b"\0" + hashlib.sha256(files[path]).digest())
    return whole.hexdigest()[:16]
