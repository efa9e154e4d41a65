"""Values as plain Python data: None, bool, int, float, str, list, tuple, set and dict. Never changed in place."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from counterexample_orchestrator.spec.short_forms import short_form

Value = Any
Args = tuple[Value, ...]
Language = str  # a key of files.ENDINGS

CONTAINERS = (str, list, tuple, set, dict)
_HOLDERS = (list, tuple, set, dict)
MAX_SAFE_INTEGER = 2**53 - 1

_SHOWN_MEMBERS = 40
_SHOWN_CHARACTERS = 200
_SHOWN_BITS = 4000


class Opaque:
    """An answer that is not data, such as a function. Two are alike when they are of the same type."""

    def __init__(self, description: str) -> None:
        self.description = description

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Opaque) and other.description == self.description

    def __hash__(self) -> int:
        return hash(self.description)

    def __repr__(self) -> str:
        return f"<{self.description}>"


@dataclass(frozen=True)
class Oversized:
    """An answer too large to send back whole."""

    kind: str
    length: int
    digest: str

    def __repr__(self) -> str:
        return f"<{self.kind} of length {self.length:,}, digest {self.digest[:12]}>"


class _Undefined:
    """JavaScript's `undefined`. It counts as None, and is shown as what it is."""

    def __eq__(self, other: object) -> bool:
        return other is None or other is self

    def __hash__(self) -> int:
        return hash(None)

    def __repr__(self) -> str:
        return "undefined"


UNDEFINED = _Undefined()


class Extent(NamedTuple):
    """How big a value is at one depth of nesting."""

    length: int = 0
    magnitude: float = 0


def members(value: Value) -> Sequence[Value]:
    """A container's members in a fixed order. A map's members are (key, value) pairs."""
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(value, key=lambda member: (len(repr(member)), repr(member)))
    return value  # type: ignore[no-any-return]


def build(container: type, parts: Iterable[Value]) -> Value:
    return "".join(parts) if container is str else container(parts)


def hashable(value: Value) -> Value:
    if isinstance(value, list | tuple):
        return tuple(map(hashable, value))
    if isinstance(value, set | dict):
        return frozenset(map(hashable, members(value)))
    return value


def is_number(value: Value) -> bool:
    return type(value) is int or type(value) is float


def layers(value: Value) -> Iterator[list[Value]]:
    """All that lies at depth 0, then at depth 1, and so on. Strings are not opened."""
    layer = [value]
    while layer:
        yield layer
        types = set(map(type, layer))
        if types <= {list, tuple}:
            layer = list(chain.from_iterable(layer))
        elif types.isdisjoint(_HOLDERS):
            return
        else:
            layer = [part for holder in layer if type(holder) in _HOLDERS for part in members(holder)]


def extents(value: Value) -> list[Extent]:
    return [
        Extent(
            max((len(part) for part in layer if type(part) in CONTAINERS), default=0),
            max((abs(part) for part in layer if is_number(part)), default=0),
        )
        for layer in layers(value)
    ]


def render_call(function: str, args: Args, language: Language) -> str:
    return f"{function}({', '.join(render(argument, language) for argument in args)})"


def render(value: Value, language: Language = "python") -> str:
    """As source code in `language`, abbreviated when long."""
    in_python = language == "python"
    if short := _shortened(value, language):
        return short
    if isinstance(value, str):
        return _render_text(value, in_python)
    if isinstance(value, list | tuple | set | frozenset | dict):
        return _render_container(value, language)
    if type(value) is int and value.bit_length() > _SHOWN_BITS:
        return (
            f"<an integer of about {int(value.bit_length() * math.log10(2)) + 1:,} digits, …{abs(value) % 10**20:020}>"
        )
    if in_python or isinstance(value, Opaque | Oversized | _Undefined | bytes):
        return repr(value)[:_SHOWN_BITS]
    if type(value) is float and value.is_integer():
        return f"{value:.0f}"
    return json.dumps(value)


def _shortened(value: Value, language: Language) -> str | None:
    if type(value) is str:
        is_long = len(value) > _SHOWN_CHARACTERS
    else:
        rows = value[:_SHOWN_MEMBERS] if type(value) is list else ()
        is_long = bool(rows) and (
            len(value) > _SHOWN_MEMBERS or sum(len(row) for row in rows if type(row) in (list, str)) > _SHOWN_CHARACTERS
        )
    # Other languages have no such expressions, and Python's are the easiest to read.
    return (
        short_form(value, lambda part: _render_part(part, language), language.endswith("script")) if is_long else None
    )


def _render_part(part: Value, language: Language) -> str:
    """A short list of long rows is not taken apart again."""
    return (
        f"[{', '.join(render(member, language) for member in part)}]"
        if type(part) is list and len(part) <= _SHOWN_MEMBERS
        else render(part, language)
    )


def _render_text(text: str, in_python: bool) -> str:
    if len(text) <= _SHOWN_CHARACTERS:
        return repr(text) if in_python else json.dumps(text, ensure_ascii=not text.isprintable())
    return f"{_render_text(text[:60], in_python)}… ({len(text):,} characters)"


def _render_container(value: Value, language: Language) -> str:
    in_python = language == "python"
    parts = members(value)
    long = len(parts) > _SHOWN_MEMBERS
    shown = parts[:12] if long else parts
    as_entries = isinstance(value, dict) and (in_python or all(type(key) is str for key in value))
    if as_entries:
        texts = [f"{render(key, language)}: {render(member, language)}" for key, member in shown]
    else:
        texts = [render(member, language) for member in shown]
    inside = ", ".join([*texts, f"… {len(parts) - len(shown):,} more"] if long else texts)
    if as_entries:
        return f"{{{inside}}}"
    if isinstance(value, dict):
        return f"new Map([{inside}])"
    if isinstance(value, set | frozenset):
        return (f"{{{inside}}}" if value else "set()") if in_python else f"new Set([{inside}])"
    if isinstance(value, tuple) and in_python:
        return f"({inside},)" if len(value) == 1 else f"({inside})"
    return f"[{inside}]"
