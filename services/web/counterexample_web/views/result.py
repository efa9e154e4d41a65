"""All that the page of one report shows."""

from collections.abc import Mapping
from typing import NamedTuple

from counterexample.limits import DAILY_CAP
from counterexample.report import view
from counterexample.text_files import to_text
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import GetStatusResponse
from counterexample_web.exports import Export
from counterexample_web.forms import AttackForm
from counterexample_web.views.attempts import Grid


class Result(NamedTuple):
    report: pb.Report
    status: GetStatusResponse
    # Of an attack that can be run again.
    form: AttackForm | None
    grid: Grid | None = None
    exports: Mapping[str, Export] = {}
    is_shared: bool = False

    @property
    def outcome(self) -> view.Outcome:
        return view.outcome(self.report.state, self.report.verdict)

    @property
    def job(self) -> str:
        return view.JOBS[view.job(self.report)]

    @property
    def is_running(self) -> bool:
        return self.report.state == pb.RUN_STATE_RUNNING

    @property
    def is_replayed(self) -> bool:
        return view.is_replayed(self.report)

    @property
    def hit_the_cap(self) -> bool:
        report = self.report
        said = (report.explanation, report.repair.reason, *report.notes)
        return not self.is_shared and any(f"and {DAILY_CAP} of $" in text for text in said)

    @property
    def tips(self) -> list[str]:
        """Returns the suggestions, without those on getting a reference, which the page gives in its own words."""
        signs = ("_API_KEY, or", "--print-", *(() if self.status.has_model else ("A model can write",)))
        return [tip for tip in self.report.suggestions if not any(sign in tip for sign in signs)]

    @property
    def fixed_source(self) -> str:
        changes = self.report.repair.changes
        return (to_text(changes[0].content) or "") if self.form and self.report.repair.verified and changes else ""

    def can_correct(self, constraint: pb.Constraint) -> bool:
        if not self.form or self.is_running:
            return False
        if constraint.source == pb.SOURCE_FLAG:  # one in a statement's notation is listed as it was translated
            return constraint.expression in self.form.requirements.split("\n")
        return constraint.source != pb.SOURCE_LANGUAGE
