"""A run's events as a story to read, and as JSON Lines."""

from collections.abc import Iterator, Sequence
from typing import Any

from counterexample.report import view
from counterexample.report.json_report import all_fields
from counterexample.report.terminal import Line
from counterexample.report.text import models, repair
from counterexample.report.words import word
from counterexample.v1 import report_pb2
from counterexample.v1.events_pb2 import Event

_MOST_NAMED = 3


def story(events: Sequence[Event]) -> Iterator[Line]:
    """Tells a run's events in order, unless it only searched, since its report then says it all."""
    if not any(event.HasField("model_called") or event.HasField("evaluated") for event in events):
        return
    yield from ((), (("Story", "bold"),))
    for event in events:
        if text := headline(event) or _aside(event):
            seconds = (event.time.ToMicroseconds() - events[0].time.ToMicroseconds()) / 1e6
            yield (f"  {seconds:7.1f} s  ", "dim"), text
        yield from (("           ", *line) for line in repair.diff_lines(event.attempted.diff))


def headline(event: Event) -> str:
    """Describes an event that is worth a line while the run goes on, and returns "" for any other."""
    match event.WhichOneof("kind"):
        case "model_called":
            return "  ".join(models.call_cells(event.model_called))
        case "restarted":
            return f"beginning again, since {event.restarted.reason}"
        case "learned":
            return f"learned: {event.learned.claim} ({event.learned.url})"
        case "attempted":
            return repair.describe(event.attempted)
        case "evaluated":
            results = event.evaluated.results
            others = [rule.rule_id for rule in view.not_passed(results)]
            named = ", ".join(others[:_MOST_NAMED]) + ", …" * (len(others) > _MOST_NAMED)
            fresh = " with fresh seeds" * event.evaluated.final
            return f"{view.score(results)} rules pass{fresh}" + (named and f", all but {named}")
    return ""


def event_json(event: Event) -> dict[str, Any]:
    kind, whole = event.WhichOneof("kind") or "unknown", all_fields(event)
    body = whole.get(kind, {})
    head = {"event": kind, "run": event.run_id, "sequence": event.sequence, "time": whole.get("time")}
    return head | (body if isinstance(body, dict) else {"text": body})


def _aside(event: Event) -> str:
    match event.WhichOneof("kind"):
        case "started":
            return "started" + "".join(f", carrying on run {run_id}" for run_id in event.started.resumes[-1:])
        case "model_asked":
            call = event.model_asked
            return f"asked {call.model} ({call.step.replace('_', ' ')}): {call.reason}"
        case "accepted":
            return f"the {event.accepted.step.replace('_', ' ')} passed its tests"
        case "found":
            return f"found {event.found.call.text[:200]}"
        case "counterexample_repair_dispatch":
            told = event.counterexample_repair_dispatch
            failed = f"{told.failed_rule.rule_id} fails on {told.failed_rule.minimal_sample[:200]}".removesuffix(" on ")
            return f"attempt {told.attempt_number} begins: {failed}; {len(told.passing_rules_locked)} must keep passing"
        case "ended":
            ended = event.ended
            return f"ended: {word(report_pb2.Verdict, ended.verdict) or word(report_pb2.RunState, ended.state)}"
    return ""
