"""What became of a call, and where two results differ.

A harness describes a value as JSON. Numbers, strings and null stand for themselves, and all else is a list:

    ["list" | "tuple" | "set" | "iterator", [value, ...]]     ["map" | "record", [[key, value], ...]]
    ["object", class, {view: value}]    where a view is an expression such as `@.total`
    ["written", source, key, ...]    which equals another that shares a key, and in Python a scalar that is one
    ["awaited", value]    ["opaque", what]    which differs from nothing
"""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from counterexample_orchestrator.jobs.review.arguments import builders
from counterexample_orchestrator.spec.values import MAX_SAFE_INTEGER

Described = Any

# What stopped a call from being judged.
EFFECTS = ("random", "network", "system", "missing", "renderer")

_TOLERANCE, _LENIENT_TOLERANCE = 1e-9, 1e-6
_SEQUENCES = ("list", "tuple", "iterator")
_OF_SIZE = {"RecursionError", "MemoryError", "OverflowError"}
_UNDEFINED = ["written", "undefined", "undefined"]


class Outcome(NamedTuple):
    """`state` is "returned", "raised", an effect, or "slow", "blocked", "died" or "unbuilt"."""

    state: str
    value: Described = None
    # The error's class and its bases.
    kinds: tuple[str, ...] = ()
    message: str = ""
    is_deliberate: bool = False
    # The call used these of "clock", "random" and "files". Calls that drew equally often have the same "random".
    uses: Mapping[str, float] = {}

    @classmethod
    def read(cls, raw: Any) -> "Outcome":
        match raw:
            case ["=", value]:
                return cls("returned", value)
            case ["=", value, dict(uses)]:
                return cls("returned", value, uses=uses)
            case ["!", [str(), *_] as kinds, str(message), bool(is_deliberate)]:
                return cls("raised", None, tuple(kinds), message, is_deliberate)
            case ["?", str(state), str(message)] if state not in ("returned", "raised"):
                return cls(state, message=message)
        return cls("died")

    @property
    def ran_out(self) -> bool:
        """The call ran out of time, memory, stack or a float's range, which comes with size."""
        return self.state in ("slow", "died") or not (self.is_deliberate or _OF_SIZE.isdisjoint(self.kinds))

    def told(self, language: str) -> str:
        if self.state == "returned":
            return render(self.value, language)
        if self.state == "raised":
            said = f"{self.kinds[0]}: {self.message}".removeprefix("throw: ").removesuffix(": ")
            return f"{'raises' if language == 'python' else 'throws'} {said}"
        return {"slow": "does not return", "died": "ends its process"}.get(self.state, self.message or self.state)


class Gap(NamedTuple):
    """The place where two values part. `view` is an expression in which `@` stands for the whole."""

    view: str
    expected: Described
    actual: Described = None


class Comparer(NamedTuple):
    language: str
    # An oracle that was written apart may give a list for a tuple, and round in its own way.
    is_lenient: bool = False
    # The largest number that is likely to be worked with. Rounding errors are relative to that, where digits cancel.
    scale: float = 1
    # These are as in Tolerance.
    unseen: Collection[str] = ()
    is_unordered: bool = False
    # These are the words of the call. Given both `0` and `0.0`, a function may be relied on to return the right one.
    given: Collection[str] = ()

    def gap(self, old: Described, new: Described, view: str = "@") -> Gap | None:
        kinds = [side[0] if type(side) is list else "" for side in (old, new)]
        if "opaque" in kinds:
            return None
        if self.is_lenient and kinds.count("awaited") == 1:
            return self.gap(old[1], new, view) if kinds[0] == "awaited" else self.gap(old, new[1], view)
        if self._is_python and {*kinds} == {"", "written"}:
            return None if (old in new[2:] if kinds[1] else new in old[2:]) else Gap(view, old, new)
        if kinds[0] != kinds[1] and not (self.is_lenient and {*kinds} <= {*_SEQUENCES}):
            return Gap(view, old, new)
        match kinds[0]:
            case "":
                return None if self._is_same_scalar(old, new) else Gap(view, old, new)
            case "written":
                return None if any(key in new[2:] for key in old[2:]) else Gap(view, old, new)
            case "awaited":
                return self.gap(old[1], new[1], view.replace("@", "asyncio.run(@)" if self._is_python else "(await @)"))
            case "object":
                if old[1] != new[1] and old[1] not in self.unseen:
                    return Gap(view, old, new)
                # An attribute that only one has was added or renamed, which breaks no result.
                pairs = [
                    (name.replace("@", view), attribute, new[2][name])
                    for name, attribute in old[2].items()
                    if name in new[2]
                    and name not in self.unseen
                    and (name not in ("str(@)", "String(@)") or old[1] == new[1])
                ]
            case _:
                return self._gap_inside(old, new, view)
        return next(filter(None, (self.gap(one, other, inner) for inner, one, other in pairs)), None)

    def _gap_inside(self, old: Described, new: Described, view: str) -> Gap | None:
        kind, ones, others = old[0], old[1], new[1]
        if kind == "iterator":
            view = f"list(islice({view}, {len(ones) + 1}))" if self._is_python else f"[...{view}]"
        whole = Gap(view, *((["list", ones], ["list", others]) if kind == "iterator" else (old, new)))
        if kind == "record":  # reading a property that is absent gives undefined too
            ones, others = ([pair for pair in entries if pair[1] != _UNDEFINED] for entries in (ones, others))
        if len(ones) != len(others):
            return whole
        if (kind == "set" or (self.is_unordered and kind in _SEQUENCES)) and self._has_same_members(ones, others):
            return None
        if kind == "map" and self._has_same_members(
            *([["entry", pair] for pair in entries] for entries in (ones, others))
        ):
            return None
        for at, (one, other) in enumerate(zip(ones, others, strict=True)):
            if kind in ("map", "record"):
                if self.gap(one[0], other[0]):
                    return whole
                key = render(one[0], self.language)
                inner = self.gap(
                    one[1], other[1], f"{view}[{key}]" if self._is_python or kind == "record" else f"{view}.get({key})"
                )
            else:
                inner = self.gap(one, other, f"{view}[{at}]")
            if inner:
                return whole if kind == "set" or is_literal(whole.expected, self.language) else inner
        return None

    def _has_same_members(self, ones: list[Described], others: list[Described]) -> bool:
        """Members that are equal need not be described alike, nor so be sorted alike."""
        rest = list(others)
        for one in ones:
            alike = (at for at, candidate in enumerate(rest) if not self.gap(one, candidate))
            if (found := rest.index(one) if one in rest else next(alike, None)) is None:
                return False
            del rest[found]
        return True

    @property
    def _is_python(self) -> bool:
        return self.language == "python"

    def _is_same_scalar(self, old: Described, new: Described) -> bool:
        if self._is_python and type(old) is not type(new) and all(repr(value) in self.given for value in (old, new)):
            return False
        if old == new or not all(type(number) in (int, float) for number in (old, new)):
            return bool(old == new)
        if type(old) is int and type(new) is int and (self._is_python or abs(old) <= MAX_SAFE_INTEGER):
            # JavaScript's integers are floats, and were rounded if a step on the way was past 2^53.
            return not self._is_python and abs(old - new) <= 1e-14 * self.scale
        tolerance = _LENIENT_TOLERANCE if self.is_lenient else _TOLERANCE
        try:
            return (old != old and new != new) or math.isclose(old, new, rel_tol=tolerance, abs_tol=1e-12 * self.scale)
        except OverflowError:
            return False


def is_literal(value: Described, language: str) -> bool:
    """Says whether `render` gives source that compares equal to the value exactly."""
    if type(value) is not list:
        return type(value) is not float or (math.isfinite(value) and len(repr(value)) < 10)
    if value[0] in ("map", "record"):
        return all(is_literal(part, language) for pair in value[1] for part in pair)
    if value[0] == "written":
        return language != "python" or value[1].startswith(("b'", 'b"'))
    return value[0] in ("list", "tuple", "set") and all(is_literal(member, language) for member in value[1])


def render(value: Described, language: str) -> str:
    if type(value) is not list:
        return builders.literal(value, language)
    kind, contents, is_python = value[0], value[1], language == "python"
    if kind in ("written", "opaque"):
        return str(contents) if kind == "written" else f"<{contents}>"
    if kind == "awaited":
        return render(contents, language)
    if kind == "object":
        views = ((name.removeprefix("@."), render(attribute, language)) for name, attribute in value[2].items())
        return f"{contents}({', '.join(text if '@' in name else f'{name}={text}' for name, text in views)})"
    if kind in ("map", "record"):
        pairs = [(render(key, language), render(member, language)) for key, member in contents]
        if is_python or kind == "record":
            return "{" + ", ".join(builders.entry(*pair, language) for pair in pairs) + "}"
        return f"new Map([{', '.join(f'[{key}, {value_text}]' for key, value_text in pairs)}])"
    inside = ", ".join(render(member, language) for member in contents)
    if kind == "set":
        return f"new Set([{inside}])" if not is_python else f"{{{inside}}}" if contents else "set()"
    if kind == "iterator":
        return f"iter([{inside}])" if is_python else f"[{inside}].values()"
    return f"({inside}{',' * (len(contents) == 1)})" if kind == "tuple" else f"[{inside}]"
