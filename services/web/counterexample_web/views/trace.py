"""A run's events as the rows of its trace. A later event may change an earlier row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from counterexample import money
from counterexample.report import view
from counterexample.report.words import clip, clip_middle, counted, phrase
from counterexample.v1 import concurrency_pb2, events_pb2, repair_pb2, report_pb2
from counterexample.v1.events_pb2 import Event, Progress
from counterexample.v1.models_pb2 import ModelCall
from counterexample.v1.orchestrator_pb2 import RunSummary
from counterexample_web.views import wording

_LONGEST_TEXT, _LONGEST_CALL = 300, 72
_STEPS = {
    events_pb2.STEP_LOADING: "Loading the code",
    events_pb2.STEP_RESEARCHING: "Researching the web",
    events_pb2.STEP_UNDERSTANDING: "Working out the constraints",
    events_pb2.STEP_WRITING_ORACLE: "Preparing a reference",
    events_pb2.STEP_WRITING_CHECKER: "Preparing a checker",
    events_pb2.STEP_WRITING_VALIDATOR: "Preparing a validator",
    events_pb2.STEP_SCORING: "Measuring the pass's strength",
    events_pb2.STEP_BUILDING: "Compiling",
    events_pb2.STEP_TESTING: "Running the problem's own tests",
}
_NOT_IN_A_ROW = {
    "model_asked": ("prompt", "problem"),
    "model_called": ("prompt", "reply", "problem"),
    "accepted": ("source",),
    "suspect": ("finding", "sentences", "likely_rules"),
    "understood": ("sentences",),
    "found": ("expected_value", "actual_value", "earlier_calls"),
    "attempted": ("diff", "failures", "progress"),
    "repaired": ("patch", "diff", "changes", "rules"),
}


@dataclass
class Row:
    title: str
    detail: str = ""
    tone: str = "quiet"
    code: str = ""
    url: str = ""
    chips: list[str] = field(default_factory=list)
    is_replayed: bool = False
    id: str = ""
    seconds: float = 0


class Trace:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.rows: dict[str, Row] = {}
        self.sequence = 0
        self.has_ended = False
        self._started_at: int | None = None
        self._progress = Progress()
        self._step_row: Row | None = None
        self._before_step = report_pb2.Stats()
        self._suspect = self._reading = ""
        self._has_finding = self._has_suspect = self._is_queued = False
        self._attempt = 0
        self._calls: dict[tuple[str, int], str] = {}  # the rows of those that await a reply
        for event in events:
            self.add(event)

    def add(self, event: Event) -> list[Row]:
        """Returns the rows that are new or have changed."""
        now = event.time.seconds * 10**9 + event.time.nanos
        self._started_at = now if self._started_at is None else self._started_at
        self.sequence, self.has_ended = event.sequence, event.HasField("ended")
        self._is_queued = False
        self._has_finding |= event.HasField("found")
        self._has_suspect |= event.HasField("suspect")
        changed = list(self._rows_for(event))
        for row in changed:
            row.id = row.id or f"row-{event.sequence}"
            row.seconds = self.rows[row.id].seconds if row.id in self.rows else (now - self._started_at) / 1e9
            self.rows[row.id] = row
        return changed

    def stage(self) -> dict[str, str]:
        """Says where the run is now."""
        stats = self._progress.stats
        return {
            "step": "Waiting in the queue" if self._is_queued else self._title(self._progress.step),
            "inputs": f"{stats.inputs:,}",
            "spent": money.show_spending(stats.spending),
            "suspect": clip(self._suspect, _LONGEST_TEXT),
        }

    def _rows_for(self, event: Event) -> Iterator[Row]:
        match event.WhichOneof("kind"):
            case "progress":
                yield from self._advance(event.progress)
            case "understood":
                earlier, self._reading = self._reading, _reading(event.understood)
                if self._reading != earlier:
                    yield Row("Added what the model read" if earlier else "Read the problem", self._reading)
            case "evaluated":
                yield _rules_row(event.evaluated, is_earlier=event.evaluated.attempt_number < self._attempt)
                self._attempt = max(self._attempt, event.evaluated.attempt_number)
            case "suspected":
                title = "A smaller one" if self._progress.step == events_pb2.STEP_SHRINKING else "A possible failure"
                self._suspect = event.suspected.text
                yield Row(title, tone="warn", code=clip_middle(self._suspect, _LONGEST_CALL))
            case "model_asked":
                call = event.model_asked
                row = _call_row(call, is_pending=True)
                row.id = self._calls[call.step, call.attempt] = f"row-{event.sequence}"
                yield row
            case "model_called":
                call = event.model_called
                row = _call_row(call, is_pending=False)
                row.id = self._calls.pop((call.step, call.attempt), "")
                yield row
            case "queued":
                self._is_queued = True
                yield Row("Waiting in the queue", "The server is busy. The search's time has not started.")
            case "restarted":
                yield from self._begin_again()
                yield Row("Beginning again", f"Since {event.restarted.reason}. Nothing is paid for twice.", tone="warn")
            case "ended":
                ended = event.ended
                if ended.HasField("stats"):
                    yield from self._advance(Progress(step=self._progress.step, stats=ended.stats))
                run = RunSummary(state=ended.state, verdict=ended.verdict, stop_reason=ended.stop_reason)
                run.has_suspect = self._has_suspect
                outcome = view.outcome_of(run)
                yield Row(f"Done: {outcome.title.lower()}", tone=outcome.tone)
            case _:
                yield from filter(None, [_plain_row(event)])

    def _begin_again(self) -> Iterator[Row]:
        for row_id in self._calls.values():
            yield Row(self.rows[row_id].title, "The reply was lost.", tone="warn", id=row_id)
        self._progress, self._step_row, self._calls = Progress(), None, {}
        self._suspect, self._has_finding, self._has_suspect, self._attempt = "", False, False, 0

    def _advance(self, progress: Progress) -> Iterator[Row]:
        """Credits what has been counted since the last report to the step that was then going on."""
        if self._step_row and (chips := _counted_since(self._before_step, progress.stats)) != self._step_row.chips:
            self._step_row.chips = chips
            yield self._step_row
        if progress.step != self._progress.step:
            row = Row(self._title(progress.step), tone="step")
            # A short search of schedules ends before it has reported its step.
            self._step_row = None if progress.step == events_pb2.STEP_BUILDING else row
            self._before_step = progress.stats
            yield row
        self._progress = progress

    def _title(self, step: events_pb2.Step.ValueType) -> str:
        if self._has_finding and step == events_pb2.STEP_SEARCHING:
            return "Attacking the fix"
        return _STEPS.get(step) or phrase(events_pb2.Step, step).capitalize() or "Starting"


def essential_events(events: Sequence[Event]) -> Iterator[Event]:
    """Yields only what it takes to show the same trace."""
    reports = [event for event in events if event.HasField("progress")]
    superseded = {
        later.sequence for earlier, later in pairwise(reports[:-1]) if earlier.progress.step == later.progress.step
    }
    for event in events:
        kind = event.WhichOneof("kind")
        if event.sequence not in superseded and kind not in (None, "counterexample_repair_dispatch", "suggestion"):
            small = Event.FromString(event.SerializeToString())
            small.ClearField("run_id")
            for name in _NOT_IN_A_ROW.get(kind or "", ()):
                getattr(small, kind or "").ClearField(name)
            if kind == "found":
                small.found.call.ClearField("args")
                small.found.call.ClearField("stdin")
            elif kind == "started":
                small.started.isolation.ClearField("layers")
                small.started.isolation.ClearField("gaps")
            yield small


def _plain_row(event: Event) -> Row | None:
    match event.WhichOneof("kind"):
        case "started":
            return Row("Started", f"Seed {event.started.seed}; sandbox: {view.sandbox(event.started.isolation)}")
        case "note":
            return Row("Noted", clip(wording.sentence(event.note, event.remedies), _LONGEST_TEXT), "warn")
        case "found":
            return Row(
                "Confirmed in a fresh process", tone="bad", code=clip_middle(event.found.call.text, _LONGEST_CALL)
            )
        case "accepted":
            return Row(f"Accepted the {wording.program(event.accepted.step)}", "It passed its tests.", "good")
        case "learned":
            return Row("Learned from the web", clip(event.learned.claim, _LONGEST_TEXT), "model", url=event.learned.url)
        case "tested":
            tests = event.tested
            detail = clip(f"Then it failed {tests.failed}.", _LONGEST_TEXT) if tests.failed else ""
            return Row(f"Passed {tests.passed:,} of the problem's {counted(tests.total, 'test')}", detail)
        case "root_cause":
            return Row("Explained the failure")
        case "attempted":
            attempt = event.attempted
            title = f"Attempt {attempt.attempt_number}: {phrase(repair_pb2.AttemptOutcome, attempt.outcome)}"
            tone = "good" if attempt.outcome == repair_pb2.ATTEMPT_OUTCOME_ACCEPTED else "warn"
            return Row(title, clip(wording.sentence(attempt.reason, event.remedies), _LONGEST_TEXT), tone)
        case "repaired":
            return Row("Verified", tone="good") if event.repaired.verified else Row("Not verified", tone="warn")
        case "assessed" if (mutation := event.assessed.mutation).mutants:
            return Row(f"Caught {mutation.caught} of {counted(mutation.mutants, 'deliberate slip')}")
        case "grew":
            return Row("Timed it at growing sizes", wording.sentence(wording.powers(event.grew.summary)))
        case "found_schedule":
            found = event.found_schedule
            return Row(
                f"Confirmed: {phrase(concurrency_pb2.ScheduleFailure, found.kind)}",
                clip(found.message, _LONGEST_TEXT),
                "bad",
            )
        case "searched_schedules":
            search = event.searched_schedules
            detail = f"The one that fails came from the strategy “{search.found_by}”." if search.found_by else ""
            return Row(f"Ran {counted(search.schedules, 'schedule')}", detail)
    return None


def _rules_row(evaluation: repair_pb2.Evaluation, is_earlier: bool) -> Row:
    score = view.score(evaluation.results)
    if is_earlier:
        return Row("Checked for flaky rules", f"Without the patch, {score} pass.")
    return Row(f"Rules that pass: {score}", "With fresh seeds." if evaluation.final else "")


def _call_row(call: ModelCall, is_pending: bool) -> Row:
    is_replayed = call.HasField("replayed")
    chips = [wording.model(call.model), *(["waiting"] if is_pending else view.call_figures(call))]
    why = f"{call.tier.capitalize()} model: {call.reason}" if call.reason else ""
    detail = " ".join(wording.sentence(part) for part in (why, call.error) if part)
    tone = "warn" if call.error else "model"
    return Row(
        wording.task(call.step, call.attempt), clip(detail, _LONGEST_TEXT), tone, chips=chips, is_replayed=is_replayed
    )


def _reading(spec: report_pb2.Spec) -> str:
    read = {"parameter": len(spec.parameters), "constraint": len(spec.constraints), "example": spec.examples}
    return ", ".join(counted(number, noun) for noun, number in read.items())


def _counted_since(before: report_pb2.Stats, now: report_pb2.Stats) -> list[str]:
    had = {family.family: family.inputs for family in before.families}
    gains = {family.family: family.inputs - had.get(family.family, 0) for family in now.families}
    return [f"{family.replace('_', ' ')} {gain:,}" for family, gain in gains.items() if gain > 0]
