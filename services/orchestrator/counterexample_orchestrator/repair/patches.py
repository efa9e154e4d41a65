"""Reading anyone's unified diff, and applying it to files in memory.

Not `git apply`: a patch that has been through an editor, a chat or a web form has lost its line endings and its
encoding, and must mean the same.
"""

import base64
import codecs
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample.limits import MAX_FILE_BYTES
from counterexample.text_files import plain_spaces
from counterexample_orchestrator.repair import text_lines
from counterexample_orchestrator.repair.diffs import NOWHERE
from counterexample_orchestrator.repair.workspace import Files

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_GIT_NAMES = re.compile(r'diff --git ("(?:\\.|[^"])*"|a/.*?) ("(?:\\.|[^"])*"|b/.*)')
# Not the next file's header, nor the "-- " before a mail's signature.
_STRAY = re.compile(r"\+|-(?!-- |- ?$)")
_LINK_MODE = re.compile(r"(?:new file |new |index \S+ )(?:mode )?1[26]0000")


class _Hunk(NamedTuple):
    line: int  # in the old file, from 0
    steps: list[tuple[str, str]]  # a sign, and a line
    ends_without_newline: bool | None  # None where the hunk does not say


@dataclass
class Section:
    """What a patch does to one file. A path is None on the side where the file does not exist."""

    old: str | None
    new: str | None
    hunks: list[_Hunk] = field(default_factory=list)
    literal: bytes | None = None
    is_link: bool = False
    has_names: bool = False


def parse(name: str, text: str, files: Files) -> list[Section]:
    sections: list[Section] = []
    lines = text.removesuffix("\n").split("\n")
    at = 0
    while at < len(lines):
        line, at = plain_spaces(lines[at]), at + 1
        last = sections[-1] if sections else None
        if names := _GIT_NAMES.fullmatch(line.rstrip()):
            sections.append(Section(_path(names[1], files), _path(names[2], files)))
        elif line.startswith("--- ") and lines[at : at + 1] and plain_spaces(lines[at]).startswith("+++ "):
            if not last or last.has_names or last.literal is not None:
                sections.append(last := Section(None, None))
            old, new = _path(line[4:], files), _path(plain_spaces(lines[at])[4:], files)
            # `diff -u f.orig f` names one file twice.
            last.old, last.new = (new, new) if old and old not in files and new in files else (old, new)
            last.has_names, at = True, at + 1
        elif last and (header := _HUNK.match(line)):
            hunk, at = _hunk(name, header, lines, at)
            last.hunks.append(hunk)
            if at < len(lines) and _STRAY.match(plain_spaces(lines[at])):
                raise InvalidInput(f"{name}, line {at + 1}: the hunk is longer than its @@ line says")
        elif last and line.startswith(("GIT binary patch", "Binary files ")):
            last.literal, at = _literal(name, lines, at)
        elif last and not last.has_names:
            last.is_link |= bool(_LINK_MODE.match(line))
            last.old = None if line.startswith("new file mode") else last.old
            last.new = None if line.startswith("deleted file mode") else last.new
            if line.startswith("copy from"):
                raise InvalidInput(f"{name} copies a file; make the diff without --find-copies")
    if not sections or any(section.has_names and not section.hunks for section in sections):
        raise InvalidInput(f"{name} is not a unified diff; make one with `git diff` or `diff -u`")
    return sections


def apply(name: str, sections: list[Section], files: Files) -> Files:
    """Raises InvalidInput if it does not fit."""
    patched = dict(files)
    for section in sections:
        path = section.old or section.new or ""
        if (section.old and section.old not in patched) or (section.new != section.old and section.new in patched):
            trouble = "is not in the project" if section.old and section.old not in patched else "is there already"
            raise InvalidInput(f"{name} does not apply: {path} {trouble}")
        content = patched.pop(path, b"")
        content = _patched(name, path, content, section.hunks) if section.literal is None else section.literal
        if section.new:
            patched[section.new] = content
    return patched


def _patched(name: str, path: str, content: bytes, hunks: list[_Hunk]) -> bytes:
    if not hunks:
        return content
    if not (document := text_lines.read(content)):
        raise InvalidInput(f"{name} does not apply: {path} is not a text file of at most 1 MiB")
    shift = done = 0
    for number, hunk in enumerate(hunks, 1):
        at = _place(document.lines, [line for sign, line in hunk.steps if sign != "+"], hunk.line + shift, done)
        if at is None:
            raise InvalidInput(f"{name} does not apply: hunk {number} does not match {path} near line {hunk.line + 1}")
        shift = at - hunk.line
        for removed, added, kept in _runs(hunk.steps):
            document = document.replaced(at, at + removed, added) if removed or added else document
            at, shift = at + len(added) + kept, shift + len(added) - removed
        done = at
        if hunk.ends_without_newline is not None and document.endings:
            usual = next(filter(None, document.endings), "\n")
            document = document._replace(endings=[*document.endings[:-1], "" if hunk.ends_without_newline else usual])
    try:
        return document.content()
    except UnicodeError:
        raise InvalidInput(f"{name} adds a character that {path}, saved as {document.encoding}, cannot hold") from None


def _runs(steps: list[tuple[str, str]]) -> Iterator[tuple[int, list[str], int]]:
    """Gives runs of lines removed, lines added, and then lines kept. Those that are kept are not touched."""
    signs = "".join(sign for sign, _ in steps)
    for run in re.finditer(r"([-+]*)( *)", signs):
        added = [line for sign, line in steps[slice(*run.span(1))] if sign == "+"]
        yield run[1].count("-"), added, len(run[2])


def _place(lines: list[str], wanted: list[str], near: int, earliest: int) -> int | None:
    """Finds the nearest place with these lines, give or take the spaces that editors change."""
    have, want = ([plain_spaces(line).rstrip() for line in side] for side in (lines, wanted))
    starts = sorted(range(earliest, len(have) - len(want) + 1), key=lambda start: abs(start - near))
    return next(
        (at for at in starts if have[at : at + 1] == want[:1] or not want if have[at : at + len(want)] == want), None
    )


def _hunk(name: str, header: re.Match[str], lines: list[str], at: int) -> tuple[_Hunk, int]:
    old, new = (int(count or 1) for count in (header[2], header[3]))
    start = int(header[1]) - bool(old)
    steps: list[tuple[str, str]] = []
    bare: bool | None = None
    while old > 0 or new > 0 or (at < len(lines) and lines[at].startswith("\\")):
        line = lines[at] if at < len(lines) else ""  # an editor may have dropped blank lines at the end
        sign = plain_spaces(line[:1]) or " "
        if sign == "\\" and steps:
            bare = steps[-1][0] != "-"
        elif sign in " +-" and at < len(lines) + 3:
            steps.append((sign, line[1:].removeprefix("\ufeff")))
            old, new = old - (sign != "+"), new - (sign != "-")
        if sign not in " +-\\" or min(old, new) < 0 or at >= len(lines) + 3:
            raise InvalidInput(f"{name}, line {at + 1}: the hunk is not as long as its @@ line says")
        at += 1
    return _Hunk(start, steps, bare), at


def _literal(name: str, lines: list[str], at: int) -> tuple[bytes, int]:
    try:
        if lines[at].startswith("literal "):
            end = next((place for place in range(at, len(lines)) if not lines[place].strip()), len(lines))
            pieces = (
                (ord(line[0]) - (64 if line[0] <= "Z" else 70), line[1:].rstrip()) for line in lines[at + 1 : end]
            )
            unpacker = zlib.decompressobj()
            content = unpacker.decompress(
                b"".join(base64.b85decode(text)[:size] for size, text in pieces), MAX_FILE_BYTES
            )
            if unpacker.eof:
                return content, end
    except (IndexError, ValueError, zlib.error):
        pass
    raise InvalidInput(f"{name} has a binary change that is not a whole file of at most 1 MiB")


def _path(given: str, files: Files) -> str | None:
    text = re.split(r"\t| +\d{4}-\d\d-\d\d ", given)[0].strip()
    if text.startswith('"'):
        try:
            text = codecs.decode(text.strip('"').encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
        except UnicodeError:
            raise InvalidInput(f"the patch names a file {given[:200]}, which is not well quoted") from None
    if text == NOWHERE:
        return None
    rest = text.partition("/")[2]
    has_prefix = rest in files or text.startswith(("a/", "b/"))
    return rest if has_prefix and text not in files and not text.startswith(("/", "../")) else text.removeprefix("./")
