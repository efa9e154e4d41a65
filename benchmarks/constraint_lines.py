"""How many of the lines under "Constraints" in pasted statements are understood whole."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from counterexample.errors import InvalidInput
from counterexample_orchestrator.problem.files import TextFile
from counterexample_orchestrator.problem.phrases import sections
from counterexample_orchestrator.problem.understanding import Submission, understand

_FILES = {"python": "solution.py", "cpp": "solution.cpp", "java": "Solution.java"}
_END_OF_LIST = re.compile(r"follow[- ]?up|note:", re.I)
_MISSES_SHOWN = 15


def understood(rows: Iterable[Mapping[str, str]]) -> Iterator[str]:
    """A statement counts once in each language, and in all by the first row that has it."""
    by_language: dict[str, dict[str, list[tuple[str, str]]]] = {}
    in_all: dict[str, list[tuple[str, str]]] = {}
    for row in rows:
        statements = by_language.setdefault(row["language"], {})
        if row["statement"] not in statements:
            statements[row["statement"]] = verdicts(row)
            in_all.setdefault(row["statement"], statements[row["statement"]])
    yield "| language | statements | lines | understood | not understood | problem refused |"
    yield "|---|---|---|---|---|---|"
    for name, statements in (*sorted(by_language.items()), ("all", in_all)):
        counts = Counter(verdict for lines in statements.values() for _, verdict in lines)
        share = f"{counts['understood']} ({counts['understood'] / max(1, counts.total()):.1%})"
        yield f"| {name} | {len(statements)} | {counts.total()} | {share} | {counts['missed']} | {counts['refused']} |"
    misses = Counter(
        re.sub(r"\d+", "9", line) for lines in in_all.values() for line, verdict in lines if verdict == "missed"
    )
    yield "\nThe commonest misses, with 9 for any number:"
    yield from (f"- {count} x {line}" for line, count in misses.most_common(_MISSES_SHOWN))


def verdicts(row: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each listed line, with "understood", "missed" or "refused". One that the reader passed over is missed."""
    lines = list(_listed(row["statement"]))
    code = TextFile(_FILES[row["language"]], row["reference"])
    try:
        spec = understand(Submission(code, code, TextFile("problem.txt", row["statement"])))
    except InvalidInput:
        return [(line, "refused") for line in lines]
    read = {line.quote for line in sections.lines(row["statement"]) if line.listed} - set(spec.not_understood)
    return [(line, "understood" if line in read else "missed") for line in lines]


def _listed(statement: str) -> Iterator[str]:
    """Found without the product's help, so that what it overlooks counts against it."""
    for raw in statement.partition("Constraints:")[2].splitlines():
        line = " ".join(raw.split())
        if _END_OF_LIST.match(line):
            return
        if line:
            yield line
