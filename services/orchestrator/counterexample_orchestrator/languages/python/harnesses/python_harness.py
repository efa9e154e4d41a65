"""Runs in the jail, on any Python from 3.8: loads solution.py and calls one function for each request.

execution/wire.py describes the lines that it reads and writes.
"""

from __future__ import annotations

import builtins
import json
import opcode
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
# A later module's name hides an earlier one's. The slow ones are listed with the names that call for them.
SLOW_MODULES = {
    "typing": "List Optional Dict Set Tuple Union Any Callable Iterator Iterable Deque DefaultDict Generator Sequence",
    "string": "ascii_letters ascii_lowercase ascii_uppercase punctuation",
    "datetime": "date timedelta",
    "statistics": "mean median mode",
    "random": "randint randrange choice choices shuffle sample uniform",
    "copy": "deepcopy",
    "sortedcontainers": "SortedList SortedKeyList SortedDict SortedSet",
}
QUICK_MODULES = ("re", "sys", "operator", "collections", "heapq", "bisect", "math", "itertools", "functools")
SITE_MODULES = (*SLOW_MODULES, *QUICK_MODULES)
# Practice sites allow deep recursion. Running into that limit takes long, so only a patient harness has all of it.
SITE_DEPTH, SITE_DEPTH_IN_A_HURRY = 550_000, 12_000
SCALARS = frozenset((int, float, bool, str, type(None)))
INTEGERS = frozenset((int,))
RESOURCES = ((MemoryError, "memory"), (RecursionError, "stack"), (OverflowError, "range"))
NODE_KINDS: list[Any] = []  # from the settings
RAISE = opcode.opmap["RAISE_VARARGS"]

# Bound now, in case the solution replaces them.
write = os.write
dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
quote = json.encoder.encode_basestring_ascii


class TooDeep(Exception):
    pass


def untag(tagged: dict[str, Any]) -> Any:
    ((tag, contents),) = tagged.items()
    return int(contents, 16) if tag == "i" else {"t": tuple, "s": set, "m": dict}[tag](contents)


# It takes the text and a start, and gives the value and its end. `raw_decode` would add a call to each request.
scan = json.JSONDecoder(object_hook=untag).scan_once  # type: ignore[attr-defined]


def with_nodes(value: Any, form: Any, names: dict[str, Any]) -> Any:
    """languages/scripts.py describes `form`. The nodes are of the solution's own classes, if it has them."""
    if not form:
        return value
    if form[0] == "nested":
        return names["NestedInteger"](value)
    if form[0] == "list":
        return [with_nodes(member, form[1], names) for member in value]
    make, links = names[form[1]], form[2]
    nodes = [None if member is None else make(member) for member in value]
    children = iter(nodes[1:])
    for node in nodes:
        for link in () if node is None else links:
            setattr(node, link, next(children, None))
    return nodes[0] if nodes else None


def level_order(root: Any, links: list[str]) -> list[Any]:
    nodes, seen = [root], set()
    for node in nodes:
        if node is not None:
            seen.add(id(node))
            for link in links:
                nodes.append(getattr(node, link))
        if len(nodes) > SLICE + 4 * len(seen):  # subtrees may be shared, but not without end
            raise TooDeep
    while nodes[-1] is None:
        nodes.pop()
    return [None if node is None else node.val for node in nodes]


def site_names(source: str, classes: str) -> dict[str, Any]:
    """What practice sites import for a solution. Only modules that it may need are loaded, since that takes time."""
    names: dict[str, Any] = {}
    exec(classes, names)
    words = set("".join(letter if letter.isalnum() or letter == "_" else " " for letter in source).split())
    for name in SITE_MODULES:
        if name in QUICK_MODULES or name in words or not words.isdisjoint(SLOW_MODULES[name].split()):
            module = __import__(name)
            public = getattr(module, "__all__", dir(module))
            names.update(
                {word: getattr(module, word) for word in public if word in words and not hasattr(builtins, word)}
            )
            names[name] = module
    return names


def plain(value: Any, depth: int = 0) -> Any:
    """The value as the built-in types would have it. Draining a generator is part of the call, and on its clock."""
    if type(value) in SCALARS:
        return value
    if depth > DEEPEST_REPLY:
        raise TooDeep
    if isinstance(value, dict):
        return {key: plain(member, depth + 1) for key, member in value.items()}
    if isinstance(value, (set, frozenset, bytes, bytearray)):
        return value
    for kind in (bool, int, float, str):
        if isinstance(value, kind):
            return kind(value)
    if not isinstance(value, (list, tuple)):
        return plain_object(value, depth)
    if SCALARS.issuperset(map(type, value)):
        return value
    contents = [plain(member, depth + 1) for member in value]
    return tuple(contents) if isinstance(value, tuple) else contents


def plain_object(value: Any, depth: int) -> Any:
    kind = type(value)
    for _, links in NODE_KINDS if hasattr(value, "val") else ():
        if hasattr(value, links[0]):
            return plain(level_order(value, links), depth)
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
    return [member async for member in value] if hasattr(value, "__aiter__") else await value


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
        for index, member in enumerate(part):
            yield "," if index else ""
            yield from pieces(member)
    yield "]"


def quickly(value: Any) -> str:
    """The encoding of a small scalar or a flat list, which most answers are; else nothing."""
    kind = type(value)
    if kind is bool:
        return "true" if value else "false"
    if (kind is int and value.bit_length() < 64) or (kind is float and value - value == 0):
        return repr(value)
    if kind is str:
        return quote(value) if len(value) <= SLICE else ""
    if kind is not list and kind is not tuple:
        return "null" if value is None else ""
    text = flat_list(value) if len(value) <= SLICE else ""
    return '{"t":' + text + "}" if text and kind is tuple else text


def flat_list(members: Any) -> str:
    kinds = set(map(type, members))
    if str in kinds:
        is_small = len(kinds) == 1 and sum(map(len, members)) <= 50 * SLICE
        return "[" + ",".join(map(quote, members)) + "]" if is_small else ""
    try:
        if kinds <= INTEGERS:
            return "[" + ",".join(map(repr, members)) + "]"
        return dumps(members) if kinds <= SCALARS else ""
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
    line = (error.lineno or 0) if isinstance(error, SyntaxError) else line
    return "!" + dumps([type(error).__name__, message, line, *facts(error)])


def facts(error: BaseException) -> tuple[bool, str, str, str]:
    """Whether the solution's own `raise` or `assert` failed is told by the instruction at which it stopped."""
    resource = next((name for kind, name in RESOURCES if isinstance(error, kind)), "")
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    code = last and last.tb_frame.f_code
    if last and code and code.co_filename == SOURCE and code.co_code[last.tb_lasti] == RAISE:
        return True, resource, "", ""
    # The interpreter wrote what follows. Before Python 3.10, a NameError has the name only in its text.
    said = error.args[0] if error.args and isinstance(error.args[0], str) else ""
    resource = "range" if type(error) is ValueError and said.startswith("Exceeds the limit") else resource
    undefined = said.partition("'")[2].partition("'")[0] if type(error) is NameError else ""
    return False, resource, undefined, (error.name or "") if isinstance(error, ModuleNotFoundError) else ""


def reply(text: str) -> None:
    data = (text + "\n").encode()
    sent = write(REPLIES, data)
    while sent < len(data):
        sent += write(REPLIES, memoryview(data)[sent:])


def load(module_name: str = "solution", site_classes: str = "") -> dict[str, Any]:
    module = sys.modules[module_name] = ModuleType(module_name)
    module.__file__ = SOURCE
    sys.argv = [SOURCE]
    with open(SOURCE, encoding="utf-8") as file:
        source = file.read()
    vars(module).update(site_names(source, site_classes) if site_classes else {})
    exec(compile(source, SOURCE, "exec", dont_inherit=True), vars(module))
    return vars(module)


def load_target(settings: dict[str, Any]) -> Callable[..., Any]:
    name, owner, forms, kept = (settings[key] for key in ("function", "owner", "nodes", "answer_in"))
    is_plain = not (owner or settings["is_class"] or forms or settings["table"])
    names = load(site_classes=settings["supplied"] if settings["uses_site_names"] or not is_plain else "")
    found: Callable[..., Any] = names[owner or name]
    if is_plain and kept is None:
        return found

    if settings["table"]:
        through_a_table: Callable[..., Callable[..., Any]] = __import__("counterexample_table").through_a_table
        return through_a_table(lambda: getattr(found(), name) if owner else found, settings["table"], names)

    def linked(callee: str, args: Any) -> Any:
        return [with_nodes(*pair, names) for pair in zip(args, forms[callee])] if callee in forms else args

    def call(*given: Any) -> Any:
        args = linked(name, given[:-1] if settings["is_class"] else given)
        if settings["is_class"]:
            instance, voids = found(*args), settings["void_methods"]
            results = ((method, plain(getattr(instance, method)(*linked(method, rest)))) for method, *rest in given[-1])
            # Each is copied at once, since a later call may change it.
            return [None if method in voids else deepcopy(result) for method, result in results]
        result = (getattr(found(), name) if owner else found)(*args)
        if kept is None:
            return result
        return first_members(args[kept], result) if settings["answer_is_prefix"] else args[kept]

    return call


def deepcopy(value: Any) -> Any:
    return [deepcopy(member) for member in value] if type(value) is list else value


def first_members(members: list[Any], count: Any) -> Any:
    return members[:count] if type(count) is int and 0 <= count <= len(members) else count


def load_property(settings: dict[str, Any]) -> Callable[..., Any]:
    global SOURCE
    SOURCE = settings["source"]
    sys.path[:1] = map(os.path.abspath, settings["search_path"])
    holds = load("counterexample_property")[settings["function"]]  # the project may have a module `solution`

    def check(*args: Any) -> None:
        result = holds(*args)
        if (plain(result) if hasattr(result, "__await__") or hasattr(result, "__next__") else result) is False:
            raise AssertionError("the property returned False")

    return check


def watch(function: Callable[..., Any], requests: Iterator[bytes], take_trace: Callable[[], str] | None) -> None:
    """Replies with each call's trace, or else its CPU time, whatever became of it."""
    from contextlib import suppress
    from time import process_time

    for request in requests:
        args = scan(request.decode(), 0)[0]
        started = process_time()
        with suppress(BaseException):
            plain(function(*args))
        reply("=" + (take_trace() if take_trace else dumps(process_time() - started)))


def main() -> None:
    requests = os.fdopen(REQUESTS, "rb")
    settings = json.loads(requests.readline())
    NODE_KINDS.extend(settings["node_kinds"])
    largest, forks = settings["largest_answer"], []
    os.register_at_fork(after_in_child=lambda: forks.append(True))
    sys.setrecursionlimit(sys.getrecursionlimit() + 1)  # for this frame, which a plain script would not have
    if settings["owner"] or settings["is_class"] or settings["nodes"] or settings["table"]:
        sys.setrecursionlimit(SITE_DEPTH if settings["patient"] else SITE_DEPTH_IN_A_HURRY)
    try:
        function = load_property(settings) if "source" in settings else load_target(settings)
    except BaseException as error:
        reply(describe(error))
        return
    reply("=null")
    if "traced" in settings or "timed" in settings:
        watch(function, requests, vars(builtins)["counterexample_take"] if "traced" in settings else None)
        return
    for request in requests:
        args = scan(request.decode(), 0)[0]
        try:
            answer = function(*args)
            text = quickly(answer)
            text = "=" + (text if 0 < len(text) <= largest else encode(plain(answer), settings["patient"], largest))
        except TooDeep:
            text = '={"o":"a value that is cyclic or nested too deeply"}'
        except BaseException as error:
            text = describe(error)
        answer = None
        if forks:  # a forked child that fell back into this loop
            os._exit(0)
        reply(text)


if __name__ == "__main__":
    main()
