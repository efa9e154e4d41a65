"""Runs a plain Python program many times in one interpreter, which takes a tenth of the time of a fork for each.

Each run has new globals and new streams, and whatever it changed in a module or a class is put back. A program that
could leave anything else behind, such as a thread or a signal handler, is forked instead.

Many programs build large tables before they read anything. Those statements run once, and each input gets a fork that
runs the rest.
"""

from __future__ import annotations
import __future__

import ast
import builtins
import gc
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from counterexample_orchestrator.execution.harnesses.console_starters import Forker, Streams, finalise, flush, wait
else:
    from console_starters import Forker, finalise, flush, wait

# These keep no state that a program can see, beyond their attributes and what `run` resets.
PLAIN_MODULES = {
    *("__future__", "array", "atexit", "bisect", "cmath", "collections", "copy", "fractions", "functools", "heapq"),
    *("io", "itertools", "math", "operator", "random", "re", "string", "typing"),
}
# Of these, only some attributes are as harmless.
PLAIN_PARTS = {
    "sys": {"stdin", "stdout", "stderr", "exit", "maxsize", "setrecursionlimit", "set_int_max_str_digits", "argv"},
    "os": {"read", "write", "fstat"},
}
# These reach code or state that the source does not show.
HIDDEN = {"exec", "eval", "getattr", "vars", "globals", "locals", "breakpoint", "help"}
USUAL_SPECIALS = {"__name__", "__init__", "__getitem__", "__setitem__", "__contains__", "__slots__", "__new__"}
# A program that takes less than this is not worth dividing, since a fork takes a tenth of it.
SLOW_SECONDS = 0.01


def is_plain(statements: list[ast.stmt]) -> bool:
    nodes = [node for statement in statements for node in ast.walk(statement)]
    owners = {node.value: node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return all(_is_plain(node, owners) for node in nodes)


def _is_plain(node: ast.AST, attributes_of: dict[ast.expr, str]) -> bool:
    if isinstance(node, ast.Import):
        return all(
            alias.name in PLAIN_MODULES or (alias.name in PLAIN_PARTS and not alias.asname) for alias in node.names
        )
    if isinstance(node, ast.ImportFrom):
        wanted = {alias.name for alias in node.names}
        return node.module in PLAIN_MODULES or wanted <= PLAIN_PARTS.get(node.module or "", set())
    if isinstance(node, ast.Name) and node.id in PLAIN_PARTS:
        return attributes_of.get(node) in PLAIN_PARTS[node.id]
    if isinstance(node, ast.Name) and node.id in PLAIN_MODULES and attributes_of.get(node, "").startswith("_"):
        return False
    name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
    return name not in HIDDEN and (name in USUAL_SPECIALS or not (name.startswith("__") and name.endswith("__")))


class Rerunner(Forker):
    def __init__(self, source: str, streams: Streams, is_traced: bool) -> None:
        super().__init__(source, streams)
        # A traced copy starts with our own statement, which installs the probes among the builtins.
        self._is_plain = is_plain([line for line in self.tree.body if not (is_traced and _installs_probes(line))])
        imports = [node for node in ast.walk(self.tree) if isinstance(node, (ast.Import, ast.ImportFrom))]
        names = {getattr(node, "module", None) or alias.name for node in imports for alias in node.names}
        modules = [__import__(name) for name in names if self._is_plain]
        # Only what is written in Python can be given attributes.
        members = [member for module in modules for name, member in vars(module).items() if name[0] != "_"]
        changeable = [member for member in members if isinstance(member, type) and member.__flags__ & 1 << 9]
        self._saved = [(owner, dict(vars(owner))) for owner in {builtins, sys, *modules, *changeable}]
        self._reseed = sys.modules["random"].seed if self._is_plain and "random" in names else None
        self._depth = sys.getrecursionlimit()
        self._digits = getattr(sys, "get_int_max_str_digits", int)()
        # A trace must show every statement each time, and `fstat` learns the input's size without reading it.
        self._may_divide, self._is_slow = not (is_traced or "fstat" in ast.dump(self.tree)), False
        # These are the globals after the opening statements, once those have run for good.
        self._prepared: dict[str, Any] | None = None

    def run(self, arguments: list[str]) -> tuple[int, int]:
        self._prepare_if_slow()
        if not self._is_plain or self._prepared is not None:
            return super().run(arguments)
        started, own = time.process_time(), self._take_streams()
        names = self.enter(arguments)
        status = self.execute(names)
        finalise(names)
        sys.stdin, sys.stdout, sys.stderr, sys.argv = own
        self._reset()
        self._is_slow = time.process_time() - started > SLOW_SECONDS
        return status, 0

    def _prepare_if_slow(self) -> None:
        if not (self._is_slow and self._may_divide):
            return
        self._may_divide = False
        if count := self._slow_opening():
            self._take_streams()
            names = self.enter([])
            exec(self._compiled(self.tree.body[:count]), names)
            self._code, self._prepared = self._compiled(self.tree.body[count:]), names
            # Freeing the tables at the end of each run would copy all their pages.
            self._tables = [value for value in names.values() if isinstance(value, (list, tuple, dict, set))]
            gc.freeze()

    def enter(self, arguments: list[str]) -> dict[str, Any]:
        return super().enter(arguments) if self._prepared is None else self._prepared

    def _slow_opening(self) -> int:
        """Returns how many statements come before the first that reads or prints, or 0 if they are quick.

        A fork runs them to find out, and tells by its exit status.
        """
        if pid := os.fork():
            return max(0, wait(pid)[0])
        count, seconds, started = 0, 0.0, time.process_time()
        try:
            self._take_streams()
            names = self.enter([])
            for statement in self.tree.body[:255]:
                exec(self._compiled([statement]), names)
                flush()
                if any(os.lseek(descriptor, 0, os.SEEK_CUR) for descriptor in range(3)):
                    break
                count, seconds = count + 1, time.process_time() - started
        finally:
            os._exit(count if seconds > SLOW_SECONDS else 0)

    def _compiled(self, statements: list[ast.stmt]) -> Any:
        flags = self._code.co_flags & __future__.annotations.compiler_flag
        return compile(ast.Module(statements, []), self._source, "exec", flags, dont_inherit=True)

    def _take_streams(self) -> tuple[Any, ...]:
        """Returns our own, and our arguments."""
        self._streams.rewind()
        for number, descriptor in enumerate(self._streams.descriptors):
            os.dup2(descriptor, number)
        own = sys.stdin, sys.stdout, sys.stderr, sys.argv
        sys.stdin, sys.stdout, sys.stderr = _stream(0, "r"), _stream(1, "w"), _stream(2, "w")
        return own

    def _reset(self) -> None:
        sys.setrecursionlimit(self._depth)
        if self._digits:
            sys.set_int_max_str_digits(self._digits)
        if self._reseed:
            self._reseed()
        for owner, saved in self._saved:
            if vars(owner) != saved:
                _put_back(owner, saved)


def _installs_probes(statement: ast.stmt) -> bool:
    text = ast.dump(statement)
    return text.startswith("Expr(value=Call(func=Name(id='exec'") and "counterexample_" in text


def _stream(descriptor: int, mode: str) -> Any:
    return open(descriptor, mode, encoding="utf-8", errors="surrogateescape", newline="\n", closefd=False)


def _put_back(owner: object, saved: dict[str, Any]) -> None:
    for name in vars(owner).keys() - saved.keys():
        delattr(owner, name)
    for name, value in saved.items():
        if vars(owner).get(name) is not value:
            setattr(owner, name, value)
