"""Compiling, with a cache of builds by content.

The cache is in memory and each run gets a copy, so no run can change what another is given.
"""

import hashlib
import threading
from concurrent.futures import Future
from typing import NamedTuple

from cachetools import LRUCache

from counterexample_sandbox.jail import trees
from counterexample_sandbox.jail.client import Jail
from counterexample_sandbox.jail.messages import Ending, Limits
from counterexample_sandbox.jail.trees import Tree
from counterexample_sandbox.languages.installed import Installed

_LEAST_WEIGHT = 128 << 10  # so that small builds too fill the cache soon, and memory then stays level


class Build(NamedTuple):
    files: Tree
    output: bytes = b""
    ending: Ending | None = None  # of the compiler, where there is one
    was_cached: bool = False

    @property
    def succeeded(self) -> bool:
        return self.ending is None or self.ending.succeeded


class Builder:
    def __init__(self, jail: Jail, limits: Limits, cache_bytes: int) -> None:
        self._jail = jail
        self._limits = limits
        self._cache = LRUCache[bytes, Build](cache_bytes, _weight)
        self._under_way: dict[bytes, Future[Build]] = {}
        self._lock = threading.Lock()

    def build(self, language: Installed, files: Tree, options: str, fallback: str = "") -> Build:
        """What the compiler refuses is tried again with `fallback` before the options."""
        if not language.needs_compiling(files):
            return Build(files)
        if not self._cache.maxsize:
            return self._compile(language, files, options, fallback)
        key, ours = _key(language, files, options, fallback), Future[Build]()
        with self._lock:
            if cached := self._cache.get(key):
                return cached._replace(was_cached=True)
            first = self._under_way.setdefault(key, ours)
        if first is not ours:  # a batch of test cases brings one source many times at once
            return first.result()._replace(was_cached=True)
        try:
            ours.set_result(self._compile(language, files, options, fallback))
        except Exception as error:
            ours.set_exception(error)
        with self._lock:
            del self._under_way[key]
            build = ours.result()
            # A failure may have come from a busy machine or a full disk.
            if build.succeeded and _weight(build) <= self._cache.maxsize:
                self._cache[key] = build
        return build

    def _compile(self, language: Installed, files: Tree, options: str, fallback: str) -> Build:
        done = language.compile(self._jail, files, options, self._limits)
        if fallback and done.ending.reason == "exited" and done.ending.exit_code:
            again = language.compile(self._jail, files, f"{fallback} {options}", self._limits)
            done = again if again.ending.succeeded else done
        return Build(done.files, done.stdout, done.ending)


def _key(language: Installed, files: Tree, *options: str) -> bytes:
    contents = {
        name: hashlib.sha256(file).digest() if isinstance(file, bytes) else file for name, file in files.items()
    }
    return hashlib.sha256(
        ascii((language.tools, language.language.compile, options, sorted(contents.items()))).encode()
    ).digest()


def _weight(build: Build) -> int:
    return max(_LEAST_WEIGHT, trees.size(build.files) + len(build.output))
