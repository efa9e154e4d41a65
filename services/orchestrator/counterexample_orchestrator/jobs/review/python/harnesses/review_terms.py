"""Runs in the jail: a value of a running test, as an expression that makes it again.

review/recorded/terms.py describes the forms.
"""

from __future__ import annotations

import ast
import builtins
import collections
import copy
import dataclasses
import datetime as dt
import functools
import inspect
import io
import os
import re
import sys
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import islice
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID

from review_effects import TEMPORARY, is_in_project

Term = Any

MOST_PARTS, MOST_MEMBERS, MOST_RESULTS, LONGEST_TEXT = 400, 24, 4, 3000
# These give the arguments from which a class of the standard library is made again.
PARTS: dict[type, Any] = {
    dt.datetime: lambda at: [
        *at.timetuple()[:6],
        *([at.microsecond, at.tzinfo] if at.tzinfo or at.microsecond else []),
    ],
    dt.date: lambda day: day.timetuple()[:3],
    dt.time: lambda at: [at.hour, at.minute, at.second, at.microsecond, at.tzinfo],
    dt.timedelta: lambda span: [span.days, span.seconds, span.microseconds],
    dt.timezone: lambda zone: [zone.utcoffset(None)],
    range: lambda steps: [steps.start, steps.stop, steps.step][: 2 + (steps.step != 1)],
    slice: lambda steps: [steps.start, steps.stop, steps.step],
    complex: lambda number: [number.real, number.imag],
    Fraction: lambda number: [number.numerator, number.denominator],
    bytearray: lambda data: [bytes(data)],
    frozenset: lambda members: [sorted(members, key=repr)],
    collections.deque: lambda members: [list(members), members.maxlen],
    collections.defaultdict: lambda entries: [entries.default_factory, dict(entries)],
    **dict.fromkeys((collections.OrderedDict, collections.Counter), lambda entries: [dict(entries)]),
    **dict.fromkeys((io.StringIO, io.BytesIO), lambda stream: [stream.getvalue()]),
    **dict.fromkeys((Decimal, UUID, Path, PurePath), lambda value: [str(value)]),
}


class Unwritable(Exception):
    pass


def is_projects(value: Any) -> bool:
    return bool(is_in_project(getattr(sys.modules.get(type(value).__module__), "__file__", None)))


def call(callee: str, parts: list[Term], labels: list[str] | None = None) -> Term:
    return ["call", callee, parts, labels or [""] * len(parts)]


@functools.lru_cache(maxsize=8)
def tree_of(file: str) -> Any:
    return ast.parse(Path(file).read_bytes())


@functools.lru_cache(maxsize=8)
def functions_in(file: str) -> list[Any]:
    return [node for node in ast.walk(tree_of(file)) if isinstance(node, (ast.Lambda, ast.FunctionDef))]


class Writer:
    def __init__(self) -> None:
        self.imports: dict[str, list[str]] = {}
        # By id, these hold an object, which keeps the id its own, with the call that made it or its module and name.
        self.made: dict[int, tuple[Any, Term]] = {}
        self.globals: dict[int, tuple[Any, str, str]] = {}
        # These statements write the temporary files that the terms name.
        self.files: list[Term] = []
        self.room = 0
        # These are the latest results with their calls, since a test often goes on with an object from inside one.
        self.results: collections.deque[tuple[Any, Term]] = collections.deque(maxlen=MOST_RESULTS)

    def begin(self) -> None:
        self.room, self.files = MOST_PARTS, []

    def imported(self, module: str, path: str) -> str:
        """Returns the name of a module's member, taken from the outermost package that offers it."""
        name, dot, rest = path.partition(".")
        if module == "builtins":
            return path
        value, file = getattr(sys.modules.get(module), name, None), getattr(sys.modules.get(module), "__file__", None)
        if value is None:
            raise Unwritable
        packages = (module.rsplit(".", cuts)[0] for cuts in range(module.count("."), -1, -1))
        module = next(package for package in packages if getattr(sys.modules.get(package), name, None) is value)
        if module.startswith("test") and is_in_project(file):  # the runner may have put its folder on the path
            module = os.path.relpath(str(file))[: -len(".py")].replace(os.sep, ".")
        elif getattr(sys.modules.get(module.lstrip("_")), name, None) is value:
            module = module.lstrip("_")
        alias = name
        while hasattr(builtins, alias) or self.imports.setdefault(alias, [module, name]) != [module, name]:
            alias += "_"
        return alias + dot + rest

    def name_of(self, value: Any) -> str:
        if "<" in (path := getattr(value, "__qualname__", "<")):
            raise Unwritable
        return self.imported(getattr(value, "__module__", None) or "builtins", path)

    def construction(self, kind: type, parts: list[Term], labels: list[str]) -> Term:
        return call(self.name_of(kind), parts, labels)

    def term(self, value: Any) -> Term:
        self.room -= 1
        kind = type(value)
        if self.room < 0 or (kind in (str, bytes) and len(value) > LONGEST_TEXT) or (kind is int and value >> 400 > 0):
            raise Unwritable
        if isinstance(value, (str, PurePath)) and str(value).startswith(TEMPORARY):
            return self.temporary(value)
        if value is None or kind in (bool, int, float, str):
            return ["scalar", value]
        if kind is bytes:
            return ["bytes", value.decode("latin-1")]
        if kind in (list, tuple, set):
            members = sorted(value, key=repr) if kind is set else value
            return [kind.__name__, "", [self.term(member) for member in members[:MOST_MEMBERS]], []]
        if kind is dict:
            pairs = [["pair", "", list(map(self.term, pair)), []] for pair in islice(value.items(), MOST_MEMBERS)]
            return ["dict", "", pairs, []]
        if id(value) in self.made:
            self.room -= len(str(self.made[id(value)][1])) // 20
            return self.made[id(value)][1]
        if inspect.ismodule(value):
            alias = value.__name__.replace(".", "_")
            self.imports[alias] = [value.__name__, ""]
            return ["other", alias]
        if isinstance(value, Enum):
            return ["other", f"{self.name_of(kind)}.{value.name}"]
        if id(value) in self.globals and kind not in PARTS:
            return ["other", self.imported(*self.globals[id(value)][1:])]
        if inspect.isfunction(value) and is_in_project(value.__code__.co_filename):
            return self.function(value)
        if isinstance(value, type) or (inspect.isroutine(value) and not inspect.ismethod(value)):
            return ["other", self.name_of(value)]
        return self.instance(value, kind)

    def instance(self, value: Any, kind: Any) -> Term:
        is_own = is_projects(value)
        if not is_own and (base := next((base for base in kind.__mro__ if base in PARTS), None)):
            return self.called(base, PARTS[base](value))
        if dataclasses.is_dataclass(value) or hasattr(kind, "_fields") or hasattr(kind, "model_fields"):
            fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
            names = [field.name for field in fields if field.init]
            names = names or list(getattr(kind, "_fields", None) or getattr(kind, "model_fields", ()))
            return self.called(kind, [], {name: getattr(value, name) for name in names})
        if isinstance(value, re.Pattern):
            self.imports["re"] = ["re", ""]
            return call("re.compile", [self.term(value.pattern), ["other", str(value.flags & ~re.UNICODE.value)]])
        if isinstance(value, functools.partial):
            return self.called(kind, [value.func, *value.args], value.keywords)
        if isinstance(value, io.IOBase):
            data = Path(value.name).read_bytes()[:LONGEST_TEXT]  # type: ignore[attr-defined]
            return self.term(io.StringIO(data.decode()) if isinstance(value, io.TextIOBase) else io.BytesIO(data))
        if kind.__module__ == "builtins" and hasattr(kind, "__next__"):
            # Reading a generator would take its items from the test, so other items stand in for them.
            items = islice(copy.copy(value), MOST_MEMBERS) if kind.__name__.endswith("iterator") else range(5)
            return call("iter", [self.term(list(items))])
        if kind.__name__ in ("dict_keys", "dict_values", "dict_items"):
            return self.term(list(value))
        if kind is object or (is_own and kind.__init__ is object.__init__ and not getattr(value, "__dict__", None)):
            return self.construction(kind, [], [])
        if is_own and (way := self.way_to(value)):
            return way
        if shown := re.fullmatch(rf"<?(?:\w+\.)*{kind.__name__}(\([^<>]*\))>?", repr(value)[:LONGEST_TEXT]):
            return ["source", self.name_of(kind) + shown[1]]
        raise Unwritable

    def way_to(self, wanted: Any) -> Term | None:
        """Returns the indices and public attributes that lead to an object from a call's result."""
        pending, seen = list(reversed(self.results)), set()
        for value, way in islice(pending, MOST_PARTS):
            if value is wanted:
                return way
            if id(value) in seen:
                continue
            seen.add(id(value))
            if type(value) in (list, tuple, dict):
                entries = value.items() if type(value) is dict else enumerate(value)
                steps = [
                    (part, ["method", "__getitem__", [way, ["scalar", key]], ["", ""]])
                    for key, part in islice(entries, 2 * MOST_MEMBERS)
                    if type(key) in (int, str)
                ]
            else:
                members = (member for base in type(value).__mro__ for member in vars(base).values())
                slots = (member.__name__ for member in members if inspect.ismemberdescriptor(member))
                names = (name for name in (*getattr(value, "__dict__", ()), *slots) if not name.startswith("_"))
                steps = [(getattr(value, name, None), ["attribute", name, [way], [""]]) for name in names]
            pending += [step for step in steps if type(step[0]) in (list, tuple, dict) or is_projects(step[0])]
        return None

    def called(self, callee: Any, given: Any, named: dict[str, Any] | None = None) -> Term:
        parts = [self.term(part) for part in (*given, *(named or {}).values())]
        return call(self.name_of(callee), parts, [*[""] * len(given), *(named or ())])

    def function(self, function: Any) -> Term:
        """A test's function is written as a lambda. One that is more than an expression only keeps its parameters."""
        code = function.__code__
        nodes = [node for node in functions_in(code.co_filename) if node.lineno == code.co_firstlineno]
        nodes = [
            node for node in nodes if [given.arg for given in node.args.args] == [*code.co_varnames[: code.co_argcount]]
        ]
        body = nodes[0].body if nodes else None
        if isinstance(body, list):
            body = body[0].value if isinstance(body[0], ast.Return) else None
        if not body or not hasattr(ast, "unparse"):
            return ["other", "lambda *args, **named: args[0] if args else None"]
        variables = inspect.getclosurevars(function)
        return self.as_lambda(nodes[0].args, body, {**variables.globals, **variables.nonlocals})

    def as_lambda(self, parameters: ast.arguments, expression: ast.expr, names: Any) -> Term:
        """The names that it takes from around it are replaced with their values."""
        parameters, expression = copy.deepcopy((parameters, expression))
        nodes = [*ast.walk(parameters), *ast.walk(expression)]
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        free = {node.id for node in nodes if isinstance(node, ast.Name) and node.id in names} - own
        bound = {name: self.term(names[name]) for name in sorted(free)}
        if any(term[0] not in ("scalar", "other") for term in bound.values()) or not hasattr(ast, "unparse"):
            raise Unwritable
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in bound:
                node.id = repr(bound[node.id][1]) if bound[node.id][0] == "scalar" else bound[node.id][1]
            elif isinstance(node, ast.arg):
                node.annotation = None
        return ["other", ast.unparse(ast.Lambda(parameters, expression))]

    def temporary(self, path: Any) -> Term:
        """A file under the temporary folder keeps its name and its text, and a folder there becomes that folder."""
        self.imports.update({"Path": ["pathlib", "Path"], "gettempdir": ["tempfile", "gettempdir"]})
        place = "Path(gettempdir())" if os.path.isdir(path) else f"Path(gettempdir(), {os.path.basename(path)!r})"
        if os.path.isfile(path):
            self.files.append(["method", "write_text", [["other", place], self.term(Path(path).read_text())], ["", ""]])
        return ["other", f"str({place})" if isinstance(path, str) else place]
