"""Runs in the jail: fixes the clock, randomness and the temporary folder, and stops a call that reaches further."""

from __future__ import annotations

import datetime
import gc
import os
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

PROJECT = os.getcwd() + os.sep
OURS = PROJECT + ".counterexample" + os.sep
TEMPORARY = OURS + "tmp"
# This is 2024-03-15 12:34:56.789 UTC. review_effects.cjs has the same.
NOW = 1_710_506_096.789
FIRST_DRAW = random.Random(0).random()

NETWORK_FAMILIES = (2, 10, 30)  # AF_INET, and AF_INET6 on Linux and macOS
NETWORK = ("socket.connect", "socket.bind", "socket.send", "socket.get", "urllib.Request", "http.client.")
PROCESSES = ("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.kill", "builtins.input")
FILES = {"os.remove", "os.rename", "os.mkdir", "os.rmdir", "os.chmod", "os.chown", "os.link", "os.symlink"}
FILES |= {"os.truncate", "os.utime"}
WRITING = os.O_WRONLY | os.O_RDWR
# These wait on the real clock, and their readings reach no result.
BYSTANDERS = ("asyncio", "selectors", "threading", "queue", "subprocess", "concurrent", "multiprocessing")

seen: list[Any] = []
# This holds the seconds that the call has slept, once it has used the clock, and "files" once it has written one.
used: dict[str, float] = {}


class Stopped(BaseException):
    pass


class Replacement:
    """Stands in for a built-in function. Like one, it does not become a method when a class holds it."""

    def __init__(self, real: Any, fixed: Callable[..., Any]) -> None:
        self.real, self.fixed, self.__name__ = real, fixed, real.__name__

    def __call__(self, *given: Any) -> Any:
        is_bystander = str(sys._getframe(1).f_globals.get("__name__")).startswith(BYSTANDERS)
        return (self.real if is_bystander else self.fixed)(*given)


def is_in_project(file: object) -> bool:
    return isinstance(file, str) and file.startswith(PROJECT) and not file.startswith(OURS)


def now(slept: float = 0) -> float:
    """The clock stands still but for sleeps, so how often a version reads it makes no difference."""
    used["clock"] = used.get("clock", 0) + slept
    return NOW + used["clock"]


def fix_sources() -> None:
    """This comes before the project is imported, which may bind any of these by name."""
    fixed: dict[str, Callable[..., Any]] = {"sleep": lambda seconds: now(seconds) and None}
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime"):
        fixed.update({name: lambda *_: now(), f"{name}_ns": lambda *_: round(now() * 1000) * 10**6})
    for name in ("localtime", "gmtime", "ctime"):
        fixed[name] = partial(lambda real, at=None: real(now() if at is None else at), getattr(time, name))
    fixed["strftime"] = lambda form, at=None, real=time.strftime: real(form, at or time.localtime())
    for name in fixed.keys() & vars(time).keys():
        setattr(time, name, Replacement(getattr(time, name), fixed[name]))
    # The class is written in C and reads the clock itself. A subclass in its place would show in results.
    members = gc.get_referents(vars(datetime.datetime))[0]
    members["now"] = classmethod(lambda kind, tz=None: kind.fromtimestamp(now(), tz))
    members["utcnow"] = classmethod(lambda kind: kind.now(datetime.timezone.utc).replace(tzinfo=None))
    members["today"] = classmethod(lambda kind: kind.now())
    gc.get_referents(vars(datetime.date))[0]["today"] = classmethod(lambda kind: kind.fromtimestamp(now()))
    sys._clear_type_cache()
    seed = random.Random.seed

    def seed_by_a_draw(self: Any, a: Any = None, version: int = 2) -> None:
        seed(self, random.random() if a is None else a, version)

    random.Random.seed = seed_by_a_draw  # type: ignore[method-assign]
    os.urandom = vars(random)["_urandom"] = lambda size: bytes(random.getrandbits(8) for _ in range(size))
    os.makedirs(TEMPORARY, exist_ok=True)
    tempfile.tempdir = os.environ["TMPDIR"] = TEMPORARY


def install(on_import: Callable[[], object]) -> None:
    sys.addaudithook(lambda event, arguments: on_import() if event == "import" else on_audit(event, arguments))


def reset(*, is_first: bool = False) -> None:
    """Every call starts at the same time, with the same seed and an empty folder."""
    if is_first or "files" in used:
        shutil.rmtree(TEMPORARY, ignore_errors=True)
        os.makedirs(TEMPORARY, exist_ok=True)
        vars(tempfile)["_name_sequence"] = None
    used.clear()
    random.seed(0)


def uses() -> dict[str, float]:
    """Two calls that have drawn as many numbers have the same next one."""
    draw = random.random()
    return {**used, "random": draw} if draw != FIRST_DRAW else dict(used)


def explaining(error: BaseException) -> list[Any] | None:
    """The jail's lack of a file or a package is no fault of the code."""
    if isinstance(error, OSError) and error.filename is not None and not is_temporary(error.filename):
        return ["?", "system", "it uses files that the jail does not have"]
    return ["?", "missing", str(error)[:200]] if isinstance(error, ModuleNotFoundError) else None


def is_temporary(path: Any) -> bool:
    return type(path) is int or (os.path.abspath(os.fsdecode(path)) + os.sep).startswith(TEMPORARY + os.sep)


def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("exec", "compile", "builtins.id", "object.__getattr__", "sys._getframe"):
        return
    if event.startswith(NETWORK) or (event == "socket.__new__" and arguments[1] in NETWORK_FAMILIES):
        stop("network", f"it calls {event.replace('.__new__', '.socket')}")
    elif event.startswith((*PROCESSES, "webbrowser.")):
        stop("system", f"it calls {event}")
    elif event in FILES:
        # `shutil.rmtree` names each file from its folder's descriptor.
        is_by_descriptor = event in ("os.remove", "os.rmdir") and arguments[1] != -1
        paths = [path for path in arguments[:2] if isinstance(path, (str, bytes, os.PathLike))]
        write([] if is_by_descriptor else paths, f"it calls {event}")
    elif event == "open" and arguments[2] & WRITING and arguments[0] != os.devnull:
        write(arguments[:1], "it writes a file")
    elif event == "sqlite3.connect" and arguments[0] != ":memory:":
        write(arguments[:1], "it opens a database")


def write(paths: Any, what: str) -> None:
    if all(map(is_temporary, paths)):
        used["files"] = 1
    else:
        stop("system", what)


def stop(kind: str, what: str) -> None:
    frame: Any = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if not frame:
        seen.append(["?", kind, what])
        raise Stopped
