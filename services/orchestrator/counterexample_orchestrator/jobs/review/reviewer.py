"""The order of a review: each function's turn, then the time that is left, then blame and fixes."""

from collections.abc import Sequence
from contextlib import suppress

from counterexample.v1 import review_pb2 as pb
from counterexample.v1.events_pb2 import STEP_REPAIRING
from counterexample_orchestrator.jobs.review import blame
from counterexample_orchestrator.jobs.review.calling import Incomparable
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.comparing.search import Allowance, Skipped
from counterexample_orchestrator.jobs.review.context import ReviewContext
from counterexample_orchestrator.jobs.review.function_reports import OLD_VERSION, FunctionReports
from counterexample_orchestrator.jobs.review.new_code import NewCodeReview
from counterexample_orchestrator.jobs.review.old_version import OldVersionReview
from counterexample_orchestrator.jobs.review.searcher import Searcher
from counterexample_orchestrator.models.provider import NoAnswer

_LEAST_SECONDS_TO_GO_ON = 0.5
_FIX_SECONDS, _MOST_CLEARED = 10, 20


class Reviewer:
    def __init__(self, context: ReviewContext, subjects: Sequence[ChangedFunction], whole: Allowance) -> None:
        """`whole` has the seconds for all functions, and the inputs for each."""
        self.reports = FunctionReports(context, subjects)
        self._context, self._subjects, self._whole = context, subjects, whole
        self._searcher = Searcher(context, self.reports, whole)
        self._old_version = OldVersionReview(context.routes, self.reports, self._searcher)
        self._new_code = NewCodeReview(context, self.reports, self._searcher)

    @property
    def lacked_model(self) -> bool:
        return self._new_code.lacked_model

    def review(self) -> None:
        """Oracles are asked for first, so that they are written while the old versions are compared."""
        time, documented = self._searcher.time, self._new_code.documented
        for done, subject in enumerate(sorted(self._subjects, key=self._context.has_old_oracle), 1):
            time.begin_turn(len(self._subjects) - done + len(documented))
            with self.reports.filling_in(subject):
                self._begin(subject)
        while documented:
            prepared, written = documented.popleft()
            time.begin_turn(len(documented))
            with self.reports.filling_in(prepared.subject):
                self._new_code.against_docstring(prepared, written)
        if self._context.may_go_on:
            self._go_on()
        self._clear_bystanders()
        self.reports.credit_callers()

    def fix(self, attempts: int, tier: str) -> None:
        """Fixes come last, with what the oracles have left of the budget."""
        from counterexample_orchestrator.jobs.review import fixing
        from counterexample_orchestrator.models.replay import MissingRecording

        context, allowance = self._context, self._whole._replace(seconds=min(_FIX_SECONDS, self._whole.seconds))
        for (prepared, _, _, _, oracle, written), claim in self._searcher.broken:
            if not (context.asker and context.asker.calls_left) or context.job.budget.is_past_wall:
                return
            if prepared.subject.new.is_removed:
                continue
            context.job.reporter.step(STEP_REPAIRING)
            broken = fixing.Broken(prepared, claim, oracle, written.upholds if written else None)
            try:
                found = fixing.fix(broken, context.new, context.asker, context.job.run, allowance, attempts, tier)
            except (MissingRecording, NoAnswer) as error:  # the finding stands without it
                context.job.reporter.setback(f"No fix was found for {prepared.subject.new.name}", str(error))
                continue
            if found:
                self.reports.add_fix(prepared.subject, found)

    def _begin(self, subject: ChangedFunction) -> None:
        context, why = self._context, "it is new" if not subject.old else "its change is accepted"
        context.check_time()
        if subject in context.config.skip:
            raise Skipped(pb.SKIP_REASON_CONFIGURED, "it is listed under `skip`")
        if context.new.of(subject.new.path).version.needs_renderer(subject.new):
            raise Skipped(pb.SKIP_REASON_NEEDS_RENDERER, "it makes JSX or calls a hook")
        if context.has_old_oracle(subject):
            try:
                self._old_version.compare(subject)
                return
            except Incomparable as error:
                why = str(error)
        self._new_code.begin(subject, why)

    def _go_on(self) -> None:
        """The time that is left goes to functions with changed lines that have not run, or else with new paths."""
        open_ones = [
            attempt
            for attempt in self._searcher.unfinished.values()
            if not self.reports.has_finding(attempt.prepared.subject)
        ]
        attempts = [attempt for attempt in open_ones if self.reports[attempt.prepared.subject].unrun_lines]
        attempts += [attempt for attempt in open_ones if attempt.search.is_promising and attempt not in attempts]
        for done, attempt in enumerate(attempts, 1):
            self._searcher.time.begin_turn(len(attempts) - done)
            if self._searcher.time.share > _LEAST_SECONDS_TO_GO_ON and not self._context.job.budget.is_past_wall:
                with self.reports.filling_in(attempt.prepared.subject), suppress(Skipped):
                    self._searcher.resume(attempt)

    def _clear_bystanders(self) -> None:
        """One wrong helper shows in every function around it. A finding goes only if another stays to explain it."""
        context, broken = self._context, self._searcher.broken
        for attempt, claim in [entry for entry in broken if entry[0].label == OLD_VERSION][:_MOST_CLEARED]:
            subject = attempt.prepared.subject
            others = (other.prepared.subject for other, _ in broken if other is not attempt)
            culprit = next((other for other in others if context.routes.share_a_caller(subject, other)), None)
            if culprit and blame.is_due_to_another(attempt.prepared, claim, context.old, context.new):
                self.reports.withdraw_finding(subject, culprit)
                broken.remove((attempt, claim))
