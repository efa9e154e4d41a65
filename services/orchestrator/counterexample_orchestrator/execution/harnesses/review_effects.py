"""Runs in the jail: notices when a call reads the clock or draws a random number, and stops one that reaches out."""

from __future__ import annotations

import os
import random
import sys
from collections.abc import Callable
from typing import Any

NETWORK_FAMILIES = (2, 10, 30)  # AF_INET, and AF_INET6 on Linux and macOS
NETWORK = ("socket.connect", "socket.bind", "socket.send", "socket.get", "urllib.Request", "http.client.")
SYSTEM = (
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.posix_spawn", "os.kill", "os.remove", "os.rename"),
    *("os.mkdir", "os.rmdir", "os.chmod", "os.chown", "os.link", "os.symlink", "os.truncate", "os.utime"),
    *("shutil.", "tempfile.", "builtins.input", "webbrowser."),
)
WRITING = os.O_WRONLY | os.O_RDWR
CLOCKS = {"time", "monotonic", "perf_counter", "process_time", "thread_time", "clock_gettime", "sleep"}
# These read the clock for their own ends, which reach no result.
BYSTANDERS = ("logging", "asyncio", "selectors", "threading", "importlib", "_frozen_importlib", "review_")

seen: list[Any] = []


class Stopped(BaseException):
    pass


def install(on_import: Callable[[], object]) -> None:
    sys.addaudithook(lambda event, arguments: on_import() if event == "import" else on_audit(event, arguments))


def begin(is_watched: bool) -> None:
    """Watching every call of a built-in function is slow, so most batches do without."""
    seen.clear()
    if is_watched:
        sys.setprofile(on_call)


def end() -> list[Any] | None:
    sys.setprofile(None)
    return seen[0] if seen else None


def explaining(error: BaseException) -> list[Any] | None:
    """The jail's lack of a file or a package is no fault of the code."""
    if isinstance(error, OSError) and error.filename is not None:
        return ["?", "system", "it uses files that the jail does not have"]
    return ["?", "missing", str(error)[:200]] if isinstance(error, ModuleNotFoundError) else None


def on_audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("exec", "compile", "builtins.id", "object.__getattr__"):
        return
    if event.startswith(NETWORK) or (event == "socket.__new__" and arguments[1] in NETWORK_FAMILIES):
        stop("network", f"it calls {event.replace('.__new__', '.socket')}")
    elif event.startswith(SYSTEM):
        stop("system", f"it calls {event}")
    elif event == "open" and arguments[2] & WRITING and type(arguments[0]) is not int and arguments[0] != os.devnull:
        stop("system", "it writes a file")
    elif event == "sqlite3.connect" and arguments[0] != ":memory:":
        stop("system", "it opens a database")


def stop(kind: str, what: str) -> None:
    if not is_importing(sys._getframe()):
        seen.append(["?", kind, what])
        raise Stopped


def is_importing(frame: Any) -> bool:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return bool(frame)


def on_call(frame: Any, event: str, function: Any) -> None:
    if event != "c_call":
        return
    name, owner = function.__name__, function.__self__
    module = getattr(owner, "__name__", "") if type(owner) is type(sys) else ""
    if module == "time" and name.replace("_ns", "") in CLOCKS:
        kind, what = "clock", f"time.{name}"
    elif name in ("now", "utcnow", "today") and isinstance(owner, type):
        kind, what = "clock", f"{owner.__name__}.{name}"
    elif owner is vars(random)["_inst"]:
        kind, what = "random", "the module random"
    elif module == "posix" and name in ("urandom", "getrandom", "getpid", "getcwd"):
        kind, what = "random", f"os.{name}"
    elif name == "seed" and frame.f_globals is vars(random) and frame.f_locals.get("a") is None:
        kind, what = "random", "random.Random with no seed"
    else:
        return
    if not (str(frame.f_globals.get("__name__")).startswith(BYSTANDERS) or is_importing(frame)):
        seen.append(["?", kind, f"it uses {what}"])
        if name == "sleep":
            raise Stopped
