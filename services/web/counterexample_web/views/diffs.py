"""A unified diff as lines to show."""

import re
from typing import NamedTuple

_MOST_LINES = 600
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


class Line(NamedTuple):
    kind: str  # "file", "gap", "added", "removed" or "same"
    text: str
    number: int | None = None


def lines(diff: str) -> list[Line]:
    """Splits a diff by each hunk's own counts, since a removed line may look like a file's heading."""
    shown, old, new, old_end, new_end = list[Line](), 0, 0, 0, 0
    all_lines = diff.removesuffix("\n").split("\n")
    for text in all_lines[:_MOST_LINES]:
        if (old < old_end or new < new_end) and text[:1] != "\\":
            kind = {"+": "added", "-": "removed"}.get(text[:1], "same")
            shown.append(Line(kind, text[1:], old if kind == "removed" else new))
            old, new = old + (kind != "added"), new + (kind != "removed")
        elif hunk := _HUNK.match(text):
            old, new = int(hunk[1]), int(hunk[3])
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
            shown += [Line("gap", "⋯")] if shown and shown[-1].kind != "file" else []
        elif text.startswith("+++ "):
            shown.append(Line("file", text[4:].removeprefix("b/")))
        elif not text.startswith(("--- ", "diff ", "index ")):
            shown.append(Line("gap", text))
    hidden = len(all_lines) - _MOST_LINES
    return [*shown, Line("gap", f"⋯ {hidden:,} more lines")] if hidden > 0 else shown
