"""Bugs found, counterexamples that are legal, and alarms where there should be none."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.attacking import attack, describe, is_alarm, services, share
from benchmarks.dataset import LANGUAGES, Task
from counterexample.v1 import report_pb2 as pb
from counterexample.values import from_message

# Spins until its stdin closes, so it cannot outlive the benchmark.
_SPINNER = "import select, sys\nwhile not select.select([sys.stdin], [], [], 0)[0]: sum(range(10**5))"


def bugs(tasks: list[Task], seconds: float | None, seed: int) -> Iterator[str]:
    with services() as client:
        for skip in (False, True):
            for language in dict.fromkeys(task.language for task in tasks):
                name = LANGUAGES[language]
                reports = {
                    task: attack(client, task, task.buggy, task.reference, seconds, seed=seed, skip_examples=skip)
                    for task in tasks
                    if task.language == language
                }
                yield from _score(f"{name}{', examples not tried' if skip else ''}", reports)


def self_alarms(tasks: list[Task], seconds: float | None, seed: int) -> Iterator[str]:
    with services() as client:
        reports = {task: attack(client, task, task.reference, task.reference, seconds, seed=seed) for task in tasks}
    yield f"alarms for a reference against itself: {share(sum(map(is_alarm, reports.values())), len(reports))}"
    for task, report in reports.items():
        if report.verdict != pb.VERDICT_SURVIVED:
            yield f"  {task.label}: {describe(report)}"
        yield from (f"  {task.label}: {note}" for note in report.notes if note.startswith("An example was dropped"))


def self_alarms_when_busy(tasks: list[Task], seconds: float | None, seed: int) -> Iterator[str]:
    with busy_cores():
        yield from self_alarms(tasks, seconds, seed)


def second_references(tasks: list[Task], seconds: float | None, seed: int) -> Iterator[str]:
    """An alarm is real when the contract allows its input: two programs meant to agree there do not."""
    with services() as client:
        reports = {
            task: attack(client, task, task.reference, task.second_reference, seconds, seed=seed)
            for task in tasks
            if task.second_reference
        }
    alarms = {task: _is_legal(task, report) for task, report in reports.items() if is_alarm(report)}
    yield f"real differences on a legal input: {share(sum(alarms.values()), len(reports))}"
    yield f"false alarms: {share(len(alarms) - sum(alarms.values()), len(reports))}"
    for task, report in reports.items():
        if report.verdict != pb.VERDICT_SURVIVED:
            kind = "no alarm" if task not in alarms else "real" if alarms[task] else "false"
            yield f"  {task.label}, {kind}: {describe(report)}"


def _score(title: str, reports: dict[Task, pb.Report]) -> Iterator[str]:
    found = {task: report for task, report in reports.items() if is_alarm(report)}
    median = statistics.median([report.stats.seconds for report in found.values()] or [0])
    yield f"{title}: found {share(len(found), len(reports))}, median {median:.2f} s"
    yield from (f"  missed {task.task}: {describe(report)}" for task, report in reports.items() if task not in found)
    if any(task.contract for task in reports):
        illegal = {task: report for task, report in found.items() if not _is_legal(task, report)}
        yield f"{title}: legal counterexample for {share(len(found) - len(illegal), len(reports))}"
        yield from (f"  illegal {task.task}: {describe(report)}" for task, report in illegal.items())


def _is_legal(task: Task, report: pb.Report) -> bool:
    calls = [*report.finding.earlier_calls, report.finding.call]
    return all(task.is_legal([from_message(each) for each in call.args]) for call in calls)


@contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [
        subprocess.Popen([sys.executable, "-c", _SPINNER], stdin=subprocess.PIPE) for _ in range(os.cpu_count() or 1)
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.communicate()
