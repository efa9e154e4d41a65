"""The contract's enum values as the words that users see."""

from typing import Any


def word(enum: Any, number: int) -> str:
    """`word(Verdict, VERDICT_SURVIVED)` is "survived". Empty for an unset value, or one from a newer server."""
    if not number or number not in enum.values():
        return ""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(number)).removeprefix(prefix).lower()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
