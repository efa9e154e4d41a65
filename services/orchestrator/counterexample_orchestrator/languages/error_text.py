"""Finding an uncaught error in what a program's runtime printed."""

import re

# Its type, its message, and its line in the user's file or 0.
Error = tuple[str, str, int]

# JavaScript threw something that is no Error, which only a `throw` statement does.
UNCAUGHT_VALUE = "uncaught exception"


def first(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE)


def last(pattern: str, text: str) -> re.Match[str] | None:
    return next(reversed(list(re.finditer(pattern, text, re.MULTILINE))), None)


def line_of(place: re.Match[str] | None) -> int:
    return int(place[1][:9]) if place else 0
