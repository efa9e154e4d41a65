"""Runs in the jail: what a function takes, from its hints as Python itself resolves them.

spec/type_hints.py describes the forms.
"""

from __future__ import annotations

import ast
import inspect
import io
import sys
import typing
from contextlib import suppress
from enum import Enum
from typing import Any

UNKNOWN, NEVER = ["unknown"], ["never"]
DEEPEST = 3
LISTS = ("list", "Sequence", "MutableSequence", "Iterable", "Collection", "Reversible", "Container", "Sized")
MAPS = ("dict", "Mapping", "MutableMapping")
WRAPPED = {"deque": "list", "OrderedDict": "dict", "Counter": "list", "frozenset": "list"}
SEE_THROUGH = ("Required", "NotRequired", "ReadOnly", "Final")
DATE = [["int", 1, 9999], ["int", 1, 12], ["int", 1, 31]]
TIME = [["int", 0, 23], ["int", 0, 59], ["int", 0, 59]]
MADE_FROM: dict[str, list[Any]] = {
    "datetime.date": DATE,
    "datetime.time": TIME,
    "datetime.datetime": [*DATE, *TIME],
    "datetime.timedelta": [["int", -100_000, 100_000], ["int", 0, 86_399], ["int", 0, 999_999]],
    "decimal.Decimal": [["quoted"]],
    "fractions.Fraction": [["int", None, None], ["int", 1, None]],
    "builtins.complex": [["float", None, None]] * 2,
    "builtins.range": [["int", -100, 100]] * 2,
    "builtins.slice": [["either", [["none"], ["int", -100, 100]]]] * 3,
    "builtins.bytearray": [["bytes"]],
    "_io.StringIO": [["str", 0, None]],
    "_io.BytesIO": [["bytes"]],
    **{f"pathlib.{name}": [["str", 0, None]] for name in ("Path", "PurePath", "PurePosixPath", "PosixPath")},
}
PATTERNS = ("", "a", r"\d+", r"(\w)(\w)?", r"\s*", "^.|b$")
STREAMS = {
    **dict.fromkeys(("IO", "TextIO", "TextIOBase", "TextIOWrapper"), io.StringIO),
    **dict.fromkeys(("BinaryIO", "IOBase", "RawIOBase", "BufferedIOBase", "BufferedReader"), io.BytesIO),
}
PASSING = {"POSITIONAL_ONLY": "position", "KEYWORD_ONLY": "keyword", "VAR_POSITIONAL": "spread"}


def describe(module: Any, name: str, steps: list[str]) -> dict[str, Any]:
    """`steps` names the other methods that may be called on the object."""
    reader = Reader()
    owner_name, _, member = name.rpartition(".")
    owner = module
    for part in filter(None, owner_name.split(".")):
        owner = getattr(owner, part)
    found = inspect.getattr_static(owner, member)
    described: dict[str, Any] = {"kind": "function", "imports": reader.imports}
    code = getattr(inspect.unwrap(getattr(owner, member)), "__code__", None)
    described["takes_keywords"] = bool(code and code.co_flags & inspect.CO_VARKEYWORDS)
    described["returns"] = reader.returns(getattr(owner, member))
    if not owner_name or isinstance(found, (staticmethod, classmethod)):
        return {**described, "parameters": reader.parameters(getattr(owner, member))}
    if member in ("__init__", "__new__", "__post_init__"):
        return {**described, "kind": "constructor", "parameters": reader.fields(owner)}
    described["receiver"] = reader.type_of(concrete(owner), {})
    methods = {step: getattr(owner, step, None) for step in steps}
    described["steps"] = {
        step: reader.parameters(method)[1:]
        for step, method in methods.items()
        if inspect.isfunction(inspect.getattr_static(owner, step, None)) and not inspect.iscoroutinefunction(method)
    }
    if type(found).__name__.endswith("property"):
        return {**described, "kind": "property", "parameters": []}
    return {**described, "kind": "method", "parameters": reader.parameters(getattr(owner, member))[1:]}


def concrete(kind: Any) -> Any:
    heirs = kind.__subclasses__() if inspect.isabstract(kind) else []
    return next((heir for heir in heirs if not inspect.isabstract(heir)), kind)


def parameter(name: str, hint: Any, passing: str = "position", is_optional: bool = False) -> dict[str, Any]:
    return {"name": name, "type": hint, "passing": passing, "optional": is_optional}


class Reader:
    def __init__(self) -> None:
        self.imports: dict[str, list[str]] = {}
        self.open: list[Any] = []
        self.scopes: dict[str, dict[str, Any]] = {}

    def parameters(self, function: Any, scope: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        scope = scope or self.scope_of(inspect.unwrap(function))
        listed = []
        for declared in inspect.signature(function).parameters.values():
            if declared.kind is not declared.VAR_KEYWORD:
                hint = UNKNOWN if declared.annotation is declared.empty else self.type_of(declared.annotation, scope)
                is_optional = declared.default is not declared.empty
                listed.append(parameter(declared.name, hint, PASSING.get(declared.kind.name, "either"), is_optional))
                if is_optional and type(declared.default) in (int, float, str, bool):
                    listed[-1]["default"] = declared.default
        return listed

    def returns(self, function: Any) -> Any:
        hint = getattr(function, "__annotations__", {}).get("return", typing.Any)
        return self.type_of(hint, self.scope_of(inspect.unwrap(function)))

    def fields(self, kind: Any) -> list[dict[str, Any]]:
        if isinstance(fields := getattr(kind, "model_fields", None), dict):
            return [
                parameter(
                    field.alias or name,
                    bounded(self.type_of(field.annotation, self.scope_of(kind)), field.metadata),
                    "keyword",
                    not field.is_required(),
                )
                for name, field in fields.items()
                if (field.alias or name).isidentifier()
            ]
        if kind.__init__ is object.__init__ and kind.__new__ is object.__new__:
            return []
        scopes = (self.scope_of(base) for base in reversed(kind.__mro__[:-1]))
        return self.parameters(kind, {name: member for scope in scopes for name, member in scope.items()})

    def scope_of(self, owner: Any) -> dict[str, Any]:
        """With what its module imports only for type checkers."""
        name = getattr(owner, "__module__", "")
        if name not in self.scopes and (module := sys.modules.get(name)):
            scope = self.scopes[name] = dict(vars(module))
            with suppress(OSError, TypeError, SyntaxError):
                source = inspect.getsource(module) if {"TYPE_CHECKING", "typing", "t"} & set(scope) else ""
                for block in ast.parse(source).body if "TYPE_CHECKING" in source else ():
                    if isinstance(block, ast.If) and "TYPE_CHECKING" in ast.dump(block.test):
                        for statement in block.body:
                            with suppress(Exception):
                                exec(compile(ast.Module([statement], []), "<hints>", "exec"), scope)
        return self.scopes.get(name, {})

    def named(self, kind: Any) -> str:
        place, name = (
            [kind.__module__.replace("._local", "").replace("_io", "io", kind.__module__ == "_io"), kind.__qualname__],
            kind.__name__,
        )
        while kind.__module__ != "builtins" and self.imports.setdefault(name, place) != place:
            name += "_"
        return str(name)

    def type_of(self, hint: Any, scope: dict[str, Any]) -> Any:
        key = hint.__forward_arg__ if isinstance(hint, typing.ForwardRef) else hint
        if sum(outer is key or (isinstance(key, str) and outer == key) for outer in self.open) > 1:
            return NEVER
        self.open.append(key)
        try:
            return self.type_of(eval(key, dict(scope)), scope) if isinstance(key, str) else self.resolved(hint, scope)
        except Exception:
            return NEVER
        finally:
            self.open.pop()

    def resolved(self, hint: Any, scope: dict[str, Any]) -> Any:
        origin, arguments = typing.get_origin(hint), typing.get_args(hint)
        name = getattr(origin or hint, "_name", None) or getattr(origin or hint, "__name__", "")
        if hint is None or hint is type(None):
            return ["none"]
        if hint is typing.Any or hint is object or name == "Hashable":
            return ["any"]
        if hasattr(hint, "__metadata__"):
            return bounded(self.type_of(hint.__origin__, scope), hint.__metadata__)
        if isinstance(hint, typing.TypeVar):
            limits = hint.__constraints__ or ([hint.__bound__] if hint.__bound__ else ())
            return self.type_of(limits[0], scope) if limits else UNKNOWN
        for attribute in ("__supertype__", "__value__"):  # NewType, and the `type` statement
            if hasattr(hint, attribute):
                return self.type_of(getattr(hint, attribute), scope)
        if name == "Literal":
            return ["written", [self.written(argument) for argument in arguments]]
        if name in ("Union", "UnionType"):
            return ["either", [self.type_of(argument, scope) for argument in arguments]]
        if name in SEE_THROUGH or type(hint).__name__ == "InitVar":
            return self.type_of(arguments[0] if arguments else hint.type, scope)
        kind = origin or hint
        if name == "Pattern" and kind.__module__ == "re":
            self.imports["re"] = ["re", ""]
            return ["written", [f"re.compile({'b' * (bytes in arguments)}{pattern!r})" for pattern in PATTERNS]]
        if name in STREAMS and kind.__module__ in ("typing", "io", "_io"):
            return self.instance(io.BytesIO if bytes in arguments else STREAMS[name])
        if kind.__module__.split(".")[0] in ("builtins", "collections", "typing") and not hasattr(kind, "_fields"):
            return self.built_in(kind, arguments, scope)
        return self.instance(kind)

    def built_in(self, kind: Any, arguments: tuple[Any, ...], scope: dict[str, Any]) -> Any:
        name = kind.__name__
        if name == "Callable":
            return self.functions(arguments[-1] if arguments else None)
        inside = [self.type_of(argument, scope) for argument in arguments if argument is not ...]
        first, second = [*inside, UNKNOWN, UNKNOWN][:2]
        members = ["many", "list", first, 0, None]
        if name in ("int", "float"):
            return [name, None, None]
        if name in ("str", "bytes", "bool"):
            return ["str", 0, None] if name == "str" else [name]
        if name == "tuple" and inside and ... not in arguments:
            return ["tuple", inside]
        if name in (*LISTS, "tuple", "set", "Set", "MutableSet"):
            return members if name in LISTS else ["many", "tuple" if name == "tuple" else "set", *members[2:]]
        if name in MAPS:
            return ["map", first, second]
        if name in ("Iterator", "Generator"):
            return ["call", "iter", [parameter("items", members)]]
        if name in WRAPPED:
            contents = ["map", first, second] if WRAPPED[name] == "dict" else members
            return ["call", self.named(kind), [parameter("items", contents)]]
        return self.instance(kind) if f"builtins.{name}" in MADE_FROM else NEVER

    @staticmethod
    def functions(result: Any) -> Any:
        if result is bool:
            return ["written", ["lambda *args: True", "lambda *args: False", "lambda *args: len(str(args)) % 2 == 0"]]
        if result in (int, float, str):
            return ["written", [f"lambda *args: {result()!r}", f"lambda *args: {result.__name__}(len(str(args)))"]]
        return (
            ["written", ["lambda first, *rest: first"]]
            if result is typing.Any or type(result) is typing.TypeVar
            else NEVER
        )

    def instance(self, kind: Any) -> Any:
        place = f"{kind.__module__.split('.')[0]}.{kind.__qualname__}"
        if place in MADE_FROM:
            return ["call", self.named(kind), [parameter("part", part) for part in MADE_FROM[place]]]
        if place == "uuid.UUID":
            return ["call", self.named(kind), [parameter("int", ["int", 0, 2**128 - 1], "keyword")]]
        if issubclass(kind, Enum):
            return ["written", [self.written(member) for member in kind]]
        is_deep = sum(isinstance(outer, type) and outer.__module__ != "builtins" for outer in self.open) > DEEPEST
        if is_deep or "<" in kind.__qualname__ or inspect.isabstract(kind) or getattr(kind, "_is_protocol", False):
            return NEVER
        if issubclass(kind, dict) and hasattr(kind, "__total__"):
            return ["record", [self.key(kind, *field) for field in kind.__annotations__.items()]]
        return ["call", self.named(kind), self.fields(kind)]

    def key(self, kind: Any, name: str, hint: Any) -> dict[str, Any]:
        """Of a TypedDict, which cannot itself see `NotRequired` in a hint that is a string."""
        said = str(hint)
        is_optional = "NotRequired[" in said or (
            name in getattr(kind, "__optional_keys__", ()) and "Required[" not in said
        )
        return parameter(name, self.type_of(hint, self.scope_of(kind)), "keyword", is_optional)

    def written(self, value: Any) -> str:
        return f"{self.named(type(value))}.{value.name}" if isinstance(value, Enum) else repr(value)


def bounded(hint: Any, marks: Any) -> Any:
    """By pydantic's and annotated-types' marks. A float's open end is moved in a little."""
    if hint[0] == "either":
        return ["either", [bounded(option, marks) for option in hint[1]]]
    if hint[0] not in ("int", "float", "str", "many"):
        return hint
    *rest, low, high = hint
    step = 1 if hint[0] == "int" else 0.001
    names = (
        {"ge": 0, "gt": step, "le": 0, "lt": -step}
        if hint[0] in ("int", "float")
        else {"min_length": 0, "max_length": 0}
    )
    for mark in (inner for outer in marks for inner in (outer, *getattr(outer, "metadata", ()))):
        for name, shift in names.items():
            if isinstance(limit := getattr(mark, name, None), (int, float)):
                low, high = (limit + shift, high) if name in ("ge", "gt", "min_length") else (low, limit + shift)
    return [*rest, low, high]
