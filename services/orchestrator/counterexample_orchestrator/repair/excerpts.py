"""Which files an attempt is shown, and which parts of them: chosen from the evidence, within a size."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from counterexample.v1.repair_pb2 import Excerpt
from counterexample_orchestrator.repair import text_lines
from counterexample_orchestrator.repair.rules import Result
from counterexample_orchestrator.repair.text_lines import Document
from counterexample_orchestrator.repair.workspace import Files, Workspace

_PER_LINE = 8  # its number, in the prompt
_PER_FILE = 120
_SHORTEST_USEFUL = 400
_MOST_READ_ONLY = 3
_DEFINITION = re.compile(r"\b(?:def|class|function|fn|func|const|struct)\s+(\w{3,})")
_WORD = re.compile(r"\w{3,}")


def choose(files: Files, workspace: Workspace, failure: Result, room: int) -> list[Excerpt]:
    """Editable files come first. The protected ones that the failure names, such as its test, get a quarter at most."""
    evidence = "\n".join((failure.id, failure.sample, failure.evidence, failure.hint))
    editable = {path: text for path in files if not workspace.refusal(path) and (text := text_lines.read(files[path]))}
    named = [path for path in files if path in failure.leads or re.search(_mention(path), evidence)]
    protected = [path for path in named if path not in editable and path not in workspace.symlinks | workspace.hidden]
    context: list[Excerpt] = []
    spare = room // 4
    for path in protected[:_MOST_READ_ONLY]:
        if document := text_lines.read(files[path]):
            context += (shown := list(_parts(path, document, False, _focus(path, document, evidence), spare)))
            spare -= _size(shown)
    room -= _size(context)
    clues = "\n".join([evidence, *(line for excerpt in context for line in excerpt.lines)])
    chosen: list[Excerpt] = []
    ranked = _ranked(editable, named, set(_WORD.findall(clues)))
    for rank, path in enumerate(ranked):
        # One huge file must not crowd out the next few.
        share = room if rank == len(ranked) - 1 or _cost(editable[path].lines) + _PER_FILE <= room else room * 2 // 3
        if share >= _SHORTEST_USEFUL or not chosen:
            chosen += (shown := list(_parts(path, editable[path], True, _focus(path, editable[path], clues), share)))
            room -= _size(shown)
    return [*chosen, *context]


def _ranked(editable: dict[str, Document], named: list[str], words: set[str]) -> list[str]:
    """Ranks files: named in the evidence; defining or being a name in it; used by one of those; and small."""

    def names(path: str) -> set[str]:
        return {PurePosixPath(path).stem, *_DEFINITION.findall("\n".join(editable[path].lines))}

    offered = {path: names(path) for path in editable}
    near = [path for path in editable if path in named or offered[path] & words]
    further = {word for path in near for line in editable[path].lines for word in _WORD.findall(line)}
    return sorted(
        editable,
        key=lambda path: (
            path not in named,
            -len(offered[path] & words),
            not offered[path] & further,
            len(editable[path].lines),
            path,
        ),
    )


def _mention(path: str) -> str:
    return rf"(?<![\w-]){re.escape(path)}\b"


def _focus(path: str, document: Document, clues: str) -> list[int]:
    """Gives the lines that the clues point at, from 0: by number, innermost frame first, and then by a name."""
    numbers = [int(number) - 1 for number in re.findall(rf'{_mention(path)}(?:"?, line |:)(\d{{1,7}})', clues)]
    words = set(_WORD.findall(clues))
    defined = [at for at, line in enumerate(document.lines) if words.intersection(_DEFINITION.findall(line))]
    return [at for at in dict.fromkeys([*reversed(numbers), *defined]) if 0 <= at < len(document.lines)][:8] or [0]


def _parts(path: str, document: Document, editable: bool, focus: list[int], room: int) -> Iterator[Excerpt]:
    lines, kept = document.lines, set[int]()
    room -= _PER_FILE * (1 if _cost(lines) + _PER_FILE <= room else len(focus))
    # Outward from each point, three lines down for each one up, since a body follows its name.
    for distance in range(3 * len(lines)):
        around = [at + distance for at in focus] + [at - distance // 3 for at in focus]
        fresh = [at for at in dict.fromkeys(around) if 0 <= at < len(lines) and at not in kept]
        for at in fresh:
            if (cost := _cost(lines[at : at + 1])) <= room:
                kept.add(at)
                room -= cost
        if len(kept) == len(lines) or (fresh and room < 10 * _PER_LINE and not kept.issuperset(fresh)):
            break
    starts = sorted(at for at in kept if at - 1 not in kept)
    ends = sorted(at for at in kept if at + 1 not in kept)
    for start, end in zip(starts, ends, strict=True) if lines else [(0, -1)]:
        shown = lines[start : end + 1]
        yield Excerpt(path=path, editable=editable, first_line=start + 1, lines=shown, lines_in_file=len(lines))


def _cost(lines: list[str]) -> int:
    return sum(map(len, lines)) + _PER_LINE * len(lines)


def _size(excerpts: list[Excerpt]) -> int:
    return sum(_cost(list(excerpt.lines)) + _PER_FILE for excerpt in excerpts)
