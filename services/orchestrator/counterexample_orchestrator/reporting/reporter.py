"""What a job says as it goes."""

import time

from counterexample.v1 import events_pb2, report_pb2
from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.messages import text
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.ledger import Account
from counterexample_orchestrator.runs.run import Run

_PROGRESS_SECONDS = 0.25
# While nothing is being counted, or a night's repair would store a hundred thousand events that say the same.
_IDLE_PROGRESS_SECONDS = 10


class Reporter:
    def __init__(self, run: Run, budget: Budget, counts: InputCounts, account: Account | None = None) -> None:
        self.record = run.record
        self._account = account
        self._setbacks: set[str] = set()
        self._run = run
        self._budget = budget
        self._counts = counts
        self._step = events_pb2.STEP_UNSPECIFIED
        self._reported_at = self._suspected_at = 0.0

    def watch(self) -> None:
        """Raises if the run has been cancelled or its time is up."""
        self._run.check()
        self._budget.check()
        interval = _PROGRESS_SECONDS if self._budget.is_running else _IDLE_PROGRESS_SECONDS
        if time.monotonic() - self._reported_at > interval:
            self._progress()

    def step(self, step: events_pb2.Step.ValueType) -> events_pb2.Step.ValueType:
        """Returns the step before."""
        before, self._step = self._step, step
        if step != before:
            self._progress()
        return before

    def suspect(self, call: str) -> None:
        if time.monotonic() - self._suspected_at > _PROGRESS_SECONDS:
            self._suspected_at = time.monotonic()
            self._run.record(Event(suspected=report_pb2.Call(text=text(call))))

    def note(self, note: str) -> None:
        self._run.record(Event(note=text(note)))

    def setback(self, what: str, cause: str) -> None:
        """One cause, such as a server that is down, may stop every step. It is spelled out once."""
        self.note(f"{what}, for the same reason." if cause in self._setbacks else f"{what}: {cause}.")
        self._setbacks.add(cause)

    def suggest(self, suggestion: str) -> None:
        self._run.record(Event(suggestion=text(suggestion)))

    def close_account(self) -> None:
        if self._account and self._account.final_spending().nano_usd:
            self._progress()

    def stats(self) -> report_pb2.Stats:
        counts = self._counts
        return report_pb2.Stats(
            inputs=counts.inputs,
            seconds=self._budget.seconds_used,
            families=[
                report_pb2.FamilyCount(family=name, inputs=count) for name, count in counts.families.items() if count
            ],
            answers_compared=counts.answers_compared,
            oracle_silent=counts.oracle_silent,
            found_by=counts.found_by or "",
            spending=self._account.spending() if self._account else None,
        )

    def _progress(self) -> None:
        self._reported_at = time.monotonic()
        self._run.record(Event(progress=events_pb2.Progress(step=self._step, stats=self.stats())))


class QuietReporter(Reporter):
    """This is for a search that is one rule's check. Its result is reported, and its progress is not."""

    def __init__(self, run: Run, budget: Budget, counts: InputCounts) -> None:
        super().__init__(run, budget, counts)
        self.notes: list[str] = []

    def note(self, note: str) -> None:
        self.notes.append(note)

    def suspect(self, call: str) -> None:
        pass

    def _progress(self) -> None:
        pass
