"""The lines that pass between the orchestrator and a harness.

The first request holds the harness's settings and makes it load the file. Each later one is the list of a call's
arguments. A reply is `=` and the answer, or `!` and `[error type, message, line]`; a good load replies `=null`.
Four facts may follow the line: whether the program's own statement raised the error, the resource that ran out, the
name that was undefined and the module that was missing. Each of the last three is empty if there is none.
A native harness may reply `!` and `[a sanitizer's report]` instead.
A linked list is the list of its values. A binary tree is in level order, with null for each gap but those at its end.

Values are JSON, with integers of any size and bare NaN and Infinity. An object is always a tag:

    {"t": [...]} tuple      {"s": [...]} set      {"m": [[key, value], ...]} map      {"i": "hex"} huge integer
    {"b": "hex"} bytes      {"u": 0} undefined    {"o": "what"} not data              {"h": [kind, length, digest]}
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress

import orjson

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Choices, Domain, Fixed, Sequences
from counterexample_orchestrator.spec.values import UNDEFINED, Args, Opaque, Oversized, Value, hashable, members

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_UNTAG: dict[str, Callable[[Value], Value]] = {
    "t": tuple,
    "s": lambda contents: set(map(hashable, contents)),
    "m": lambda entries: {hashable(key): member for key, member in entries},
    "i": lambda digits: int(digits, 16),
    "b": bytes.fromhex,
    "u": lambda _: UNDEFINED,
    "o": lambda what: Opaque(str(what)),
    "h": lambda summary: Oversized(str(summary[0]), int(summary[1]), str(summary[2])),
}


class Garbled(Exception):
    """The solution wrote to the harness's own channel."""


def encoder(parameters: Sequence[Domain]) -> Callable[[Sequence[Args]], list[bytes]]:
    """Returns what gives each input's line. Equal lines mean equal inputs, with 1, 1.0 and True kept apart."""
    is_plain = not any(map(_needs_tags, parameters))
    one = _encode_untagged if is_plain else encode
    return lambda inputs: (is_plain and _lines_by_orjson(inputs)) or list(map(one, inputs))


def encode(args: Args) -> bytes:
    return _as_json([_tagged(argument) for argument in args])


def _encode_untagged(args: Args) -> bytes:
    try:
        return _as_json(args)
    except ValueError:  # An integer has more digits than Python will print.
        return encode(args)


def _as_json(value: Value) -> bytes:
    return (_lines_by_orjson([value]) or [_dumps(value).encode()])[0]


def _lines_by_orjson(values: Sequence[Value]) -> list[bytes] | None:
    """Starting the encoder takes longer than a small input does, so they all go in one list, with dividers.

    orjson has no large integers, writes null for NaN and does not keep to ASCII, so it returns None for such values.
    """
    divided: list[object] = [{}] * (2 * len(values) - 1)
    divided[::2] = values
    with suppress(orjson.JSONEncodeError):
        text = orjson.dumps(divided)
        # A string that happens to hold the divider makes too many.
        if text.isascii() and b"null" not in text and len(lines := text[1:-1].split(b",{},")) == len(values):
            return lines
    return None


def decode(text: bytes) -> Value:
    try:
        return _loads(text.decode())
    except (ValueError, TypeError, LookupError, RecursionError, OverflowError):
        raise Garbled from None


def _untag(tagged: dict[str, Value]) -> Value:
    ((tag, contents),) = tagged.items()
    return _UNTAG[tag](contents)


_loads = json.JSONDecoder(object_hook=_untag).decode


def _tagged(value: Value) -> Value:
    if type(value) is list:
        return [_tagged(member) for member in value]
    if type(value) is dict:
        return {"m": [[_tagged(key), _tagged(member)] for key, member in value.items()]}
    if type(value) in (tuple, set):
        return {"t" if type(value) is tuple else "s": [_tagged(member) for member in members(value)]}
    return {"i": f"{value:x}"} if type(value) is int and value.bit_length() > 10_000 else value


def _needs_tags(domain: Domain) -> bool:
    if isinstance(domain, Choices):
        return any(isinstance(value, list | tuple | set | dict) for value in domain.values)
    is_tagged = isinstance(domain, Sequences | Fixed) and domain.container not in (list, str)
    return is_tagged or any(map(_needs_tags, domains.children(domain)))
