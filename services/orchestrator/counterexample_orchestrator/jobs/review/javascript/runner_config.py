"""What a project's configuration of Jest, Vitest, Mocha, Vite or Babel says of its tests and its imports.

Most of these files are programs, so they are read for their plain entries and never run.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

from counterexample_orchestrator.jobs.review.changes.outlines import text_of

_FILE = re.compile(
    r"package\.json|(?:jest|vite(?:st)?|babel)\.config\.\w+|\.(?:mocha|babel)rc(?:\.\w+)?|test/mocha\.opts"
)
_SETUP = re.compile(r"""(?:setupFiles\w*["']?\s*:|require["']?\s*:|--require|--file)\s*(\[[^]]{0,1000}\]|\S+)""")
_PATH = re.compile(r"[\w./<>-]+")
_ALIASES = re.compile(r"""\b(?:alias|moduleNameMapper)["']?\s*:\s*\{([^{}]{0,5000})\}""")
_ALIAS = re.compile(r"""(?:^|,)\s*["']?([^"'\s:,]+)["']?\s*:[^"']{0,80}["']([^"'\n]+)["']""")
_GLOBALS = re.compile(r"""\b(?:define|globals)["']?\s*:\s*\{([^{}]{0,5000})\}""")
_VALUE = r"""(?:JSON\.stringify\()?["']?(true|false|[1-9]\d{0,9}|0)\b"""
_CONSTANT = re.compile(rf"""(?<![\w.])([\w$]+)["']?\s*:\s*{_VALUE}""")
_ASSIGNED = re.compile(rf"\bglobal(?:This)?\.([\w$]+)\s*=\s*{_VALUE}")


def setup_files(files: Mapping[str, bytes]) -> list[str]:
    """Returns what may be the files that run before each test file, as specifiers from the root."""
    listed = (names for source in _sources(files) for names in _SETUP.findall(source))
    return list(
        dict.fromkeys(f"./{_from_root(name)}" for names in listed for name in _PATH.findall(names) if _is_own(name))
    )


def aliases(files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """Yields each specifier with its path from the root, in the form of tsconfig's `paths`."""
    for table in (table for source in _sources(files) for table in _ALIASES.findall(source)):
        for name, target in _ALIAS.findall(table):
            name, target = re.sub(r"\(\.[*+]\)", "*", name.strip("^$")), _from_root(target).replace("$1", "*")
            yield from [(name, target)] if "*" in name else [(name, target), (f"{name}/*", f"{target}/*")]


def constants(files: Mapping[str, bytes], setup: Iterable[str]) -> dict[str, object]:
    """Returns the plain globals that a build defines for tests, such as `__DEV__`, or that a set-up file assigns."""
    tables = (table for source in _sources(files) for table in _GLOBALS.findall(source))
    entries = [entry for table in tables for entry in _CONSTANT.findall(table)]
    entries += [entry for path in setup for entry in _ASSIGNED.findall(text_of(files, path))]
    return {name: json.loads(value) for name, value in entries}


def _sources(files: Mapping[str, bytes]) -> Iterator[str]:
    return (text_of(files, path) for path in files if _FILE.fullmatch(path))


def _is_own(name: str) -> bool:
    """`require` is also a key of a package's `exports`, which names the package itself."""
    return bool(re.search("test|spec|setup", name, re.IGNORECASE))


def _from_root(path: str) -> str:
    return path.removeprefix("<rootDir>").removeprefix("./").strip("/")
