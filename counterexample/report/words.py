"""Small pieces of wording that every format needs: names of enum values, plurals, clipping and commands."""

import shlex
from collections.abc import Iterable
from typing import Any


def word(enum: Any, number: int) -> str:
    """Names an enum value as JSON does, such as "order_dependent". An unset or unknown value has an empty name."""
    if not number or number not in enum.values():
        return ""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(number)).removeprefix(prefix).lower()


def phrase(enum: Any, number: int) -> str:
    """Names an enum value as people read it, such as "order dependent"."""
    return word(enum, number).replace("_", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def clip_middle(text: str, most: int, gap: str = "…") -> str:
    """Keeps both ends, since a traceback or a long call ends with what matters. `gap` may format the number cut."""
    return text if len(text) <= most else text[: most // 2] + gap.format(len(text) - most) + text[-most // 2 :]


def clip_bytes(text: str, most: int) -> str:
    """Cuts the text so that its UTF-8, with the ellipsis, takes at most `most` bytes."""
    encoded = text.encode(errors="replace")
    return encoded.decode() if len(encoded) <= most else encoded[: most - 3].decode(errors="ignore") + "…"


def command(arguments: Iterable[str]) -> str:
    return shlex.join(["counterexample", *arguments])
