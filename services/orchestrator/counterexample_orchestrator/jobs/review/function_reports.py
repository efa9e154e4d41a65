"""Each function's entry in the report, filled in as its searches end."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from counterexample.v1 import review_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review import own_checks
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.comparing.confirm import Failure
from counterexample_orchestrator.jobs.review.comparing.search import Skipped
from counterexample_orchestrator.jobs.review.context import ReviewContext
from counterexample_orchestrator.jobs.review.findings import finding_of
from counterexample_orchestrator.jobs.review.jails import NotLoaded
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.jobs.review.work import ReviewWork
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.reporting.messages import text
from counterexample_orchestrator.runs.evidence import Work, conclude

# These say what a function is compared with.
OLD_VERSION, GIVEN, DOCSTRING = "old version", "given oracle", "docstring"
# A private function is compared alone only to show that nothing differs. A difference may need an impossible call.
ALONE = "alone"

_KINDS = {
    OLD_VERSION: pb.REVIEW_FINDING_KIND_BEHAVIOUR_CHANGED,
    own_checks.LABEL: pb.REVIEW_FINDING_KIND_FAILS_OWN_CHECKS,
}

_log = logging.getLogger(__name__)


class FunctionReports:
    def __init__(self, context: ReviewContext, subjects: Sequence[ChangedFunction]) -> None:
        self._context = context
        self.entries = {subject.key: self._entry(subject) for subject in subjects}
        self.work = ReviewWork(context.config, context.old, context.new, subjects)

    def __getitem__(self, subject: ChangedFunction) -> pb.ReviewedFunction:
        return self.entries[subject.key]

    def has_finding(self, subject: ChangedFunction) -> bool:
        return self[subject].HasField("finding")

    @contextmanager
    def filling_in(self, subject: ChangedFunction) -> Iterator[None]:
        """Turns what stops the block into a skip, and records the entry if it then has an outcome."""
        try:
            yield
        except Skipped as error:
            self._skip(subject, error)
        except NotLoaded as error:
            self._skip(subject, Skipped(pb.SKIP_REASON_NOT_LOADED, f"it fails as it loads: {error}"))
        except NoAnswer as error:
            from counterexample_orchestrator.models.asking import NoGoodAnswer

            reason = pb.SKIP_REASON_NO_ORACLE if isinstance(error, NoGoodAnswer) else pb.SKIP_REASON_BUDGET
            self._skip(subject, Skipped(reason, f"no oracle could be had: {error}"))
        except (TypeError, LookupError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
            # Types and replies come from the project's own code, and one odd function must not cost the others.
            _log.exception("run %s could not review a function", self._context.job.run.id)
            fault = f"a fault in Counterexample ({type(error).__name__}) at {subject.key}; see its log"
            self._skip(subject, Skipped(pb.SKIP_REASON_NO_ARGUMENTS, fault))
            self.work.shortfalls.append(fault)
        entry = self[subject]
        entry.ran_lines[:], entry.changed_lines = self.work.lines(subject)
        entry.ClearField("accept")
        is_undecided = entry.outcome in (pb.REVIEW_OUTCOME_SKIPPED, pb.REVIEW_OUTCOME_INCONCLUSIVE)
        if is_undecided and not self.work.is_waived(entry):
            entry.accept = f"{subject.key}@{subject.fingerprint}"
        if entry.outcome:
            self._record(entry)

    def add_finding(self, prepared: Prepared, claim: Claim[Failure], label: str) -> None:
        entry, kind = self[prepared.subject], _KINDS.get(label, pb.REVIEW_FINDING_KIND_CONTRADICTS_DOCSTRING)
        entry.oracle, entry.outcome, entry.unrun_lines[:] = label, pb.REVIEW_OUTCOME_FAILED, []
        entry.finding.CopyFrom(finding_of(prepared, claim, kind))
        entry.finding.is_against_given_code = label == GIVEN

    def add_work(self, subject: ChangedFunction, work: Work, label: str, remarks: Sequence[str]) -> None:
        """This is for a search that found nothing."""
        entry, conclusion = self[subject], conclude(work)
        entry.outcome = pb.REVIEW_OUTCOME_SURVIVED if conclusion.is_pass else pb.REVIEW_OUTCOME_INCONCLUSIVE
        entry.oracle = OLD_VERSION if label == ALONE else label
        entry.unrun_lines[:] = map(text, work.unrun_lines)
        entry.detail = text("; ".join(filter(None, (conclusion.reason, *remarks, entry.slower))))

    def add_fix(self, subject: ChangedFunction, fix: pb.ReviewFix) -> None:
        self[subject].finding.fix.CopyFrom(fix)
        self._record(self[subject])

    def withdraw_finding(self, subject: ChangedFunction, culprit: ChangedFunction) -> None:
        with self.filling_in(subject):
            entry = self[subject]
            entry.detail = text(f"{entry.finding.call} differs with its old code too; see {culprit.new.name}")
            entry.ClearField("finding")
            entry.outcome = pb.REVIEW_OUTCOME_INCONCLUSIVE

    def credit_callers(self) -> None:
        """A function that was skipped needs no accepting if the searches of its callers ran its changed lines."""
        for entry in filter(self.work.ran_through_callers, self.entries.values()):
            entry.detail += "; its changed lines ran in the searches of its callers"
            entry.ClearField("accept")
            self._record(entry)

    def _entry(self, subject: ChangedFunction) -> pb.ReviewedFunction:
        change = "removed" if subject.new.is_removed else "affected" if subject.cause else "changed"
        change = "new" if not subject.old else "accepted" if self._context.config.accepts(subject) else change
        return pb.ReviewedFunction(
            path=subject.new.path, line=subject.new.line, function=subject.new.name, change=change
        )

    def _skip(self, subject: ChangedFunction, error: Skipped) -> None:
        entry = self[subject]
        entry.outcome, entry.skip_reason, entry.detail = pb.REVIEW_OUTCOME_SKIPPED, error.reason, text(error.detail)
        entry.oracle = ""
        if error.reason in (pb.SKIP_REASON_BUDGET, pb.SKIP_REASON_NOT_LOADED):
            self.work.shortfalls.append(error.detail)
        elif subject.key in self._context.given:
            self.work.shortfalls.append(f"{subject.key} was not checked with what was given for it: {error.detail}")

    def _record(self, entry: pb.ReviewedFunction) -> None:
        self._context.job.run.record(Event(reviewed=entry))
