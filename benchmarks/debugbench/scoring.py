"""DebugBench's LeetCode solutions, attacked as they were pasted: no function is named, and nothing else is given."""

import json
import re
import statistics
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.attacking import attack, describe, is_alarm, services, several_at_once, share
from benchmarks.humaneval.dataset import LANGUAGES, Task
from counterexample.v1 import report_pb2 as pb

Row = dict[str, Any]

_DOES_NOT_COMPILE = re.compile(r"does not compile|syntax error")


def load(folder: Path, only: list[int], languages: list[str]) -> list[Row]:
    """Rows are numbered from 0, since one problem may have several."""
    lines = (folder / "debugbench.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) | {"number": number} for number, line in enumerate(lines)]
    return [row for row in rows if (row["number"] in only or not only) and row["language"] in languages]


def bugs(rows: list[Row], seconds: float | None, seed: int) -> Iterator[str]:
    with services() as client:
        for language in dict.fromkeys(row["language"] for row in rows):
            causes, found = Counter[str](), []
            chosen = [row for row in rows if row["language"] == language]
            reports = several_at_once(
                lambda row: attack(client, _task(row), row["buggy"], row["reference"], seconds, seed=seed), chosen
            )
            for row, report in zip(chosen, reports, strict=True):
                if is_alarm(report):
                    found.append(report)
                else:
                    causes[cause := _cause(report)] += 1
                    yield f"  {_label(row)}, {cause}: {' '.join(describe(report).split())}"
            compiling = len(found) + causes.total() - causes["does not compile"]
            median = statistics.median([report.stats.seconds for report in found] or [0])
            yield f"{LANGUAGES[language]}: broken {share(len(found), compiling)} that compile, median {median:.2f} s"
            yield f"  the others: {dict(causes)}"


def _task(row: Row) -> Task:
    return Task(row["number"], row["language"], "", row["statement"], row["reference"], row["buggy"])


def _label(row: Row) -> str:
    return f"{row['number']} {row['task']} ({row['language']})"


def _cause(report: pb.Report) -> str:
    if report.state == pb.RUN_STATE_REFUSED:
        return "does not compile" if _DOES_NOT_COMPILE.search(report.explanation) else "refused"
    if report.verdict != pb.VERDICT_SURVIVED:
        return "suspect" if report.HasField("suspect") else "no verdict"
    return "seen and not claimed" if any("Not claimed" in note for note in report.notes) else "survived"
