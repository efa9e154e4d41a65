"""Whether a quote is really in a text."""

import re

from counterexample.text_files import plain_spaces

_SHORTEST = 4
# What a copy from Markdown loses or changes.
_MARKUP = re.compile(r"[\s`*_$\\]+")
_STRAIGHT = str.maketrans("‘’“”−–", "''\"\"--")


def is_in(quote: str, text: str) -> bool:
    bare = _bare(quote).strip(".")
    return len(bare) >= _SHORTEST and bare in _bare(text)


def overlaps(one: str, other: str) -> bool:
    return is_in(one, other) or is_in(other, one)


def _bare(text: str) -> str:
    return _MARKUP.sub("", plain_spaces(text).translate(_STRAIGHT)).casefold()
