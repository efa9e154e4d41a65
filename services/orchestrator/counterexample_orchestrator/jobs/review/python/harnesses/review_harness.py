"""Runs in the jail, on any Python from 3.8: imports a project's modules, and makes each batch of calls in a fork.

So every batch starts from the modules as they were imported, and a call that hangs costs a fork and not a jail.
review/jails.py describes the requests and replies.
"""

from __future__ import annotations

import dis
import gc
import importlib
import json
import opcode
import os
import resource
import signal
import sys
import threading
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from time import monotonic, thread_time  # bound before the clock is fixed
from traceback import walk_tb
from types import CodeType
from typing import Any

import review_effects as effects
import review_values as values
from review_effects import OURS, PROJECT, is_in_project

REQUESTS, REPLIES = 3, 4
MOST_DEATHS = 3
FIRST_CALL_SECONDS = 0.15  # it may import what the module did not
WALL_SECONDS = 3
TRACING_FACTOR = 3  # a call whose lines are followed is that much slower
TRACE_SLOTS = 512
MOST_DATA_BYTES = 1 << 30
# Even where the code raises these itself, they are no refusal that it owes its callers.
ACCIDENTS = (AssertionError, NotImplementedError)

dumps = json.JSONEncoder(separators=(",", ":")).encode
standard_path = sys.path[1:]
roots_in_use: list[str] = []
# These are the files and lines of the last error's traceback.
stack: list[tuple[str, int]] = []


class NotLoaded(Exception):
    pass


def use_roots(roots: list[str]) -> None:
    """Under other roots, a name may be another module's."""
    wanted = [os.path.abspath(root) for root in roots]
    if wanted != roots_in_use:
        roots_in_use[:], stale = wanted, []
        for name, module in list(sys.modules.items()):
            with suppress(Exception):  # not all that is listed there is a module
                if is_in_project(vars(module).get("__file__") or next(iter(vars(module)["__path__"]))):
                    stale.append(name)
        for name in stale:
            del sys.modules[name]
        namespace_of.cache_clear()
        sys.path[:] = [*wanted, OURS + "site-packages", *standard_path, OURS]


def load(module: str, attribute: str) -> Any:
    effects.reset()  # what a module draws as it loads is then the same in both versions
    found = importlib.import_module(module)
    for part in filter(None, attribute.split(".")):
        is_submodule = hasattr(found, "__path__") and not hasattr(found, part)
        found = importlib.import_module(f"{found.__name__}.{part}") if is_submodule else getattr(found, part)
    return found


@lru_cache(maxsize=8)
def namespace_of(encoded: str) -> dict[str, Any]:
    target = json.loads(encoded)
    module = load(target["module"], "")
    if os.path.abspath(module.__file__ or "") != os.path.abspath(target["path"]):
        raise NotLoaded(f"its name, {target['module']}, is another module's")
    for name in target.get("imported_late", ()):  # or every fork would import it again
        with suppress(Exception):
            importlib.import_module(name)
    names = {}
    for name, place in target["imports"].items():
        try:
            names[name] = load(*place)
        except Exception:  # it may have moved
            names.update({name: vars(module)[name]} if name in vars(module) else {})
    for name, source in target["sources"].items():
        own = {**vars(module), "__name__": name}
        own.pop(function := target["function"], None)
        exec(compile(source, f"<{name}>", "exec", dont_inherit=True), own)
        if not (found := own.get(name) or (name == "oracle" and own.get(function))):
            raise NotLoaded(f"the source given for it defines no function named `{name}`")
        names[name] = found
    return names


@lru_cache(maxsize=256)
def compiled(source: str, mode: str = "eval") -> Any:
    return compile(source, "<call>", mode, dont_inherit=True)


def raised(error: BaseException) -> list[Any]:
    frames = error.__traceback__
    while frames and frames.tb_next:
        frames = frames.tb_next
    is_deliberate = False
    if frames and is_in_project(frames.tb_frame.f_code.co_filename) and not isinstance(error, ACCIDENTS):
        is_deliberate = frames.tb_frame.f_code.co_code[frames.tb_lasti] == opcode.opmap["RAISE_VARARGS"]
    try:
        message = str(error).replace(PROJECT, "")[:300]
    except Exception:
        message = ""
    return ["!", [kind.__name__ for kind in type(error).__mro__[:-2]], message, is_deliberate]


def outcome_of(source: str, names: dict[str, Any], is_setup: bool = False) -> list[Any]:
    effects.seen.clear()
    try:
        if is_setup:
            exec(compiled(source, "exec"), names)
        outcome = ["=", None if is_setup else values.describe(eval(compiled(source), names))]
    except BaseException as error:
        stack[:] = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        is_absent = isinstance(error, NameError) and len(stack) == 2  # only the other version has the name
        outcome = ["?", "unbuilt", str(error)] if is_absent else effects.explaining(error) or raised(error)
    return effects.seen[0] if effects.seen else outcome


def play(script: list[str], names: dict[str, Any], on_call: Callable[[], object] = int) -> list[Any]:
    """`on_call` is called once the arguments are made."""
    (setup, call, *after), names = script, dict(names)
    effects.reset()
    built = outcome_of(setup, names, is_setup=True) if setup else ["="]
    if built[0] != "=":
        return [built if built[0] == "?" else ["?", "unbuilt", f"{built[1][0]}: {built[2]}"]]
    on_call()
    first = outcome_of(call, names)
    if first[0] != "=":
        return [first]
    return [first + ([uses] if (uses := effects.uses()) else []), *(outcome_of(view, names) for view in after)]


def traced_by(on_call: Any, action: Any) -> Any:
    threading.settrace(on_call)
    sys.settrace(on_call)
    try:
        return action()
    finally:
        sys.settrace(None)


def trace(script: list[str], names: dict[str, Any]) -> list[Any]:
    """Returns the steps that the project's code took, and a slot for each jump from one line to another."""
    lines = [0]

    def on_event(frame: Any, event: str, _: object) -> Any:
        if event == "line":
            lines.append(frame.f_lineno)
        return on_event if event != "call" or is_in_project(frame.f_code.co_filename) else None

    traced_by(on_event, lambda: play(script[:2], names))
    slots = {zlib.crc32(b"%d %d" % jump) % TRACE_SLOTS for jump in set(zip(lines, lines[1:]))}
    return [["=", [len(lines) - 1, *sorted(slots)]]]


class Marker:
    """Makes a call, and adds which spans it ran and which jumps between lines it was the first to make."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.known, self.is_narrow = set(request["known"]), request["is_narrow"]
        self.spans: dict[int, list[int]] = {}
        self.places: list[int] = []
        self.tracers: dict[int, tuple[CodeType, Any]] = {}
        files = sorted({path for path, _, _ in request["spans"]})
        self.starts = {os.path.abspath(path): (at + 1) << 16 for at, path in enumerate(files)}
        for at, (path, first, last) in enumerate(request["spans"]):
            for line in range(first, last + 1):
                self.spans.setdefault(self.starts[os.path.abspath(path)] + line, []).append(at)

    def __call__(self, script: list[str], names: dict[str, Any]) -> list[Any]:
        places, starts = self.places, self.starts
        places[:] = [0]
        result = traced_by(self.on_call, lambda: play(script, names))
        ran = self.spans_at(places)
        # A jump is new again on a call that comes to a span.
        jumps = {(one << 24 | other) * 2 + bool(ran) for one, other in set(zip(places, places[1:]))} - self.known
        self.known |= jumps
        marks = {"ran": ran, "new": sorted(jumps), "steps": len(places)}
        if result[0][0] == "!":
            marks["raised_in"] = self.spans_at([starts.get(file, -line) + line for file, line in stack])
        return [*result, marks]

    def on_call(self, frame: Any, *_: object) -> Any:
        code = frame.f_code
        if code.co_filename not in self.starts:
            return None
        # Hashing a code object reads all of it, so its id is the key, and the entry keeps that its own.
        if id(code) not in self.tracers:
            self.tracers[id(code)] = code, self.tracer_of(code)
        return self.tracers[id(code)][1]

    def tracer_of(self, code: CodeType) -> Any:
        start, add = self.starts[code.co_filename], self.places.append

        def on_event(frame: Any, event: str, _: object) -> Any:
            if event == "line":
                add(start + frame.f_lineno)
            return on_event

        has_a_span = any(line and start + line in self.spans for _, line in dis.findlinestarts(code))
        return on_event if has_a_span or not self.is_narrow else None

    def spans_at(self, places: list[int]) -> list[int]:
        return sorted({at for place in self.spans.keys() & places for at in self.spans[place]})


def timed(script: list[str], names: dict[str, Any]) -> list[Any]:
    """Describing a large result would take longer than many a call, so it is only read to its end."""

    def read_through(value: Any) -> None:
        deque(islice(value, 100_000) if hasattr(value, "__next__") else (), 0)

    started, names = [thread_time()], {**names, "read_through": read_through}
    result = play([script[0], f"read_through({script[1]})"], names, lambda: started.append(thread_time()))
    return [*result, {"seconds": thread_time() - started[-1]}]


def forked(action: Callable[[Callable[[Any], None]], object]) -> tuple[list[bytes], int]:
    """Returns what the action sent from a fork, and how that ended.

    Timers end it by their default action, which stops even a call that is deep in C.
    """
    reading, writing = os.pipe()
    gc.freeze()  # A collection in the fork would copy every page.
    if not (child := os.fork()):
        try:
            for descriptor in (REQUESTS, REPLIES):
                os.close(descriptor)
            for number in (signal.SIGPROF, signal.SIGALRM):
                signal.signal(number, signal.SIG_DFL)
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_DATA, (MOST_DATA_BYTES, MOST_DATA_BYTES))
            with open(writing, "w", buffering=1) as replies:
                action(lambda reply: print(dumps(reply).replace(effects.TEMPORARY, "/tmp"), file=replies))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as sent:
        return sent.read().split(b"\n")[:-1], os.waitpid(child, 0)[1]


def work(scripts: list[list[str]], names: dict[str, Any], request: dict[str, Any], until: float, send: Any) -> None:
    effects.reset(is_first=True)
    # A call is not blamed for the time that its imports take.
    effects.install(lambda: signal.setitimer(signal.ITIMER_PROF, max(request["seconds"], FIRST_CALL_SECONDS)))
    act: Any = (
        Marker(request) if request["spans"] else trace if request["traced"] else timed if request["timed"] else play
    )
    usual = request["seconds"] * (TRACING_FACTOR if request["spans"] and request["seconds"] < FIRST_CALL_SECONDS else 1)
    seconds = max(usual, FIRST_CALL_SECONDS)
    for script in scripts:
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, WALL_SECONDS + 10 * seconds)
        send(act(script, names))
        seconds = usual
        if monotonic() > until:
            return


def run(request: dict[str, Any], names: dict[str, Any]) -> list[bytes]:
    results: list[bytes] = []
    scripts, deaths, until = request["scripts"], 0, monotonic() + request["within"]
    while len(results) < len(scripts) and deaths < MOST_DEATHS and not (results and monotonic() > until):
        sent, status = forked(partial(work, scripts[len(results) :], names, request, until))
        results += sent
        if not status and monotonic() > until:
            break
        if len(results) < len(scripts):
            deaths += 1
            number = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
            why = {int(signal.SIGPROF): "slow", int(signal.SIGALRM): "blocked"}.get(number, "died")
            results.append(dumps([["?", why, ""]]).encode())
    return results


def answer(request: dict[str, Any]) -> bytes:
    if "tests" in request:
        import review_runners

        use_roots(request["roots"])
        return b'={"recorded":[' + b",".join(forked(partial(review_runners.record, request))[0]) + b"]}"
    target = request["target"]
    use_roots(target["roots"])
    try:
        names = namespace_of(dumps(target))
        if "scripts" in request:
            return b'={"results":[' + b",".join(run(request, names)) + b"]}"
        import review_hints

        described = review_hints.describe(load(target["module"], ""), target["function"], request["steps"])
        return b"=" + dumps(described).encode()
    except BaseException as error:
        _, kinds, message, _ = raised(error)
        return b"=" + dumps({"error": message if isinstance(error, NotLoaded) else f"{kinds[0]}: {message}"}).encode()


def main() -> None:
    if sys.argv[1:] == ["--second-jail"]:  # with another order of hashes
        os.execve(sys.executable, [sys.executable, sys.argv[0]], {**os.environ, "PYTHONHASHSEED": "1"})
    effects.fix_sources()
    with open(REQUESTS, "rb") as requests, open(REPLIES, "wb") as replies:
        for number, line in enumerate(requests):
            replies.write((answer(json.loads(line)) if number else b"=null") + b"\n")
            replies.flush()


if __name__ == "__main__":
    main()
