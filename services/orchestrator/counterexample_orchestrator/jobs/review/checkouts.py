"""The project before and after the change, with the jails that hold each."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, Self

from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Version
from counterexample_orchestrator.jobs.review.jails import Jail, JailSettings
from counterexample_orchestrator.jobs.review.python.version import PythonVersion


class Copy(NamedTuple):
    """A checkout's files in one language, with their jails. No jail starts before it is needed."""

    version: Version
    jail: Jail
    second_jail: Jail
    # An oracle that was written apart never shares a jail with what it judges.
    for_oracles: Jail


class Libraries(NamedTuple):
    """The installed Python packages that the code needs, and those that only its tests do."""

    for_code: Mapping[str, bytes]
    for_tests: Mapping[str, bytes]


class Checkout:
    def __init__(self, files: Mapping[str, bytes], libraries: Libraries, settings: JailSettings) -> None:
        self.files = files
        # The functions that may be called.
        self._entries: list[Definition] = []
        # The test files whose calls are to be made again.
        self._tests: list[str] = []
        self._libraries = libraries
        self._settings = settings
        self._copies: dict[bool, Copy] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for copy in self._copies.values():
            for jail in (copy.jail, copy.second_jail, copy.for_oracles):
                jail.close()

    def expect_calls(self, functions: Iterable[Definition]) -> None:
        self._entries += functions

    def expect_calls_of(self, tests: Iterable[str]) -> None:
        self._tests += tests

    def jail_for_tests(self, version: Version, request: Mapping[str, Any]) -> Jail:
        """The tests have a jail of their own, since they may write to the project."""
        return Jail(partial(version.recipe_for_tests, request, self._libraries.for_tests), self._settings)

    def with_files(self, files: Mapping[str, bytes]) -> "Checkout":
        checkout = Checkout(files, self._libraries, self._settings)
        checkout._entries, checkout._tests = self._entries, self._tests
        return checkout

    def of(self, path: str) -> Copy:
        is_python = path.endswith(".py")
        if is_python not in self._copies:
            version = self._version(is_python)
            jails = (Jail(partial(version.recipe, is_second), self._settings) for is_second in (False, True, False))
            self._copies[is_python] = Copy(version, *jails)
        return self._copies[is_python]

    def _version(self, is_python: bool) -> Version:
        if is_python:
            own = {path: content for path, content in self.files.items() if "node_modules/" not in path}
            return PythonVersion(own, self._libraries.for_code)
        from counterexample_orchestrator.jobs.review.javascript.version import ScriptVersion  # it loads tree-sitter

        return ScriptVersion(
            self.files, lambda: [entry for entry in self._entries if not entry.path.endswith(".py")], self._tests
        )
