"""Edits of a whole text that keep what it means, or that take it past a limit."""

import re
from collections.abc import Iterator

LONGEST_TEXT = 3000

# Unicode's rules take each of these for the plain character, and ASCII's do not.
LOOK_ALIKES = {"s": "\u017f", "i": "\u0131", "k": "\u212a", " ": "\u00a0"}
LOOK_ALIKES |= {str(digit): chr(0x660 + digit) for digit in range(10)}
# This is an innermost pair of brackets, with any mark before it and any pair that follows at once.
_BRACKETED = re.compile(r"([^\w\s(\[{<]?[(\[{<])([^()\[\]{}<>]*)([)\]}>](?:\([^()]*\))?)")
_SEPARATED = re.compile(r"\w+[^\w\s(\[{<]{1,2} ?(?=\w)")


def in_other_cases(text: str) -> Iterator[str]:
    yield from (text.lower(), text.upper(), text.title())


def with_other_spaces(text: str) -> Iterator[str]:
    yield from (f" {text} ", f"{text}\n", text.replace(" ", "\t"), text.replace(" ", "  "), text.replace("\n", "\r\n"))


def with_look_alikes(text: str) -> Iterator[str]:
    """The last of each kind is changed, since a text's first characters are more often checked."""
    for kind in ("s", "i", "k", r"\d", " "):
        if found := re.match(f"(?as).*({kind})", text):
            yield text[: found.start(1)] + LOOK_ALIKES[found[1]] + text[found.end(1) :]


def past(limit: int, text: str) -> Iterator[str]:
    """Yields texts whose depth, number of parts or length just crosses the limit."""
    longer = [(text or "a") * (limit + 1)]
    if found := _SEPARATED.search(text):
        longer.insert(0, text[: found.start()] + found[0] * (limit + 1) + text[found.end() :])
    if found := _BRACKETED.search(text):
        opener, inside, closer = found.groups()
        before, after = text[: found.start()], text[found.end() :]
        longer[:0] = [before + opener * (limit + 2) + inside + closer * (limit + 2) + after]
        longer += [before + found[0] * (limit + 1) + after]
    # A character of several bytes, or of two UTF-16 units, then lies across the limit.
    longer += [(longer[-1] * 2)[: limit + 1], "a" * (limit - 1) + "😀"]
    yield from (text for text in longer if len(text) <= LONGEST_TEXT)
