"""A repair as a grid: a column for the files as they came, one for each attempt, and a row for each rule."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from counterexample.v1 import repair_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import ModelCall

MOST_ROWS = 100

_STATES = {pb.RULE_STATUS_FAILED: "fails", pb.RULE_STATUS_FLAKY: "flaky", pb.RULE_STATUS_UNDECIDED: "undecided"}


@dataclass
class Column:
    number: int
    results: dict[str, pb.RuleResult] = field(default_factory=dict)
    locked: frozenset[str] = frozenset()
    aimed_at: str = ""
    attempt: pb.Attempt | None = None
    call: ModelCall | None = None

    @property
    def title(self) -> str:
        return "As it came" if not self.number else f"Attempt {self.number}" if self.aimed_at else "Patched"

    @property
    def _was_kept(self) -> bool:
        return bool(self.attempt and self.attempt.outcome == pb.ATTEMPT_OUTCOME_ACCEPTED)

    def state(self, rule: str) -> str:
        attempt, result = self.attempt, self.results.get(rule)
        broken = attempt.failures if attempt and attempt.outcome == pb.ATTEMPT_OUTCOME_REGRESSED else ()
        if any(failure.rule_id == rule for failure in broken):
            return "regressed"
        if not result:
            return "not run"
        if result.status == pb.RULE_STATUS_PASSED:
            return "locked" if rule in self.locked else "fixed" if self._was_kept else "passes"
        return "regressed" if broken and rule in self.locked else _STATES.get(result.status, "undecided")


class Grid:
    def __init__(self, events: Iterable[Event]) -> None:
        self.columns: dict[int, Column] = {}
        for event in events:
            self._add(event)
        # In the order in which they first appear, so that a row keeps its number while the run goes on.
        self.rules = list(dict.fromkeys(rule for column in self.columns.values() for rule in column.results))

    def rows(self) -> list[tuple[int, str]]:
        """Orders the rules. Those that always passed come last, and so are the first to be left out."""

        def is_dull(row: tuple[int, str]) -> bool:
            return all(column.state(row[1]) in ("passes", "locked", "not run") for column in self.columns.values())

        return sorted(enumerate(self.rules), key=is_dull)[:MOST_ROWS]

    def _add(self, event: Event) -> None:
        match event.WhichOneof("kind"):
            # An earlier state is run again only to see whether a rule is flaky, and only in part.
            case "evaluated" if event.evaluated.attempt_number >= max(self.columns, default=0):
                results = {result.rule_id: result for result in event.evaluated.results}
                self._column(event.evaluated.attempt_number).results |= results
            case "counterexample_repair_dispatch":
                dispatch = event.counterexample_repair_dispatch
                column = self._column(dispatch.attempt_number)
                column.locked, column.aimed_at = frozenset(dispatch.passing_rules_locked), dispatch.failed_rule.rule_id
            case "model_called" if event.model_called.step == "repair":
                self._column(event.model_called.attempt).call = event.model_called
            case "restarted":
                self.columns.clear()
            case "attempted":
                self._column(event.attempted.attempt_number).attempt = event.attempted
            case "repaired" if event.repaired.HasField("next"):  # it was dispatched to no one
                self.columns.pop(event.repaired.next.attempt_number, None)

    def _column(self, number: int) -> Column:
        return self.columns.setdefault(number, Column(number))
