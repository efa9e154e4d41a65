"""The one decision of which files are sent, for a folder on disk, a commit or an upload."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from pathlib import Path

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG, parse_config
from counterexample.inputs.git_folders import GitIgnored
from counterexample.inputs.ignore_rules import RULE_FILES, IgnoreRules, Rule, parse_rules
from counterexample.inputs.patterns import matcher
from counterexample.inputs.private_files import is_private

MAX_DEPTH = 100

_NEVER_SENT = {".git", ".hg", ".svn", ".counterexample", "__pycache__", "__MACOSX", ".DS_Store"}
_CLUTTER = re.compile(r"node_modules|\.(?:venv|tox|hypothesis|(?:mypy|pytest|ruff)_cache)")
_VIRTUALENV_MARK = "pyvenv.cfg"


class Selection:
    """Decides what is sent by names and the config alone, which suits the files of a commit.

    Paths are from the root.
    """

    def __init__(self, config: bytes | None = None) -> None:
        """Raises InvalidInput for a config that cannot be read."""
        self.config = parse_config(config)
        include = [pattern.replace("\\", "/").removeprefix("./") for pattern in self.config["include"]]
        self.is_included, self.is_excluded = matcher(include), matcher(self.config["exclude"])
        # Including a folder is no wish to send the keys in it.
        self._is_named = matcher(pattern for pattern in include if is_private(pattern.replace("*", "")))
        self._included_below = [re.split(r"[*?\[]", pattern)[0] for pattern in include]
        self._is_barred, self._is_clutter = cache(self._find_barred), cache(self._find_clutter)
        self._is_ignored = cache(self._find_ignored)

    @property
    def commands(self) -> list[str]:
        """Those of the config's rules, which have not been validated yet."""
        rules = self.config.get("rule")
        return [str(rule.get("command", "")) for rule in rules if type(rule) is dict] if type(rules) is list else []

    def sends(self, path: str) -> bool:
        if path == CONFIG:
            return True
        if self._is_barred(path) or (is_private(path) and not self._is_named(path)):
            return False
        return self.is_included(path) or not self._is_hidden(path, is_folder=False)

    def _enters(self, folder: str) -> bool:
        is_asked_for = self.is_included(folder) or any(start.startswith(f"{folder}/") for start in self._included_below)
        return not self._is_barred(folder) and (is_asked_for or not self._is_hidden(folder, is_folder=True))

    def _is_hidden(self, path: str, is_folder: bool) -> bool:
        return self._is_clutter(path) or (self._is_ignored(path, is_folder) and not self._is_tracked(path))

    def _find_barred(self, path: str) -> bool:
        if path.count("/") > MAX_DEPTH:
            raise InvalidInput(f"{path[:100]!r} is more than {MAX_DEPTH} folders deep; leave it out with `exclude`")
        folder, name = posixpath.split(path)
        return name in _NEVER_SENT or self.is_excluded(path) or bool(folder and self._is_barred(folder))

    def _find_clutter(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return bool((folder and self._is_clutter(folder)) or _CLUTTER.fullmatch(name) or self._is_generated(path))

    def _find_ignored(self, path: str, is_folder: bool) -> bool:
        folder = posixpath.dirname(path)
        return bool(folder and self._is_ignored(folder, True)) or self._has_rule_against(path, is_folder)

    def _has_rule_against(self, path: str, is_folder: bool) -> bool:
        return False

    def _is_tracked(self, path: str) -> bool:
        return False

    def _is_generated(self, path: str) -> bool:
        return False


class Folder(Selection):
    """Decides what is sent of a folder on disk. No link is followed."""

    def __init__(self, root: Path, config: bytes | None = None, *, is_commit: bool = False) -> None:
        """With `is_commit`, the folder was written out from a commit, so git tracks all of it."""
        super().__init__(config)
        self._root, self._home = root.resolve(), settings.home().resolve()
        self._git = None if is_commit else GitIgnored(root)

    def paths(self) -> Iterator[str]:
        """Yields the paths of the files and links that are sent, in order.

        Raises OSError for a folder that cannot be listed.
        """
        pending = [""]
        while pending:
            folder, folders = pending.pop(), []
            with os.scandir(self._root / folder) as listing:
                entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing)
            for name, is_folder in entries:
                path = posixpath.join(folder, name)
                if is_folder and self._enters(path):
                    folders.append(path)
                elif not is_folder and self.sends(path):
                    yield path
            pending += reversed(folders)

    @property
    def is_ignored_whole(self) -> bool:
        """Says whether a rule such as `*` ignores the config and all that lies beside it."""
        names = os.listdir(self._root)
        return len(names) > 1 and all(
            self._is_ignored(name, os.path.isdir(self._root / name)) for name in names if name not in _NEVER_SENT
        )

    def sends_target(self, path: str) -> bool:
        """Says whether the path, once links are followed, is a file that is sent."""
        target = Path(os.path.realpath(self._root / path))
        is_inside = os.path.isfile(target) and target.is_relative_to(self._root)
        return is_inside and self.sends(target.relative_to(self._root).as_posix())

    def _has_rule_against(self, path: str, is_folder: bool) -> bool:
        return self._git is not None and self._git.ignores(path, is_folder)

    def _is_tracked(self, path: str) -> bool:
        return self._git is not None and self._git.is_tracked(path)

    def _is_generated(self, path: str) -> bool:
        """Says whether the path is a virtualenv, or the folder in which we keep the user's other runs."""
        place = self._root / path
        return place == self._home or os.path.exists(place / _VIRTUALENV_MARK)


class Upload(Selection):
    """Decides what is sent of files that are known only by name.

    Nothing says which of them git tracks, so every rule holds.
    """

    def __init__(self, paths: Collection[str], read: Callable[[str], bytes]) -> None:
        """Only files that are named as in DECIDING_FILES are read."""
        super().__init__(read(CONFIG) if CONFIG in paths else None)
        self._paths, self._read = paths, read
        self._rules = IgnoreRules(self._rules_in)

    def _rules_in(self, folder: str) -> Iterator[Rule]:
        for path in (posixpath.join(folder, name) for name in RULE_FILES):
            if path in self._paths:
                yield from parse_rules(path, self._read(path), folder)

    def _has_rule_against(self, path: str, is_folder: bool) -> bool:
        return self._rules.ignores(path, is_folder)

    def _is_generated(self, path: str) -> bool:
        return f"{path}/{_VIRTUALENV_MARK}" in self._paths


# The names of the files whose contents a selection may need.
DECIDING_FILES = (CONFIG, *RULE_FILES)
