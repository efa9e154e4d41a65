"""Glob patterns, as in a .gitignore and in counterexample.toml."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, product

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from counterexample.errors import InvalidInput

Matcher = Callable[[str], bool]

_STARS_WITHIN_A_NAME = re.compile(r"(?<=[^/])\*\*|\*\*(?=[^/])")
_MOST_STARS_WITHIN_NAMES = 4  # each doubles the number of globs


def glob(pattern: str) -> Matcher:
    """Matches paths by git's syntax, but not what lies below a match. Raises ValueError or re.error."""
    regex = GitIgnoreSpecPattern(_composed(pattern)).regex
    if regex is None:
        return lambda path: False
    # The library's expressions for these have no end.
    is_open = re.search(r"(?:^|/)\*\*$|^/?(?:\*\*/)+\*$|^\*$", pattern)
    match = regex.search if is_open else regex.fullmatch
    return lambda path: bool(match(path if path.isascii() else _composed(path)))


def matcher(patterns: Iterable[str]) -> Matcher:
    """Matches paths from the project's root.

    `*` stays within a folder and `**` does not; a folder's name covers all in it.
    """
    globs: list[Matcher] = []
    for pattern in patterns:
        try:
            globs += map(glob, _spellings(pattern))
        except (ValueError, re.error):
            raise InvalidInput(f"{pattern[:100]!r} is not a pattern for files, such as src/**/*.py") from None
    return lambda path: any(matches(path) for matches in globs)


def _composed(name: str) -> str:
    """Normalises a name, since macOS may store an accent apart, and an ASCII locale gives escaped bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="surrogateescape").decode(errors="surrogateescape"))


def _spellings(pattern: str) -> Iterator[str]:
    plain = re.sub(r"\*{3,}", "**", pattern.replace("\\", "/").removeprefix("./").strip("/"))
    if not plain:
        return
    endings = [""] if "*" in plain.rpartition("/")[2] else ["", "/**"]
    # Brackets are a choice of characters, and also part of names such as pages/[id].js.
    for form in {"**"} if plain == "." else {plain, plain.replace("[", "\\[")}:
        first, *others = _STARS_WITHIN_A_NAME.split(form)
        if len(others) > _MOST_STARS_WITHIN_NAMES:
            raise ValueError
        # Git's `**` crosses folders only when it stands alone.
        choices = chain.from_iterable((("*", "*/**/*"), (piece,)) for piece in others)
        yield from map("".join, product([f"/{first}"], *choices, endings))
