"""Which edits really change a library's behaviour. It imports nothing of Counterexample's.

Given LIBRARY FOLDER SEED, it runs the library's own tests and doctests, and keeps the arguments of every call.
An edit changes behaviour if one of those calls, or a neighbour of one, shows it. The edits go to stdout as JSON.
"""

import ast
import doctest
import importlib
import json
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from copy import deepcopy
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from random import Random
from types import ModuleType
from typing import Any

import pytest

from benchmarks.reviewing import edits
from benchmarks.reviewing.libraries import LIBRARIES

Call = tuple[tuple[Any, ...], dict[str, Any]]

_MOST_CALLS, _NEIGHBOURS, _SLIPS_WANTED, _SLIPS_TRIED = 300, 300, 2, 8
_IMPURE = re.compile(r"\b_?now\(|\btoday\(|\brandom\b|\btime\.time\b|\bos\.|\bGzipFile\b")


class _Hang(BaseException):
    pass


def _hang(*_: object) -> None:
    raise _Hang


def record(modules: list[ModuleType], names: dict[str, list[str]], tests: list[str]) -> dict[str, list[Call]]:
    calls: dict[str, dict[str, Call]] = {}

    def recording(key: str, function: Any) -> Any:
        @wraps(function)
        def wrapper(*args: Any, **named: Any) -> Any:
            with suppress(Exception):  # a generator cannot be copied
                if len(kept := calls.setdefault(key, {})) < _MOST_CALLS:
                    kept.setdefault(repr((args, named)), deepcopy((args, named)))
            return function(*args, **named)

        return wrapper

    holders = [each for name, each in sys.modules.items() if name.split(".")[0] == modules[0].__name__.split(".")[0]]
    originals = [(each, dict(vars(each))) for each in holders]
    for module in modules:
        for name in names[module.__name__]:
            wrapper = recording(f"{module.__name__}:{name}", function := getattr(module, name))
            for holder in (each for each in holders if vars(each).get(name) is function):
                setattr(holder, name, wrapper)
    with redirect_stdout(sys.stderr):
        for module in modules:
            doctest.testmod(module, verbose=False, report=False)
        pytest.main(["-q", "--tb=no", "-rN", "-c", os.devnull, "--noconftest", "-p", "no:cacheprovider", *tests])
    for holder, members in originals:
        vars(holder).update(members)
    return {key: list(call.values()) for key, call in calls.items()}


def near(value: Any, rng: Random) -> Any:
    if type(value) is bool:
        return not value
    if type(value) in (int, float):
        return rng.choice((value + 1, value - 1, -value, value * 10, type(value)(rng.randint(0, 1100))))
    if type(value) in (str, bytes, list, tuple) and value:
        start, end = sorted(rng.randint(0, len(value)) for _ in range(2))
        return rng.choice((value[:start] + value[end:], value[start:end], value[:end] + value[start:], value[::-1]))
    return value


def _maybe_near(value: Any, rng: Random) -> Any:
    return near(value, rng) if rng.random() < 0.6 else value


def neighbours(calls: list[Call], rng: Random) -> Iterator[Call]:
    for args, named in rng.choices(calls, k=_NEIGHBOURS):
        move = partial(_maybe_near, rng=rng)
        yield tuple(map(move, args)), {name: move(each) for name, each in named.items()}


def outcome(function: Callable[..., Any], call: Call) -> tuple[str, Any]:
    args, named = deepcopy(call)
    signal.setitimer(signal.ITIMER_PROF, 0.2)
    try:
        result = function(*args, **named)
        result = list(islice(result, 1000)) if isinstance(result, Iterator) else result
        return "returns", (result, [argument for argument in args if isinstance(argument, list | dict | set)])
    except (Exception, _Hang) as error:
        return "raises", type(error).__name__
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def same(one: object, other: object) -> bool:
    """A value may hold itself, or a NaN."""
    return repr(one) == repr(other) or ("..." not in repr(one) and one == other)


def witness(module: ModuleType, source: str, name: str, known: list[tuple[Call, tuple[str, Any]]]) -> str | None:
    """A call on which the edited function differs, or "" if there is none. None if it cannot be defined."""
    members = dict(vars(module))
    try:
        try:
            exec(f"from __future__ import annotations\n{source}", vars(module))
        except Exception:  # a slip in a default stops the whole module from loading, which hides the round's others
            return None
        for call, expected in known:
            if not same(actual := outcome(getattr(module, name), call), expected):
                return f"{call}: {expected}, then {actual}"[:300]
        return ""
    finally:
        vars(module).update(members)


def label(module: ModuleType, node: edits.Function, calls: list[Call], seed: int) -> dict[str, Any]:
    rng, function = Random(f"{seed}/{node.name}"), getattr(module, node.name)
    # A neighbour may be no legal input, so it counts only if the library answers it.
    known = [(each, outcome(function, each)) for each in calls]
    known += [
        (neighbour, found)
        for neighbour in neighbours(calls, rng)
        if (found := outcome(function, neighbour))[0] == "returns"
    ]
    known = [
        (each, found) for each, found in known if found != ("raises", "_Hang") and same(outcome(function, each), found)
    ]
    shown = partial(witness, module, name=node.name, known=known)
    tried = ((source, shown(source)) for source in map(ast.unparse, islice(edits.slips(node, rng), _SLIPS_TRIED)))
    slips, unloadable = list[tuple[str, str]](), 0
    for source, call in tried:
        unloadable += call is None
        slips += [(source, call)] if call else []
        if len(slips) == _SLIPS_WANTED:
            break
    rewrites = {rewrite.__name__: ast.unparse(rewrite(node)) for rewrite in (edits.renamed, edits.reordered)}
    return {
        "module": module.__name__,
        "name": node.name,
        "source": ast.unparse(node),
        "slips": slips,
        "unloadable": unloadable,
        "rewrites": {
            kind: rewrite for kind, rewrite in rewrites.items() if rewrite != ast.unparse(node) and shown(rewrite) == ""
        },
    }


def main(name: str, folder: str, seed: str) -> None:
    library = next(each for each in LIBRARIES if each.name == name)
    sys.path[:0] = [f"{folder}/installed", f"{folder}/tools"]
    signal.signal(signal.SIGPROF, _hang)
    modules = list(map(importlib.import_module, library.modules))
    nodes = {}
    for module in modules:
        tree = ast.parse(Path(module.__file__ or "").read_text(encoding="utf-8"))
        nodes[module] = {
            statement.name: statement
            for statement in tree.body
            if isinstance(statement, edits.Function) and statement.name[0] != "_"
        }
    tests = [str(path) for test in library.tests for path in Path(folder).glob(f"source/*/{test}")]
    calls = record(modules, {module.__name__: list(node) for module, node in nodes.items()}, tests)
    labelled = [
        label(module, node, own, int(seed))
        | {"is_pure": not _IMPURE.search("\n".join(map(ast.unparse, node.body[1:])))}
        for module in modules
        for node in nodes[module].values()
        if (own := calls.get(f"{module.__name__}:{node.name}"))
    ]
    json.dump(labelled, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
