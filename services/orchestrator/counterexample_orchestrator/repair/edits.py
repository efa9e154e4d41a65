"""A model's edits: blocks of `@@ REPLACE path a-b`, the new lines, and `@@ END`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from counterexample.limits import MAX_FILE_BYTES
from counterexample.v1.repair_pb2 import Excerpt
from counterexample_orchestrator.models.replies import Flawed, without_reasoning
from counterexample_orchestrator.repair import text_lines
from counterexample_orchestrator.repair.workspace import Files, Workspace

_OPENING = re.compile(r"[ \t`*]*@@ *REPLACE\b(.*)")
_PLACE = re.compile(r"(.+?)[ :]+(\d{1,9})(?: ?[-–] ?(\d{1,9}))?")
_CLOSING = re.compile(r"[ \t`*]*@@ *END[ \t`*@]*")
_FENCE = re.compile(r" *```[\w+#-]* *")
_FORM = "`@@ REPLACE path a-b`, the new lines, and `@@ END`"
_MOST_BLOCKS = 200


class _Edit(NamedTuple):
    path: str
    first: int
    last: int
    lines: list[str]

    def __str__(self) -> str:
        return f"{self.path} {self.first}-{self.last}"


def apply(reply: str, files: Files, shown: Sequence[Excerpt], workspace: Workspace) -> Files:
    """Returns the files after all the edits. Raises Flawed if one is refused, since half a patch means nothing."""
    edits = sorted(_blocks(reply), key=lambda edit: edit[:3])
    if not 0 < len(edits) <= _MOST_BLOCKS:
        raise Flawed(f"the reply must have from 1 to {_MOST_BLOCKS} edits, each of {_FORM}")
    changed = dict(files)
    for path in dict.fromkeys(edit.path for edit in edits):
        changed[path] = _edited([edit for edit in edits if edit.path == path], files, shown, workspace)
    if changed == files:
        raise Flawed("the edits change nothing")
    return changed


def _edited(edits: list[_Edit], files: Files, shown: Sequence[Excerpt], workspace: Workspace) -> bytes:
    path = edits[0].path
    document = text_lines.read(files[path]) if path in files else None
    if document:  # a block that repeats what is there, or repeats another block, is harmless wherever it points
        idle = [edit for edit in edits if 0 < edit.first <= edit.last <= len(document.lines)]
        idle = [edit for edit in idle if document.lines[edit.first - 1 : edit.last] == edit.lines]
        edits = [edit for at, edit in enumerate(edits) if edit not in idle and edit not in edits[:at]]
        if not edits:
            return files[path]
    editable = ", ".join(dict.fromkeys(line.path for line in shown if line.editable))
    if refusal := workspace.refusal(path) or ("" if document else f"there is no text file {path}"):
        raise Flawed(f"{refusal}; the files to edit are {editable}")
    assert document
    for edit in edits:
        _check_range(edit, len(document.lines), [line for line in shown if line.path == path])
    for one, other in pairwise(edits):
        if one.last >= other.first:
            raise Flawed(f"the edits {one} and {other} overlap; join them into one")
    for edit in reversed(edits):
        document = document.replaced(edit.first - 1, edit.last, edit.lines)
    try:
        content = document.content()
    except UnicodeError:
        raise Flawed(
            f"{path} is saved as {document.encoding}, which lacks a character that you used; use ASCII"
        ) from None
    if len(content) > MAX_FILE_BYTES or not text_lines.read(content):
        raise Flawed(f"{path} would no longer be a text file of at most 1 MiB")
    return content


def _check_range(edit: _Edit, length: int, shown: list[Excerpt]) -> None:
    if not 1 <= edit.first <= edit.last <= max(1, length):
        raise Flawed(
            f"{edit} is no range of that file, whose lines are 1-{length}. Both ends are included; "
            "to insert, replace a neighbouring line with itself and the new ones"
        )
    ranges = [(line.first_line, line.first_line + max(1, len(line.lines)) - 1) for line in shown]
    if not any(first <= edit.first and edit.last <= last for first, last in ranges):
        seen = ", ".join(f"{first}-{last}" for first, last in ranges) or "none"
        raise Flawed(f"{edit} was not shown, so it cannot be replaced; the lines shown are {seen}")


def _blocks(reply: str) -> Iterator[_Edit]:
    edit: _Edit | None = None
    for line in re.split(r"\r\n|\r|\n", without_reasoning(reply)):
        if opening := _OPENING.fullmatch(line):
            if edit:
                break
            if not (place := _PLACE.fullmatch(opening[1].strip(" \t`*@")[:1000])):
                raise Flawed(f"`{line.strip()[:200]}` is not of the form {_FORM}")
            path = place[1].strip("`'\"").removeprefix("./")
            edit = _Edit(path, int(place[2]), int(place[3] or place[2]), [])
        elif edit and _CLOSING.fullmatch(line):
            is_fenced = len(edit.lines) > 1 and all(_FENCE.fullmatch(edit.lines[at]) for at in (0, -1))
            yield edit._replace(lines=edit.lines[1:-1]) if is_fenced and not edit.path.endswith(".md") else edit
            edit = None
        elif edit:
            edit.lines.append(line)
    if edit:
        raise Flawed(f"the edit {edit} has no `@@ END`")
