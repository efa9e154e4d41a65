"""The installed Python packages that a project's rules need. A jail cannot read a virtualenv, so they are copied in."""

import os
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path, PurePosixPath

from counterexample.v1.sandbox_pb2 import File

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))", re.MULTILINE)
_TOP_MODULE = re.compile(r'^"?([^/.\n]+)[^\n]*\.(?:py|so)"?,', re.MULTILINE)
_OURSELVES = "counterexample"


def libraries_for(
    root: Path, files: Iterable[File], commands: list[str], is_excluded: Callable[[str], bool]
) -> Iterator[tuple[str, bytes]]:
    """Those that its code imports or its commands name, and all that these require."""
    installed = {_key(each.name): each for each in distributions(path=[str(_site_packages(root))]) if each.name}
    words = {word for command in commands for word in re.findall(r"[\w./-]+", command)}
    own = set()
    for file in (each for each in files if each.name.endswith(".py")):
        own |= {PurePosixPath(file.name).stem, *file.name.split("/")[:2]}
        found = _IMPORT.findall(file.content.replace(b"\0", b""))
        words |= {name.split(".")[0] for pair in found for name in re.findall(r"[\w.]+", b" ".join(pair).decode())}
    pending = [key for key, each in installed.items() if _offers(each) & (words - own)]
    if "pytest" in pending:  # which finds its plugins without being told
        wanted = {_key(word) for word in words}
        pending += [key for key in installed if key.startswith("pytest-") and (key in wanted or _is_own(root))]
    seen, sent = {_OURSELVES}, set()
    while pending:
        if (key := pending.pop()) not in seen and (distribution := installed.get(key)) and not is_excluded(key):
            seen.add(key)
            required = (each for each in distribution.requires or () if "extra" not in each.partition(";")[2])
            pending += [_key(re.split(r"[^\w.-]", each)[0]) for each in required]
            for name, content in _files(distribution):
                if name not in sent:
                    sent.add(name)
                    yield name, content


def _site_packages(root: Path) -> Path:
    """Of the project's own virtualenv; or else of the active one; or else ours."""
    homes = [root / ".venv", root / "venv", *map(Path, filter(None, [os.environ.get("VIRTUAL_ENV")]))]
    found = (each for home in homes for each in sorted(home.glob("lib/python*/site-packages")))
    return next(found, Path(sysconfig.get_path("purelib")))


def _is_own(root: Path) -> bool:
    return _site_packages(root).is_relative_to(root)


def _offers(distribution: Distribution) -> set[str]:
    # `files` makes a path of every line, which for a whole virtualenv takes seconds.
    listing = distribution.read_text("RECORD") or "".join(f"{each},\n" for each in distribution.files or ())
    modules = set(_TOP_MODULE.findall(listing))
    return modules | {each.name for each in distribution.entry_points if each.group == "console_scripts"}


def _files(distribution: Distribution) -> Iterator[tuple[str, bytes]]:
    for each in distribution.files or ():
        place = Path(str(each.locate()))
        if ".." not in each.parts and not each.is_absolute() and each.suffix != ".pyc" and place.is_file():
            yield each.as_posix(), place.read_bytes()
    for script in (each for each in distribution.entry_points if each.group == "console_scripts" and each.attr):
        call = f"import importlib, sys\nsys.exit(importlib.import_module({script.module!r}).{script.attr}())\n"
        yield f"bin/{script.name}", call.encode()


def _key(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
