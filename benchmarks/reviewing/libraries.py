"""The libraries, fetched from PyPI: each as it is installed, and its source distribution for its tests."""

import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple


class Library(NamedTuple):
    name: str
    version: str
    modules: tuple[str, ...]
    tests: tuple[str, ...]
    needed_by_tests: tuple[str, ...] = ()


_HUMANIZE, _BOLTONS = ("filesize", "lists", "number", "time"), ("formatutils", "iterutils", "mathutils", "strutils")
LIBRARIES = (
    Library("inflection", "0.5.1", ("inflection",), ("test_inflection.py",)),
    Library(
        "humanize",
        "4.12.3",
        tuple(f"humanize.{module}" for module in _HUMANIZE),
        tuple(f"tests/test_{module}.py" for module in _HUMANIZE),
        ("freezegun==1.5.2",),
    ),
    Library(
        "boltons",
        "25.0.0",
        tuple(f"boltons.{module}" for module in _BOLTONS),
        tuple(f"tests/test_{module}.py" for module in _BOLTONS),
    ),
)


def fetch(library: Library, folder: Path) -> None:
    if (folder / "source").is_dir():
        return
    wanted = f"{library.name}=={library.version}"
    _pip("install", "--no-deps", "--no-compile", "--upgrade", "--target", folder / "installed", wanted)
    if library.needed_by_tests:
        _pip("install", "--upgrade", "--target", folder / "tools", *library.needed_by_tests)
    _pip("download", "--no-deps", "--no-binary", library.name, "--dest", folder, wanted)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        # Debian 12's Python has no `filter`.
        files = [member for member in archive if member.isfile() and {"", ".."}.isdisjoint(member.name.split("/"))]
        archive.extractall(folder / "source", files)


def _pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments], check=True)
