"""Values as Python, as JavaScript and as a site's JSON. Exact, and whatever a text holds, it stays text."""

import json
import math
from decimal import Decimal
from typing import Any, NamedTuple

from counterexample.integrations.export.case import parts

_MAX_SAFE_INTEGER = 2**53 - 1
_MOST_DECIMAL_BITS = 10_000  # Python reads no more than 4,300 decimal digits
_LONG = 40
_SLOW_TO_COMPILE = 2000


class Code(NamedTuple):
    """An expression that is written as it is."""

    text: str


def python(value: Any) -> str:
    match value:
        case Code(text):
            return text
        case int() if value.bit_length() > _MOST_DECIMAL_BITS:
            return hex(value)
        case float() if not math.isfinite(value):
            return f'float("{value}")'
        case str() | list() if _is_repetition(value):
            return f"{python(value[:1])} * {len(value)}"
        case list() if _is_bulky_json(value):
            return f"json.loads({site(value)!r})"
        case list():
            return f"[{', '.join(map(python, value))}]"
        case tuple():
            return f"({', '.join(map(python, value))}{',' * (len(value) == 1)})"
        case set():
            return f"{{{', '.join(sorted(map(python, value)))}}}" if value else "set()"
        case dict():
            return f"{{{', '.join(f'{python(key)}: {python(member)}' for key, member in value.items())}}}"
    return repr(value)


def javascript(value: Any) -> str:
    match value:
        case Code(text):
            return text
        case int() if abs(value) > _MAX_SAFE_INTEGER:
            return f"{site(value)}n"
        case str() if _is_repetition(value):
            return f"{site(value[0])}.repeat({len(value)})"
        case list() if _is_repetition(value):
            return f"Array({len(value)}).fill({javascript(value[0])})"
        case list() | tuple():
            return f"[{', '.join(map(javascript, value))}]"
        case set():
            return f"new Set({javascript(in_order(value))})"
        case dict() if all(isinstance(key, str) for key in value):
            # Without the brackets, that key would set the prototype.
            keys = (f"[{site(key)}]" if key == "__proto__" else site(key) for key in value)
            entries = zip(keys, map(javascript, value.values()), strict=True)
            return f"{{{', '.join(map(': '.join, entries))}}}"
        case dict():
            return f"new Map({javascript(list(value.items()))})"
    return site(value)


def site(value: Any) -> str:
    """Writes a value as compact JSON on one line, as practice sites do."""
    match value:
        case int() if not isinstance(value, bool):
            return str(Decimal(value))
        case str():
            return json.dumps(value, ensure_ascii=not value.isprintable())
        case list() | tuple() | set():
            return f"[{','.join(map(site, in_order(value) if isinstance(value, set) else value))}]"
        case dict():
            entries = (
                f"{site(key if isinstance(key, str) else site(key))}:{site(member)}" for key, member in value.items()
            )
            return f"{{{','.join(entries)}}}"
    return json.dumps(value)


def in_order(members: set[Any]) -> list[Any]:
    """Returns a set's members in the order in which a solution was given them."""
    return sorted(members, key=lambda member: (len(python(member)), python(member)))


def _is_repetition(value: str | list[Any]) -> bool:
    # Rows would be one shared row. By repr, since 1, 1.0 and True are equal.
    is_flat = len(value) > _LONG and all(member is None or isinstance(member, int | float | str) for member in value)
    return is_flat and len(set(map(python, value))) == 1


def _is_bulky_json(value: list[Any]) -> bool:
    everything = list(parts(value))
    return len(everything) > _SLOW_TO_COMPILE and all(
        type(part) in (list, float, bool, type(None))
        or (type(part) is int and part.bit_length() <= _MOST_DECIMAL_BITS)
        or (type(part) is str and part.isprintable())
        for part in everything
    )
