"""Runs in the jail: a test's own classes and their objects, as expressions that need no import of the test.

Many libraries are used by subclassing, as with a schema or a visitor, and such a class is often local to its test. It
becomes a call of `type`.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import sys
from collections import ChainMap
from contextlib import suppress
from typing import Any

from review_effects import is_in_project
from review_terms import Term, Unwritable, Writer, call, tree_of

DEEPEST_NAMESPACE = 2


class ClassWriter(Writer):  # type: ignore[misc]
    def __init__(self, tests: set[str]) -> None:
        super().__init__()
        self.tests, self.namespaces = tests, 0

    def begin(self) -> None:
        super().begin()
        self.namespaces = 0

    def term(self, value: Any) -> Term:
        with suppress(Unwritable):
            if isinstance(value, type):
                return self.subclass(value)
            if self.is_plain_data(value):
                return self.namespace(value)
        return super().term(value)

    def construction(self, kind: type, parts: list[Term], labels: list[str]) -> Term:
        with suppress(Unwritable):
            return ["method", "__call__", [self.subclass(kind), *parts], ["", *labels]]
        return super().construction(kind, parts, labels)

    def is_plain_data(self, value: Any) -> bool:
        """Says whether it is of a test's own class that only holds attributes."""
        kinds = type(value).__mro__[:-1]
        files = {getattr(sys.modules.get(kind.__module__), "__file__", None) for kind in kinds}
        if not files or not files <= self.tests or hasattr(value, "__dataclass_fields__"):
            return False
        methods = {name for kind in kinds for name, member in vars(kind).items() if callable(member)}
        return hasattr(value, "__dict__") and methods <= {"__init__", "__repr__", "__str__"}

    def namespace(self, value: Any) -> Term:
        if (depth := self.namespaces) == DEEPEST_NAMESPACE:
            raise Unwritable
        parts = {}
        self.namespaces += 1
        for name, member in vars(value).items():
            with suppress(Unwritable):
                parts[name] = self.term(member)
        self.namespaces = depth
        return call(self.imported("types", "SimpleNamespace"), list(parts.values()), list(parts))

    def subclass(self, kind: type) -> Term:
        file, *inherited = (getattr(sys.modules.get(base.__module__), "__file__", "") for base in kind.__mro__)
        if file not in self.tests or not any(is_in_project(base) and base not in self.tests for base in inherited):
            raise Unwritable
        node = tree_of(file)
        for name in kind.__qualname__.replace(".<locals>", "").split("."):
            inner = [part for part in ast.walk(node) if getattr(part, "name", "") == name and part is not node]
            if not inner:
                raise Unwritable
            node = inner[0]
        variables = [frame.frame.f_locals for frame in inspect.stack(0) if frame.filename == file]
        return self.class_from(node, ChainMap(*variables, vars(sys.modules[kind.__module__]), vars(builtins)))

    def class_from(self, node: Any, names: Any) -> Term:
        if not isinstance(node, ast.ClassDef) or node.keywords or node.decorator_list:
            raise Unwritable
        entries = []
        for member in node.body:
            if isinstance(member, ast.Assign) and isinstance(member.targets[0], ast.Name):
                entries.append((member.targets[0].id, self.expression(member.value, names)))
            elif isinstance(member, ast.ClassDef):
                entries.append((member.name, self.class_from(member, names)))
            elif isinstance(member, ast.FunctionDef):
                entries.append((member.name, self.method(member, names)))
            elif not isinstance(member, (ast.Pass, ast.Expr)):
                raise Unwritable
        bases: Term = ["tuple", "", [self.expression(base, names) for base in node.bases], []]
        if bases[2] and all(base[0] == "other" for base in bases[2]):  # Then no edit can take a base away.
            bases = ["other", f"({', '.join(base[1] for base in bases[2])},)"]
        pairs = [["pair", "", [["scalar", name], value], []] for name, value in entries]
        return call("type", [["other", repr(node.name)], bases, ["dict", "", pairs, []]])

    def method(self, node: ast.FunctionDef, names: Any) -> Term:
        body = node.body[ast.get_docstring(node) is not None :]
        if not body or not isinstance(body[0], (ast.Return, ast.Pass)):
            raise Unwritable
        written = self.as_lambda(node.args, getattr(body[0], "value", None) or ast.Constant(None), names)
        for decorator in reversed(node.decorator_list):
            written = ["method", "__call__", [self.expression(decorator, names), written], ["", ""]]
        return written

    def expression(self, node: ast.expr, names: Any) -> Term:
        """A call is kept as one, since a metaclass may have taken its result apart."""
        if isinstance(node, ast.Lambda):
            return self.as_lambda(node.args, node.body, names)
        if isinstance(node, (ast.List, ast.Tuple)):
            return [type(node).__name__.lower(), "", [self.expression(part, names) for part in node.elts], []]
        if not isinstance(node, ast.Call):
            return self.term(evaluated(node, names))
        if not all(keyword.arg for keyword in node.keywords):
            raise Unwritable
        parts = [self.expression(part, names) for part in (*node.args, *(keyword.value for keyword in node.keywords))]
        labels = [*[""] * len(node.args), *(str(keyword.arg) for keyword in node.keywords)]
        callee = evaluated(node.func, names)
        return (
            self.construction(callee, parts, labels)
            if isinstance(callee, type)
            else call(self.name_of(callee), parts, labels)
        )


def evaluated(node: ast.expr, names: Any) -> Any:
    try:
        return eval(compile(ast.Expression(node), "<class>", "eval"), {}, names)
    except Exception:
        raise Unwritable from None
