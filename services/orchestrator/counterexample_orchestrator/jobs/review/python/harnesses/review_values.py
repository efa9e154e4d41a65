"""Runs in the jail: a result as its callers can see it. review/comparing/results.py describes the forms."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Set
from contextlib import suppress
from enum import Enum
from io import BytesIO, IOBase, StringIO
from itertools import islice
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

MOST_PARTS, DEEPEST, MOST_YIELDED, LONGEST_TEXT = 5000, 20, 100, 100_000
# Objects often lead to their owners and neighbours, and so to everything.
DEEPEST_OBJECT = 3
WRITTEN_BY_REPR = ("datetime", "decimal", "fractions", "pathlib", "uuid", "ipaddress", "re", "zoneinfo")
FUNCTIONS = (FunctionType, BuiltinFunctionType, MethodType, ModuleType)


class TooLarge(Exception):
    pass


def describe(value: Any) -> Any:
    if hasattr(type(value), "__await__") or hasattr(type(value), "__anext__"):
        import asyncio

        return ["awaited", Describer().whole(asyncio.run(awaited(value)))]
    return Describer().whole(value)


async def awaited(value: Any) -> Any:
    if not hasattr(value, "__anext__"):
        return await value
    items = []
    async for item in value:
        items.append(item)
        if len(items) == MOST_YIELDED:
            break
    return iter(items)


def keys_of(value: Any) -> list[Any]:
    """What it shares with the values that equal it, though their reprs differ."""
    name = type(value).__name__
    if name not in ("Decimal", "Fraction"):
        return [[type(value).__module__.split(".")[0], str(bytes(value) if name == "bytearray" else value)]]
    # A Decimal's last digits depend on the order of its steps.
    keys: list[Any] = [[f"{value:.19e}" if name == "Decimal" else str(value)]]
    with suppress(ArithmeticError):
        keys += [int(value)] if abs(value) < 10**100 and value == int(value) else []
    return keys


class Describer:
    def __init__(self) -> None:
        self.room = MOST_PARTS
        self.open: list[int] = []
        self.open_objects = 0

    def whole(self, value: Any) -> Any:
        try:
            return self.part(value)
        except TooLarge:
            return ["opaque", "a very large value"]

    def part(self, value: Any) -> Any:
        self.room -= 1
        kind = type(value)
        if self.room < 0 or len(self.open) > DEEPEST or (kind in (str, bytes) and len(value) > LONGEST_TEXT):
            raise TooLarge
        if kind is int and value.bit_length() > 10_000:
            return ["written", f"<an integer of {value.bit_length():,} bits>", [hash(value)]]
        if value is None or kind in (int, str, float, bool):
            return value
        if id(value) in self.open:
            return ["opaque", "itself"]
        self.open.append(id(value))
        try:
            return self.compound(value, kind)
        finally:
            self.open.pop()

    def compound(self, value: Any, kind: type) -> Any:
        if isinstance(value, Enum):  # it is the same member if it was only renamed, or only renumbered
            keys = [["name", value.name or repr(value)], ["value", repr(value.value)]]
            keys += [self.part(value.value)] if isinstance(value, (int, str)) else []
            return ["written", f"{kind.__name__}.{value.name}", *keys]
        for plain in (int, float, str):
            if isinstance(value, plain):
                return self.part(str.__str__(value) if isinstance(value, str) else plain(value))
        if isinstance(value, (list, tuple)):
            return ["list" if isinstance(value, list) else "tuple", list(map(self.part, value))]
        if isinstance(value, Mapping):
            entries = [[self.part(key), self.part(member)] for key, member in value.items()]
            return ["map", sorted(entries, key=lambda entry: json.dumps(entry[0]))]
        if isinstance(value, Set):
            return ["set", sorted(map(self.part, value), key=json.dumps)]
        if isinstance(value, complex):
            return ["object", "complex", {"@.real": value.real, "@.imag": value.imag}]
        if isinstance(value, type):
            return ["written", repr(value), [value.__name__]]
        if isinstance(value, re.Pattern):  # its repr is cut short
            flags = re.RegexFlag(value.flags & ~re.UNICODE)
            source = f"re.compile({value.pattern!r}{f', {flags!r}' * bool(flags)})"
            return ["written", source, [source]]
        if isinstance(value, (bytes, bytearray, slice)) or kind.__module__.split(".")[0] in WRITTEN_BY_REPR:
            return ["written", repr(value), *keys_of(value)]
        if isinstance(value, (StringIO, BytesIO)) and not value.closed:
            return ["object", kind.__name__, {"@.getvalue()": self.part(value.getvalue())}]
        if isinstance(value, IOBase):
            return ["opaque", "a file"]
        if hasattr(kind, "__next__"):
            return ["iterator", list(map(self.part, islice(value, MOST_YIELDED)))]
        if isinstance(value, FUNCTIONS) or (kind.__module__ == "functools" and callable(value)):
            return ["opaque", "a function"]
        if hasattr(kind, "tolist"):
            return ["object", kind.__name__, {"@.tolist()": self.part(value.tolist())}]
        if self.open_objects == DEEPEST_OBJECT:
            return ["opaque", "an inner object"]
        self.open_objects += 1
        try:
            return ["object", kind.__name__, self.views(value, kind)]
        finally:
            self.open_objects -= 1

    def views(self, value: Any, kind: type) -> dict[str, Any]:
        """Private attributes are left out, so that renaming one changes nothing."""
        own = [base for base in kind.__mro__ if base.__module__.split(".")[0] not in ("builtins", "pydantic")]
        names = [*getattr(value, "__dict__", ())]
        for members in map(vars, own):
            names += [
                name
                for name, member in members.items()
                if type(member).__name__.endswith(("property", "member_descriptor"))
            ]
        views = {}
        for name in dict.fromkeys(names):
            with suppress(AttributeError, ValueError, TypeError, LookupError, ArithmeticError, RuntimeError):
                if not name.startswith("_") and name.isidentifier():
                    views[f"@.{name}"] = self.part(getattr(value, name))
        if isinstance(value, BaseException):
            views["str(@)"] = str(value)
        elif hasattr(kind, "__iter__") and (not views or hasattr(kind, "__len__")):
            views["list(@)"] = ["list", list(map(self.part, islice(value, MOST_YIELDED)))]
        elif any("__str__" in vars(base) for base in own) or not (views or hasattr(kind, "__dataclass_fields__")):
            with suppress(AttributeError, ValueError, TypeError, LookupError):
                if not re.search(" at 0x[0-9a-f]+", text := str(value)):
                    views["str(@)"] = self.part(text)
        return views
