"""A format drawn as the input will look, as AtCoder does: `N M`, then `A_1 A_2 ... A_N`."""

import re
from itertools import takewhile

from counterexample_orchestrator.problem.stdin import hints
from counterexample_orchestrator.problem.stdin.headings import is_fence, is_prose
from counterexample_orchestrator.problem.stdin.hints import Hint, Reading
from counterexample_orchestrator.problem.stdin.layout import Field

_TOKEN = re.compile(r"([A-Za-z]\w*)(?:\[([^\[\]]*)\]|(\{[^{}]*\}|[-+]\d+))?(?: |$)")
_DOWNWARDS = ("⋮", ":", "...", ".")


def read(section: str) -> list[Hint]:
    pictures = _pictures(section)
    found = _hints(pictures[0]) if pictures else []
    if len(found) == 2 and re.fullmatch("(?:test_?)?case|test", found[1].name):
        body = _hints(pictures[1]) if len(pictures) > 1 else []
        return [found[0]._replace(counts_cases=True), *body]
    return found


def _pictures(section: str) -> list[list[str]]:
    lines = [line.strip() for line in section.splitlines() if line.strip() and not is_fence(line)]
    starts = [at + 1 for at, line in enumerate(lines) if re.search(r"\bformat\b|\bform:|as follows|形式", line)]
    drawn = (list(takewhile(_is_drawn, map(hints.with_lists, lines[start : start + 40]))) for start in starts[:8])
    return list(filter(None, drawn))


def _is_drawn(line: str) -> bool:
    return _is_gap(line) or (len(line) < 200 and not is_prose(line) and not _TOKEN.sub("", line))


def _is_gap(line: str) -> bool:
    return all(each in _DOWNWARDS for each in line.split())


def _hints(lines: list[str]) -> list[Hint]:
    found: list[Hint] = []
    above: list[str] = []
    is_repeated = False
    for line in lines:
        if _is_gap(line):
            is_repeated = True
        elif is_repeated:
            is_repeated = False
            start = next((at for at in range(len(above)) if _are_alike(above[at:], line)), None)
            if start is None:
                return []
            found += [*(Hint((_fields(each),)) for each in above[:start]), _repeated(above[start], line)]
            above = []
        else:
            above.append(line)
    return [*found, *(Hint((_fields(each),)) for each in above)]


def _split(token: re.Match[str]) -> tuple[str, str]:
    """`A_1`, `A1` and `A_{1,2}` are all members of A."""
    found = re.fullmatch(r"([A-Za-z]+)_?\{?(\d*).*", token[0].strip())
    return (found[1], found[2]) if found else ("", "")


def _are_alike(lines: list[str], last: str) -> bool:
    names = {tuple(_split(token)[0] for token in _TOKEN.finditer(line)) for line in lines}
    tokens = list(_TOKEN.finditer(lines[0]))
    is_member = bool(_split(tokens[0])[1])
    return len(names) == 1 and is_member and last.startswith(names.pop()[0])


def _repeated(first: str, last: str) -> Hint:
    tokens = list(_TOKEN.finditer(first))
    name, index = _split(tokens[0])
    closing = re.sub(r"^_?\{?|\}$|[,\[].*", "", last.split()[0][len(name) :])
    times = hints.span(index, closing)
    if name.lower() in ("case", "test", "testcase", "query"):
        return Hint((), times or "*", name.lower().replace("query", "queries"))
    names = [_split(token)[0] for token in tokens]
    fields = tuple(Field(name, size=token[2] or "") for name, token in zip(names, tokens, strict=True))
    if len(tokens) > 1 and len(set(names)) == 1:
        fields = (Field(name, size=str(len(tokens))),)
    return Hint((fields,), times or "*")


def _fields(line: str) -> Reading:
    return tuple(Field(token[1].rstrip("_"), size=token[2] or "") for token in _TOKEN.finditer(line))
