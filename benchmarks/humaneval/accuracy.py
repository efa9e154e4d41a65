"""Bugs found, counterexamples that are legal, and alarms where there should be none."""

import statistics
from collections.abc import Iterator

from benchmarks.attacking import attack, describe, is_alarm, services, several_at_once, share
from benchmarks.humaneval.dataset import LANGUAGES, Task
from counterexample.v1 import report_pb2 as pb
from counterexample.values import from_message


def bugs(tasks: list[Task], seconds: float | None, seed: int, *, skip_examples: bool = False) -> Iterator[str]:
    with services() as client:
        for language in dict.fromkeys(task.language for task in tasks):
            chosen = [task for task in tasks if task.language == language]
            reports = several_at_once(
                lambda task: attack(
                    client, task, task.buggy, task.reference, seconds, seed=seed, skip_examples=skip_examples
                ),
                chosen,
            )
            yield from _score(LANGUAGES[language], dict(zip(chosen, reports, strict=True)))


def bugs_without_examples(tasks: list[Task], seconds: float | None, seed: int) -> Iterator[str]:
    return bugs(tasks, seconds, seed, skip_examples=True)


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
    suspects = sum(report.HasField("suspect") for report in reports.values())
    yield f"{title}: found {share(len(found), len(reports))}, median {median:.2f} s; suspects: {suspects}"
    yield from (f"  missed {task.task}: {describe(report)}" for task, report in reports.items() if task not in found)
    if any(task.contract for task in reports):
        illegal = {task: report for task, report in found.items() if not _is_legal(task, report)}
        yield f"{title}: legal counterexample for {share(len(found) - len(illegal), len(reports))}"
        yield from (f"  illegal {task.task}: {describe(report)}" for task, report in illegal.items())


def _is_legal(task: Task, report: pb.Report) -> bool:
    calls = [*report.finding.earlier_calls, report.finding.call]
    return all(task.is_legal([from_message(argument) for argument in call.args]) for call in calls)
