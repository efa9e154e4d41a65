"""The [review] table of counterexample.toml, and the patterns that name functions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG, parse_config
from counterexample.inputs.patterns import matcher
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.spec.files import plain_spaces_outside_strings

_MOST_PATTERNS, _LONGEST_PATTERN = 500, 500
_PATTERN = re.compile(r"([^:]*)(?::([^:@]+)(?:@([0-9a-f]{8}))?)?")


class Patterns:
    """Each is PATH, PATH:FUNCTION, or PATH:FUNCTION@VERSION for that version of its code alone."""

    def __init__(self, given: object, what: str) -> None:
        if not (isinstance(given, list) and all(isinstance(pattern, str) for pattern in given)):
            raise InvalidInput(f'{what} must be a list of strings, such as ["src/shop.py:total"]')
        if len(given) > _MOST_PATTERNS or any(len(pattern) > _LONGEST_PATTERN for pattern in given):
            raise InvalidInput(f"{what} may have {_MOST_PATTERNS} patterns of {_LONGEST_PATTERN} characters")
        self._patterns = []
        for pattern in given:
            if not (pattern.strip() and (match := _PATTERN.fullmatch(pattern.strip()))):
                raise InvalidInput(f"{what}: {pattern!r} is not PATH, PATH:FUNCTION or PATH:FUNCTION@VERSION")
            self._patterns.append((matcher([match[1] or "."]), match[1], match[2], match[3]))

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def has_file(self, path: str) -> bool:
        """Says whether a pattern covers the whole file."""
        return any(has_path(path) and not function for has_path, _, function, _ in self._patterns)

    def may_be_in(self, path: str) -> bool:
        """Says whether a pattern could name one of the file's functions. A bare name could be in any file."""
        return any(has_path(path) or given.isidentifier() for has_path, given, _, _ in self._patterns)

    def __contains__(self, subject: ChangedFunction) -> bool:
        new = subject.new
        for has_path, path, function, version in self._patterns:
            if not function and path in (new.name, new.own_name):  # a bare name
                return True
            is_named = not function or fnmatchcase(new.name, function) or new.owner == function
            if has_path(new.path) and is_named and version in (None, subject.fingerprint):
                return True
        return False


class Config(NamedTuple):
    accept: Sequence[Patterns]
    skip: Patterns
    require: Sequence[tuple[Patterns, Sequence[str]]]

    def accepts(self, subject: ChangedFunction) -> bool:
        return any(subject in entry for entry in self.accept)

    def requirements(self, subject: ChangedFunction) -> list[str]:
        return [condition for patterns, conditions in self.require if subject in patterns for condition in conditions]


def parse(content: bytes, accepted: Iterable[str]) -> Config:
    """The file's other tables are for other jobs."""
    table = parse_config(content, plain_spaces_outside_strings).get("review", {})
    where = f"{CONFIG}, [review]"
    keys = ", ".join(Config._fields)
    if not isinstance(table, dict):
        raise InvalidInput(f"{where}: it must be a table; its keys are {keys}")
    if odd := table.keys() - {*Config._fields}:
        raise InvalidInput(f"{where}: it has no key {min(odd)[:50]!r}; its keys are {keys}")
    accept = [Patterns(table.get("accept", []), f"{where}: accept"), Patterns(list(accepted), "--accept")]
    return Config(accept, Patterns(table.get("skip", []), f"{where}: skip"), _required(table.get("require", {}), where))


def _required(table: object, where: str) -> list[tuple[Patterns, Sequence[str]]]:
    lists = table.values() if isinstance(table, Mapping) and len(table) <= _MOST_PATTERNS else [None]
    if not (
        isinstance(table, Mapping)
        and all(type(listed) is list and all(type(one) is str for one in listed) for listed in lists)
    ):
        raise InvalidInput(
            f'{where}: require must be a table of up to {_MOST_PATTERNS} lists, such as "a.py:f" = ["n >= 0"]'
        )
    return [(Patterns([pattern], f"{where}: require"), conditions) for pattern, conditions in table.items()]
