"""What the harness has built, kept for later runs: in memory, and on disk where no jailed program can write there."""

import os
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from cachetools import LRUCache

from counterexample import settings
from counterexample.v1.sandbox_pb2 import Isolation

_MEMORY_BYTES, _DISK_BYTES = 64 << 20, 256 << 20
_PROTECTING_LAYERS = ("uid", "landlock", "contree")

_in_memory = LRUCache[str, Mapping[str, bytes]](_MEMORY_BYTES, lambda files: sum(map(len, files.values())))
_lock = threading.Lock()


class BuildCache:
    def __init__(self, isolation: Isolation) -> None:
        is_protected = any(layer.active and layer.name in _PROTECTING_LAYERS for layer in isolation.layers)
        self._folder = settings.builds_folder() if is_protected else None

    def load(self, key: str) -> Mapping[str, bytes]:
        """Returns no files for an entry that is absent or damaged."""
        with _lock:
            files = _in_memory.get(key, {})
        if self._folder and not files:
            with suppress(OSError, BadZipFile), ZipFile(self._folder / key) as archive:
                os.utime(self._folder / key)
                return {name: archive.read(name) for name in archive.namelist()}
        return files

    def save(self, key: str, files: Mapping[str, bytes]) -> None:
        with _lock, suppress(ValueError):  # It is larger than the whole cache.
            _in_memory[key] = files
        if not self._folder:
            return
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as draft, ZipFile(draft, "w") as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
            os.replace(draft.name, self._folder / key)
            _drop_least_recently_used(self._folder)


def _drop_least_recently_used(folder: Path) -> None:
    size = 0
    for entry in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        size += entry.stat().st_size
        if size > _DISK_BYTES:
            entry.unlink()
