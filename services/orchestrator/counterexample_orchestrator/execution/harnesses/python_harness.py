"""Runs in the jail, on any Python from 3.8: loads solution.py and calls one function for each request.

execution/wire.py describes the lines that it reads and writes.
"""

from __future__ import annotations

import json
import os
import sys
from types import ModuleType

TYPE_CHECKING = False  # importing typing would add a third to the start-up
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

REQUESTS, REPLIES = 3, 4
SOURCE = "solution.py"
DEEPEST_REPLY = 100
SLICE = 20_000
SCALARS = frozenset((int, float, bool, str, type(None)))

# Bound now, in case the solution replaces them.
write, getpid = os.write, os.getpid
dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class TooDeep(Exception):
    pass


def untag(tagged: dict[str, Any]) -> Any:
    ((tag, contents),) = tagged.items()
    return int(contents, 16) if tag == "i" else {"t": tuple, "s": set, "m": dict}[tag](contents)


loads = json.JSONDecoder(object_hook=untag).decode


def plain(value: Any, depth: int = 0) -> Any:
    """The value as the built-in types would have it. Draining a generator is part of the call, and on its clock."""
    if type(value) in SCALARS:
        return value
    if depth > DEEPEST_REPLY:
        raise TooDeep
    if isinstance(value, dict):
        return {key: plain(each, depth + 1) for key, each in value.items()}
    if isinstance(value, (set, frozenset, bytes, bytearray)):
        return value
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    if not isinstance(value, (list, tuple)):
        return plain_object(value, depth)
    if SCALARS.issuperset(map(type, value)):
        return value
    contents = [plain(each, depth + 1) for each in value]
    return tuple(contents) if isinstance(value, tuple) else contents


def plain_object(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind.__name__ in ("Fraction", "Decimal"):
        return int(value) if abs(value) < float("inf") and value == int(value) else float(value)
    if hasattr(kind, "tolist"):
        return plain(value.tolist(), depth + 1)
    if hasattr(kind, "__dataclass_fields__"):
        return plain({name: getattr(value, name) for name in kind.__dataclass_fields__}, depth)
    if hasattr(kind, "__await__") or hasattr(kind, "__aiter__"):
        import asyncio

        return plain(asyncio.run(awaited(value)), depth + 1)
    if hasattr(kind, "__iter__"):
        return plain(dict(value) if hasattr(kind, "keys") else list(value), depth)
    return value


async def awaited(value: Any) -> Any:
    return [each async for each in value] if hasattr(value, "__aiter__") else await value


def pieces(value: Any) -> Iterator[str]:
    """The encoding, bit by bit, so that a huge answer is never held twice."""
    if type(value) is int and value.bit_length() > 10_000:
        yield '{"i":"' + format(value, "x") + '"}'
    elif type(value) is str and len(value) > SLICE:
        yield '"'
        yield from (dumps(value[at : at + SLICE])[1:-1] for at in range(0, len(value), SLICE))
        yield '"'
    elif type(value) in SCALARS:
        yield dumps(value)
    elif isinstance(value, list):
        yield from list_pieces(value)
    elif isinstance(value, (tuple, set, frozenset, dict)):
        tag = "t" if isinstance(value, tuple) else "m" if isinstance(value, dict) else "s"
        yield '{"' + tag + '":'
        yield from list_pieces([list(entry) for entry in value.items()] if isinstance(value, dict) else list(value))
        yield "}"
    elif isinstance(value, (bytes, bytearray)):
        yield dumps({"b": value.hex()})
    else:
        yield dumps({"o": repr(value) if isinstance(value, complex) else type(value).__name__ + " object"})


def list_pieces(contents: list[Any]) -> Iterator[str]:
    yield "["
    for at in range(0, len(contents), SLICE):
        part = contents[at : at + SLICE]
        yield "," if at else ""
        quick = quickly(part)
        if quick:
            yield quick[1:-1]
            continue
        for index, each in enumerate(part):
            yield "," if index else ""
            yield from pieces(each)
    yield "]"


def quickly(value: Any) -> str:
    """The encoding of a small scalar or a flat list, which most answers are; else nothing."""
    flat = value if type(value) is list else (value,)
    kinds = set(map(type, flat))
    if len(flat) > SLICE or not kinds <= SCALARS:
        return ""
    if str in kinds and (len(kinds) > 1 or sum(map(len, flat)) > 50 * SLICE):
        return ""
    try:
        return dumps(value)
    except ValueError:  # an integer with more digits than Python will print
        return ""


def encode(value: Any, patient: bool, largest: int) -> str:
    kept, size, digest = [], 0, None
    for count, piece in enumerate(pieces(value)):
        if patient and (count % SLICE == 0 or len(piece) > SLICE):
            write(REPLIES, b"\n")
        kept.append(piece)
        size += len(piece)
        if size > largest:
            import hashlib

            digest = digest or hashlib.sha256()
            digest.update("".join(kept).encode())
            kept.clear()
    if digest is None:
        return "".join(kept)
    kind = "text" if isinstance(value, str) else "value"
    return dumps({"h": [kind, len(value) if hasattr(value, "__len__") else 0, digest.hexdigest()]})


def describe(error: BaseException) -> str:
    line, frames, deeper, here = 0, error.__traceback__, "", os.getcwd() + os.sep
    while frames:
        file = frames.tb_frame.f_code.co_filename
        if file == SOURCE:
            line, deeper = frames.tb_lineno, ""
        elif line and file.startswith(here) and not file.startswith(here + "."):  # another file of a project
            deeper = f" (at {file[len(here) :]}:{frames.tb_lineno})"
        frames = frames.tb_next
    try:
        message = str(error)[: 300 - len(deeper)] + deeper
    except Exception:
        message = ""
    return "!" + dumps([type(error).__name__, message, (error.lineno or 0) if isinstance(error, SyntaxError) else line])


def reply(text: str) -> None:
    data = memoryview((text + "\n").encode())
    while data:
        data = data[write(REPLIES, data) :]


def load(name: str, module_name: str = "solution") -> Callable[..., Any]:
    module = sys.modules[module_name] = ModuleType(module_name)
    module.__file__ = SOURCE
    sys.argv = [SOURCE]
    with open(SOURCE, encoding="utf-8") as file:
        exec(compile(file.read(), SOURCE, "exec", dont_inherit=True), module.__dict__)
    function: Callable[..., Any] = getattr(module, name)
    return function


def load_property(settings: dict[str, Any]) -> Callable[..., Any]:
    global SOURCE
    SOURCE = settings["source"]
    sys.path[:1] = map(os.path.abspath, settings["search_path"])
    holds = load(settings["function"], "counterexample_property")  # the project may have a module `solution`

    def check(*args: Any) -> None:
        result = holds(*args)
        if (plain(result) if hasattr(result, "__await__") else result) is False:
            raise AssertionError("the property returned False")

    return check


def main() -> None:
    requests = os.fdopen(REQUESTS, "rb")
    settings = json.loads(requests.readline())
    own_pid, largest = getpid(), settings["largest_answer"]
    sys.setrecursionlimit(sys.getrecursionlimit() + 1)  # for this frame, which a plain script would not have
    try:
        function = load_property(settings) if "source" in settings else load(settings["function"])
    except BaseException as error:
        reply(describe(error))
        return
    reply("=null")
    for request in requests:
        args = loads(request.decode())
        try:
            answer = plain(function(*args))
            text = quickly(answer)
            text = "=" + (text if 0 < len(text) <= largest else encode(answer, settings["patient"], largest))
        except TooDeep:
            text = '={"o":"a value that is cyclic or nested too deeply"}'
        except BaseException as error:
            text = describe(error)
        answer = None
        if getpid() != own_pid:  # a forked child that fell back into this loop
            os._exit(0)
        reply(text)


if __name__ == "__main__":
    main()
