"""Runs in the jail: records the calls that tests make into the project, and those that arrive at a changed function.

review/recorded/recording.py describes what is sent.
"""

from __future__ import annotations

import inspect
import opcode
import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from review_classes import ClassWriter
from review_effects import is_in_project
from review_terms import Term, Unwritable, call, is_projects

# These are for each function: calls that reached a changed one, calls that did not, and those of one test.
MOST_REACHING, MOST_OTHERS, MOST_IN_A_TEST = 150, 25, 30
MOST_STEPS = 6
# What these return is a part of their object, so that changing it changes that.
ACCESSORS = ("__getitem__", "__getattr__", "get")
FOREIGN, PROJECTS, CHANGED, CHANGED_AND_PUBLIC = range(4)
OBJECT = ["other", "obj"]
RAISED = object()


class Callee(NamedTuple):
    function: Any
    # This is "function", "class method", "method" or "property"; or "result", for one that a call returned.
    kind: str
    module: str
    path: str


class Recorder:
    def __init__(self, request: dict[str, Any], send: Callable[[Any], None]) -> None:
        self.tests = {os.path.abspath(path) for path in request["test_files"]}
        self.send, self.writer = send, ClassWriter(self.tests)
        self.changed = [(os.path.abspath(path), *rest) for path, *rest in request["changed"]]
        # Hashing a code object reads all of it, so its file and line stand for it here.
        self.roles: dict[tuple[str, int], int] = {}
        self.callees: dict[CodeType, list[Callee]] = {}
        self.scanned: dict[str, int] = {}
        self.steps: dict[int, list[Term]] = {}
        # By id, this has the object that one is a part of, and the way from that to it.
        self.wholes: dict[int, tuple[Any, Term]] = {}
        # These are the jumps between lines that the changed functions have made.
        self.jumps: set[tuple[int, int]] = set()
        self.counts: Counter[Any] = Counter()
        self.in_this_test: Counter[Any] = Counter()
        self.sent: set[str] = set()
        self.is_inside, self.arrivals = False, 0

    def begin_test(self) -> None:
        self.in_this_test.clear()
        self.is_inside = False
        sys.settrace(self.on_call)

    def on_call(self, frame: Any, *_: object) -> Any:
        code = frame.f_code
        if (role := self.roles.get(place := (code.co_filename, code.co_firstlineno))) is None:
            role = self.roles[place] = self.role_of(code)
        before, jumps, line = self.arrivals, len(self.jumps), 0
        self.arrivals += role >= CHANGED
        if role == FOREIGN or (self.is_inside and role == PROJECTS):
            return None
        is_outermost, self.is_inside, finish = not self.is_inside, True, None
        self.in_this_test[place] += 1
        # A generator that is resumed is past its first line.
        is_wanted = (is_outermost or role == CHANGED_AND_PUBLIC) and self.in_this_test[place] <= 10 * MOST_IN_A_TEST
        if is_wanted and frame.f_lineno <= code.co_firstlineno:
            with suppress(Exception):  # A value may be unwritable, and looking at one runs the project's code.
                finish = self.begin_call(frame, is_outermost)

        def on_event(_frame: Any, event: str, result: Any) -> Any:
            nonlocal line
            if event == "line":
                self.jumps.add((line, line := frame.f_lineno))
            elif event == "return":
                self.is_inside = not is_outermost
                if finish:
                    finish(RAISED if has_raised(frame) else result, self.arrivals > before, len(self.jumps) > jumps)
            return on_event

        frame.f_trace_lines = role >= CHANGED
        return on_event

    def role_of(self, code: CodeType) -> int:
        if not is_in_project(code.co_filename) or code.co_filename in self.tests:
            return FOREIGN
        for file, first, last, is_public in self.changed:
            if file == code.co_filename and first <= code.co_firstlineno <= last:
                return CHANGED_AND_PUBLIC if is_public else CHANGED
        return PROJECTS

    def begin_call(self, frame: Any, is_outermost: bool) -> Callable[[Any, bool, bool], None]:
        """Writes the call before it can change its arguments. Returns what to do once it has ended."""
        writer, callee = self.writer, self.callee_of(frame)
        writer.begin()
        given, named, optional = arguments_of(frame, callee.function)
        name = callee.path.rpartition(".")[2]
        receiver = given.pop(0) if callee.kind in ("class method", "method", "property") else None
        parts, labels = [writer.term(value) for value in (*given, *named.values())], [*[""] * len(given), *named]
        lines: list[Term] = []
        if name == "__post_init__":
            whole = writer.term(receiver)
        elif name in ("__init__", "__new__"):
            whole = writer.construction(receiver if name == "__new__" else type(receiver), parts, labels)
        elif callee.kind == "function":
            whole = call(writer.imported(callee.module, callee.path), parts, labels)
            if is_outermost and given and self.steps.get(id(given[0])):
                receiver, lines = (
                    given[0],
                    [parts[0], *self.steps[id(given[0])], call(whole[1], [OBJECT, *parts[1:]], labels)],
                )
        elif callee.kind == "class method":
            whole = call(f"{writer.name_of(receiver)}.{name}", parts, labels)
        else:
            receiver = callee.function if callee.kind == "result" else receiver
            kind, made = "attribute" if callee.kind == "property" else "method", writer.term(receiver)
            whole = [kind, name, [made, *parts], ["", *labels]]
            receiver, way = self.wholes.get(id(receiver), (receiver, OBJECT))
            last = [kind, name, [way, *parts], ["", *labels]]
            lines = [made if way is OBJECT else writer.term(receiver), *self.steps.get(id(receiver), ()), last]
        record = {"setup": writer.files, "lines": lines or [whole], "optional": self.defaults(optional)}

        def finish(result: Any, has_reached: bool, is_novel: bool) -> None:
            made = receiver if name == "__init__" else result
            is_access = bool(lines) and (name in ACCESSORS or callee.kind == "property")
            if is_outermost and lines and callee.kind == "method" and not is_access and result is not RAISED:
                self.steps[id(receiver)] = lines[1:][-MOST_STEPS:] if id(receiver) in writer.made else []
            if id(made) not in writer.made and (is_outermost or name == "__init__"):
                self.remember(made, whole)
                if is_access and id(made) in writer.made and id(receiver) in writer.made:
                    self.wholes[id(made)] = receiver, lines[-1]
            if is_outermost and (type(made) in (list, tuple, dict) or is_projects(made)):
                writer.results.append((made, whole))
            classes = [self.classes_of(value) for value in (receiver if lines else None, made)]
            has_reached = has_reached or hasattr(type(result), "__next__")
            self.keep({**record, "classes": classes}, (callee.module, callee.path), has_reached, is_novel)

        return finish

    def classes_of(self, value: Any) -> list[str]:
        files = ((kind, getattr(sys.modules.get(kind.__module__), "__file__", None)) for kind in type(value).__mro__)
        return [kind.__name__ for kind, file in files if is_in_project(file) and file not in self.tests]

    def defaults(self, optional: dict[str, Any]) -> dict[str, Term]:
        is_plain = (type(None), bool, int, float, str, tuple)
        return {name: self.writer.term(value if type(value) in is_plain else None) for name, value in optional.items()}

    def remember(self, made: Any, term: Term) -> None:
        is_function = isinstance(made, FunctionType)
        if is_function or is_projects(made):
            self.writer.made[id(made)] = made, term
        if is_function:
            self.callees.setdefault(made.__code__, []).append(Callee(made, "result", "", "__call__"))

    def keep(self, record: dict[str, Any], callee: tuple[str, str], has_reached: bool, is_novel: bool) -> None:
        key, most = (callee, has_reached), MOST_REACHING if has_reached else MOST_OTHERS
        has_room = is_novel or (self.counts[key] < most and self.in_this_test[key] < MOST_IN_A_TEST)
        if has_room and str(record) not in self.sent:
            self.counts[key] += 1
            self.in_this_test[key] += 1
            self.sent.add(str(record))
            fresh = {name: place for name, place in self.writer.imports.items() if name not in self.sent}
            self.sent.update(fresh)
            self.send({**record, "imports": fresh, "has_reached": has_reached, "is_novel": is_novel})

    def callee_of(self, frame: Any) -> Callee:
        """Functions that one decorator has wrapped share their code, and differ in what they close over."""
        if frame.f_code.co_name.startswith("<"):
            raise Unwritable
        if frame.f_code not in self.callees:
            self.scan()
        for callee in self.callees.get(frame.f_code, ()):
            cells = zip(frame.f_code.co_freevars, callee.function.__closure__ or ())
            if all(frame.f_locals.get(name) is cell.cell_contents for name, cell in cells):
                return callee
        raise Unwritable

    def scan(self) -> None:
        for module, members in [(name, getattr(value, "__dict__", {})) for name, value in list(sys.modules.items())]:
            file = members.get("__file__")
            if is_in_project(file) and file not in self.tests and self.scanned.get(module) != len(members):
                self.scanned[module] = len(members)
                for name, value in sorted(members.items(), key=lambda member: member[0].startswith("_")):
                    if not (name.startswith("__") or inspect.ismodule(value)):
                        self.writer.globals.setdefault(id(value), (value, module, name))
                        self.register(value, "function", module, name)

    def register(self, value: Any, kind: str, module: str, path: str) -> None:
        if isinstance(value, type) and value.__module__ == module and value.__qualname__ == path:
            for name, member in vars(value).items():
                self.register(member, "class method" if name == "__new__" else "method", module, f"{path}.{name}")
        elif isinstance(value, FunctionType):
            self.callees.setdefault(value.__code__, []).append(Callee(value, kind, module, path))
        elif isinstance(value, (staticmethod, classmethod)):
            is_static = isinstance(value, staticmethod) and kind != "class method"
            self.register(value.__func__, "function" if is_static else "class method", module, path)
        elif type(value).__name__.endswith("property"):
            self.register(getattr(value, "fget", None) or getattr(value, "func", None), "property", module, path)
        elif type(value).__module__ == "functools":
            self.register(getattr(value, "__wrapped__", None), kind, module, path)


def has_raised(frame: Any) -> bool:
    return not opcode.opname[frame.f_code.co_code[frame.f_lasti]].startswith(("RETURN", "YIELD", "RESUME"))


def arguments_of(frame: Any, function: Any) -> tuple[list[Any], dict[str, Any], dict[str, Any]]:
    """Returns the arguments by position and by name, without those that have their defaults, and all the defaults."""
    code, values = frame.f_code, frame.f_locals
    names, spread, keywords = inspect.getargs(code)
    positional = names[: code.co_argcount]
    optional = dict(zip(reversed(positional), reversed(function.__defaults__ or ())))
    rest = list(values[spread]) if spread else []
    if rest or optional.keys() & positional[: code.co_posonlyargcount]:
        optional = {}
    optional.update(function.__kwdefaults__ or {})
    given = [name for name in positional if name not in optional]
    named = {name: values[name] for name in names if name not in given and values[name] is not optional.get(name, ...)}
    return [*(values[name] for name in given), *rest], {**named, **(values[keywords] if keywords else {})}, optional
