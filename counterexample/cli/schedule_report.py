"""The report of an interleave job, as text and as JSON."""

import shlex
from collections.abc import Iterator
from typing import Any

from counterexample.cli import model_text, report_json, schedule_json
from counterexample.report.schedule_story import story_lines
from counterexample.report.terminal import Line, Span
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1 import sandbox_pb2
from counterexample.v1.concurrency_pb2 import ScheduleFailure, ScheduleFinding


def is_interleave(report: pb.Report) -> bool:
    return report.repeat_arguments[:1] == ["interleave"]


def document(report: pb.Report) -> dict[str, Any]:
    whole, search = report_json.document(report), report.schedule_search
    finding = schedule_json.finding(report.schedule_finding) if report.HasField("schedule_finding") else None
    names = ("schedules", "finished", "threads", "steps", "cut_off", "race_runs", "shrinking_schedules")
    whole["stats"] |= {name: getattr(search, name) for name in (*names, "preemptions_before_shrinking")}
    return whole | {
        "counterexample": finding,
        "unsupported": list(search.unsupported),
        "compiler": search.compiler or None,
    }


def lines(report: pb.Report) -> Iterator[Line]:
    search = report.schedule_search
    if report.HasField("schedule_finding"):
        yield from _finding(report.schedule_finding)
    elif report.verdict == pb.VERDICT_SURVIVED:
        finished = _count(search.finished or search.schedules - search.cut_off, "schedule")
        tried = "that schedule" if "--replay" in report.repeat_arguments else finished
        yield (
            ("Survived", "bold green"),
            f" {tried}. This is evidence, not proof.{' Read the notes.' * bool(report.notes)}",
        )
    elif report.state == pb.RUN_STATE_RUNNING:
        yield (("Still running.", "bold"),)
    else:
        first, *more = f"{report.explanation}.".split("\n")
        yield ("Refused" if report.state == pb.RUN_STATE_REFUSED else "Inconclusive", "bold yellow"), f": {first}"
        yield from ((f"  {line}",) for line in more)
    if report.notes:
        yield from ((), *((("Note: ", "yellow"), note) for note in report.notes))
    if report.run_id:
        yield ()
        yield from _footer(report)


def _finding(finding: ScheduleFinding) -> Iterator[Line]:
    kind = word(ScheduleFailure, finding.kind)
    message = finding.message if kind in finding.message[:10] else f"{kind}, {finding.message}"
    how = _count(finding.preemptions, "preemption") if finding.steps or finding.threads else "on real threads"
    yield ("Counterexample", "bold red"), f": {message} ({how})"
    yield from map(tuple, story_lines(finding))


def _footer(report: pb.Report) -> Iterator[Line]:
    search, words = report.schedule_search, list(report.repeat_arguments)
    if search.strategies:
        stop = ", until the time was up" * (report.stop_reason == pb.STOP_REASON_MAX_SECONDS)
        size = f"up to {_count(search.threads, 'thread')} and {_count(search.steps, 'step')}"
        yield _label("Tried"), f"{_count(search.schedules, 'schedule')} in {search.seconds:.2f} s{stop}; {size}"
        races = f"; {_count(search.race_runs, 'run')} under ThreadSanitizer" * bool(search.race_runs)
        yield _label(""), ", ".join(f"{each.strategy} {each.schedules:,}" for each in search.strategies) + races
    if search.preemptions_before_shrinking > report.schedule_finding.preemptions:
        before = _count(search.preemptions_before_shrinking, "preemption")
        yield _label("Shrunk"), f"from {before}, in {_count(search.shrinking_schedules, 'more schedule')}"
    if report.stats.spending.nano_usd:
        yield _label("Spent"), model_text.spending(report.stats.spending)
    is_ours = report.isolation.tier != sandbox_pb2.TIER_EXTERNAL
    place = f"{word(sandbox_pb2.Tier, report.isolation.tier).replace('_', ' ')} tier" if is_ours else "Nebius Sandboxes"
    yield _label("Sandbox"), place + f"; {search.compiler}" * bool(search.compiler)
    if report.HasField("schedule_finding"):
        yield _label("Replay"), shlex.join(["counterexample", *words[:-2], "--replay", report.schedule_finding.replay])
    else:
        yield _label("Repeat"), shlex.join(["counterexample", *words])
    yield _label("Run"), report.run_id


def _label(text: str) -> Span:
    return f"{text:10}", "bold"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
