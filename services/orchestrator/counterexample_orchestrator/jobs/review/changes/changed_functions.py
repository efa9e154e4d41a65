"""The functions that a change touched, each with its old version."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.inputs.source_paths import is_test, language_of
from counterexample.text_files import decode_text
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Outline, Version, words_in

_LEAST_LIKENESS = 0.75
_MOST_COMPARISONS = 2000
_MOST_IMPORTERS = 50
# A Python function that was still to be written.
_STUB = re.compile(r"^(?:async )?def .*:\n    (?:raise NotImplementedError\b.*|\.\.\.)\Z", re.MULTILINE)
# Without a method of one of these names, the language does something else in its place.
_SUPPLIED = {*dir(object), "__bool__", "__contains__", "__iter__", "__reversed__", "__copy__", "__deepcopy__"}
_SUPPLIED |= {"__setstate__", "toString", "toJSON", "valueOf"}
_OF_CONTAINERS = {name for kind in (dict, list, set, str) for name in dir(kind)}
_TOKEN = re.compile(r"\w+|\S")


class ChangedFunction(NamedTuple):
    new: Definition
    old: Definition | None
    # For one whose own text is as it was: what it uses that has changed.
    cause: Definition | None = None

    @property
    def key(self) -> str:
        return f"{self.new.path}:{self.new.name}"

    @property
    def language(self) -> str:
        return language_of(self.new.path)

    @property
    def fingerprint(self) -> str:
        return digest(self.new.code, self.cause.code if self.cause else "")[:8]

    @property
    def changed_line(self) -> int:
        if self.cause or not self.old or self.new.is_removed:
            return self.new.line
        before, after = ([line.strip() for line in definition.text.split("\n")] for definition in (self.old, self.new))
        edits = (opcode for opcode in SequenceMatcher(None, before, after, autojunk=False).get_opcodes())
        prose = {"", *map(str.strip, self.new.documentation.split("\n"))}
        lines = (at for kind, _, _, start, end in edits if kind != "equal" for at in range(start, max(end, start + 1)))
        is_prose = [line.strip("\"'") in prose or line.startswith(("#", "//")) for line in after]
        is_code = (at for at in lines if at >= len(after) or not is_prose[at])
        return min(self.new.first + next(is_code, self.new.line - self.new.first), self.new.last)


class Change:
    def __init__(self, paths: Sequence[str], versions: Callable[[str], tuple[Version, Version]]) -> None:
        """`paths` are those that differ. `versions` gives the old and the new project for a path's language."""
        # By path, why a file cannot be read.
        self.unreadable: dict[str, str] = {}
        self._versions = versions
        self._changed_values: list[Definition] = []
        self._paths = [path for path in paths if language_of(path) and not is_test(path)]

    def subjects(self) -> list[ChangedFunction]:
        found, fresh, gone, values = list[ChangedFunction](), list[Definition](), list[Definition](), list[Definition]()
        removed = list[Definition]()
        for path in self._paths:
            if outlines := self._outlines(path):
                old, new = (outline.definitions for outline in outlines)
                gone += [definition for name, definition in old.items() if definition.is_function and name not in new]
                removed += [definition for name, definition in old.items() if name not in new] if new else []
                for name, definition in new.items():
                    if name not in old or (definition.is_function and not old[name].is_function):
                        fresh += [definition] if definition.is_function else []
                    elif definition.text != old[name].text and definition.code != old[name].code:
                        before = None if _STUB.search(old[name].code) else old[name]
                        found += [ChangedFunction(definition, before)] if definition.is_function else []
                        values += [] if definition.is_function else [definition]
        self._changed_values = values
        found += filter(self._may_differ, _with_predecessors(fresh, gone))
        found += filter(None, map(self._left_to_inherit, gone))
        affected = (user for value in values for user in (*self.users_of(value), *self._importers_of(value)))
        left_behind = (user for name in removed for user in self.users_of(name))
        unique = {subject.key: subject for subject in (*left_behind, *affected, *found)}
        return sorted(unique.values(), key=lambda subject: (subject.new.path, subject.new.line))

    def scripts(self, subjects: Sequence[ChangedFunction]) -> dict[str, str]:
        """Returns, by path, the changed code outside any function that no call will run or depend on."""
        loaded = {definition.path for subject in subjects for definition in (subject.new, subject.cause) if definition}
        found = {}
        for path in self._paths:
            old, new = self._versions(path)
            # A build script's version changes with every release.
            if path not in loaded and path not in self.unreadable and not path.endswith("setup.py"):
                before = old.script(path) if isinstance(_outline(old, path), Outline) else set()
                # A table that a statement hands on, as to a registry, is read by code that its name does not lead to.
                handed_on = words_in(" ".join(now := new.script(path)))
                values = (value for value in self._changed_values if value.path == path)
                if now - before or any(value.own_name in handed_on for value in values):
                    found[path] = f"{path} changes only code outside its functions, which a review does not run"
        return found

    def users_of(self, changed: Definition, path: str = "") -> Iterator[ChangedFunction]:
        """Returns the unchanged functions that name the definition, or name a value that is made from it."""
        if not (outlines := self._outlines(path or changed.path)):
            return
        old, new = (outline.definitions for outline in outlines)
        for name in (names := [changed.own_name]):
            for user in (user for user in new.values() if name in user.text and name in user.mentions):
                if not user.is_function:
                    names += [] if user.own_name in names else [user.own_name]
                elif user.name in old and user.code == old[user.name].code:
                    yield ChangedFunction(user, old[user.name], changed)

    def _left_to_inherit(self, old: Definition) -> ChangedFunction | None:
        """Calls of a removed method go on working, in another way, if the language or a base class supplies one."""
        version, kind = self._versions(old.path)[1], re.escape(old.owner.rpartition(".")[2])
        siblings = [
            one for one in version.outline(old.path).definitions.values() if old.owner and one.owner == old.owner
        ]
        has_bases = re.search(rf"\bclass {kind}(?:\((?!object\))|\b[^{{\n]*\bextends\b)", version.source(old.path))
        defined = re.compile(
            rb"(?m)^\s+(?:(?:async|def|get|public|protected) )*%s\(.*[:{(]$" % re.escape(old.own_name.encode())
        )
        sources = (content for path, content in version.files.items() if language_of(path) and not is_test(path))
        is_inherited = has_bases and (old.own_name in _OF_CONTAINERS or any(map(defined.search, sources)))
        if not siblings or not (old.own_name in _SUPPLIED or is_inherited):
            return None
        line = min(sibling.line for sibling in siblings)
        absent = replace(old, text="", normalise=str, line=line, first=0, last=0, documentation="", is_removed=True)
        return ChangedFunction(absent, old)

    def _may_differ(self, subject: ChangedFunction) -> bool:
        """A function that was only moved may have left an import or a constant behind."""
        new, old = subject.new, subject.old
        if not old or old.code != new.code:
            return True
        before, after = (
            {
                name: definition.code
                for name, definition in version.outline(path).definitions.items()
                if name in new.mentions
            }
            for version, path in zip(self._versions(new.path), (old.path, new.path), strict=True)
        )
        return not before.items() <= after.items()

    def _importers_of(self, value: Definition) -> Iterator[ChangedFunction]:
        files, name = self._versions(value.path)[1].files, value.own_name.encode()
        module = re.sub(r"/(?:__init__|index)$", "", value.path.rpartition(".")[0]).rpartition("/")[2].encode()
        imports = re.compile(rb"\b(?:from|import|require)\b.{0,200}\b%s\b" % re.escape(module))
        paths = [
            path
            for path, content in files.items()
            if path != value.path and path.endswith(".py") == value.path.endswith(".py") and language_of(path)
            if not is_test(path) and name in content and imports.search(content)
        ]
        for path in paths[:_MOST_IMPORTERS]:
            yield from self.users_of(value, path)

    def _outlines(self, path: str) -> tuple[Outline, Outline] | None:
        before, after = (_outline(version, path) for version in self._versions(path))
        if isinstance(after, Outline):
            return before if isinstance(before, Outline) else Outline(()), after
        if path in self._paths:
            self.unreadable[path] = after
        return None


def _outline(version: Version, path: str) -> Outline | str:
    """Returns the file's outline, or why there is none."""
    try:
        outline = version.outline(path)
        if not outline.definitions:
            decode_text(path, version.files.get(path, b""))
    except InvalidInput as error:
        return str(error)
    return outline


def _with_predecessors(fresh: Sequence[Definition], gone: list[Definition]) -> Iterator[ChangedFunction]:
    """A function that was moved keeps its name, and one that was renamed keeps most of its code."""
    moved = {}
    for new in fresh:
        namesakes = [old for old in gone if old.name == new.name and _are_akin(old, new)]
        if len(namesakes) == 1 and (new.owner or _likeness(namesakes[0], new) > _LEAST_LIKENESS / 2):
            moved[new] = gone.pop(gone.index(namesakes[0]))
    comparisons = _MOST_COMPARISONS
    for new in fresh:
        old = moved.get(new)
        if not old and comparisons > 0:
            rivals = [definition for definition in gone if definition.path == new.path and _are_akin(definition, new)]
            comparisons -= len(rivals)
            old = max(rivals, key=lambda candidate: _likeness(candidate, new), default=None)
            old = gone.pop(gone.index(old)) if old and _is_renamed(old, new) else None
        yield ChangedFunction(new, old)


def _is_renamed(old: Definition, new: Definition) -> bool:
    """Short functions look alike, so `add` must not pass for the old version of `subtract`: only names may differ."""
    one, other = (_TOKEN.findall(definition.code) for definition in (old, new))
    if len(one) == len(other):
        swaps = {pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]}
        if {(old.own_name, new.own_name)} >= swaps:
            return True
    return len(one) > 60 and _likeness(old, new) > _LEAST_LIKENESS and old.documentation == new.documentation


def _are_akin(old: Definition, new: Definition) -> bool:
    return bool(old.owner) == bool(new.owner) and old.path.endswith(".py") == new.path.endswith(".py")


def _likeness(old: Definition, new: Definition) -> float:
    one, other = (_TOKEN.findall(definition.code)[:1000] for definition in (old, new))
    return SequenceMatcher(None, one, other, autojunk=False).ratio()
