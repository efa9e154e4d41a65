"""What git's ignore rules leave out. Rules that cannot be read stop the gathering, since they may guard a secret."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from counterexample.inputs.patterns import Matcher, glob
from counterexample.limits import check_file_size
from counterexample.text_files import as_utf8, decode_text

# The files that hold a folder's rules, weakest first.
RULE_FILES = (".git/info/exclude", ".gitignore")

_NAMED_CLASS = re.compile(r"\[(?:[^][]*\[:\w+:\])+[^][]*\]")


class Rule(NamedTuple):
    matches: Matcher
    folder: str  # that its pattern starts from
    ignores: bool
    is_for_folders: bool


def parse_rules(name: str, content: bytes, folder: str, ignore_case: bool = False) -> list[Rule]:
    """Reads a file of ignore rules as bytes, as git does, so a file in a code page still works."""
    check_file_size(name, len(content))
    if b"\0" in (lines := as_utf8(content)):
        decode_text(name, content)
    rules = []
    for line in map(os.fsdecode, lines.splitlines()):
        line = line if line.endswith("\\ ") else line.rstrip()
        ignores, pattern = not line.startswith("!"), line.removeprefix("!").removesuffix("/")
        if ignores:  # the library has no [[:digit:]], and a wider rule is the safe mistake
            pattern = _NAMED_CLASS.sub("?", pattern)
        if line.startswith("#") or not pattern or _NAMED_CLASS.search(pattern):
            continue
        with suppress(ValueError, re.error):  # git too passes over a malformed pattern
            matches = glob(re.sub("^[!#]", r"\\\g<0>", pattern.lower() if ignore_case else pattern))
            rules.append(Rule(_in_lower_case(matches) if ignore_case else matches, folder, ignores, line.endswith("/")))
    return rules


class IgnoreRules:
    """Holds the rules of a tree of folders, each read when it is first needed. The top folder's path is empty."""

    def __init__(self, rules_in: Callable[[str], Iterable[Rule]], root: str = "") -> None:
        """The user chose `root`, so rules that ignore that folder as a whole do not count."""
        self._rules_in = rules_in
        self._prefix = f"{root}/" if root else ""
        self._waived: set[Rule] = set()
        self._in_force = cache(self._collect)
        names = root.split("/") if root else []
        for folder in ("/".join(names[: depth + 1]) for depth in range(len(names))):
            while (rule := self._deciding(folder, is_folder=True)) and rule.ignores:
                self._waived.add(rule)

    def ignores(self, path: str, is_folder: bool) -> bool:
        """Says whether a rule ignores the path, which is from the root.

        The caller asks about the folders above it too.
        """
        rule = self._deciding(self._prefix + path, is_folder)
        return bool(rule and rule.ignores)

    def _deciding(self, path: str, is_folder: bool) -> Rule | None:
        for rule in self._in_force(posixpath.dirname(path)):
            within = path[len(rule.folder) + 1 :] if rule.folder else path
            if (is_folder or not rule.is_for_folders) and rule.matches(within) and rule not in self._waived:
                return rule
        return None

    def _collect(self, folder: str) -> list[Rule]:
        """Returns the rules that hold in a folder, strongest first."""
        outer = self._in_force(posixpath.dirname(folder)) if folder else []
        own = list(self._rules_in(folder))
        return own[::-1] + outer if own else outer


def _in_lower_case(matches: Matcher) -> Matcher:
    return lambda path: matches(path.lower())
