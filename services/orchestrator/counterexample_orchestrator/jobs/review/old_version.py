"""Choosing the routes by which a function is compared with its old version."""

from contextlib import suppress
from dataclasses import replace

from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.jobs.review.calling import Incomparable
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.comparing.search import Skipped
from counterexample_orchestrator.jobs.review.function_reports import ALONE, OLD_VERSION, FunctionReports
from counterexample_orchestrator.jobs.review.jails import NotLoaded
from counterexample_orchestrator.jobs.review.routes import Routes
from counterexample_orchestrator.jobs.review.searcher import Searcher

# Recorded calls come first, and get this much of a public function's time.
_RECORDED_SHARE = 0.75


class OldVersionReview:
    def __init__(self, routes: Routes, reports: FunctionReports, searcher: Searcher) -> None:
        self._routes, self._reports, self._searcher = routes, reports, searcher

    def compare(self, subject: ChangedFunction) -> None:
        """Raises Skipped or Incomparable if the function could not be reached, or only in part through its callers."""
        entry, is_private, search = self._reports[subject], self._routes.is_private(subject), None
        if recorded := self._routes.recorded(subject):
            with suppress(Skipped):
                search = self._searcher.search(recorded, OLD_VERSION, part=1 if is_private else _RECORDED_SHARE)
        if is_private:
            self._through_callers(subject)
        if entry.HasField("finding") or (is_private and entry.outcome == pb.REVIEW_OUTCOME_SURVIVED):
            return
        try:
            # Where tests show what a function takes, a guess at that could only add calls that nobody makes.
            self._directly(subject, may_guess=not search, label=ALONE if is_private else OLD_VERSION)
        except (Skipped, Incomparable) as error:
            if not is_private and getattr(error, "reason", None) in (None, pb.SKIP_REASON_NO_ARGUMENTS):
                self._through_callers(subject)
            if not entry.outcome:
                raise

    def _directly(self, subject: ChangedFunction, *, may_guess: bool, label: str) -> None:
        try:
            prepared = self._routes.direct(subject)
            if not may_guess and prepared.calling.is_guessed:
                return
            search = self._searcher.search(prepared, label)
            if search.misfits <= search.inputs / 4 or self._reports.has_finding(subject):
                return
        except Skipped as error:
            lacks_types = may_guess and error.reason == pb.SKIP_REASON_NO_ARGUMENTS
            if not (lacks_types and self._with_other_types(subject, label)):
                raise
        else:
            self._with_other_types(subject, label)

    def _with_other_types(self, subject: ChangedFunction, label: str) -> bool:
        """Searches again where a guess at a type was plainly wrong. Returns whether that gave an outcome."""
        with suppress(Skipped):
            if (prepared := self._routes.direct(subject, guesses_widely=True)).calling.is_guessed:
                self._searcher.search(prepared, label)
                return True
        return False

    def _through_callers(self, subject: ChangedFunction) -> None:
        for caller in self._routes.public_callers(subject):
            if self._reports[subject].outcome in (pb.REVIEW_OUTCOME_SURVIVED, pb.REVIEW_OUTCOME_FAILED):
                return
            with suppress(Skipped, Incomparable, NotLoaded):
                self._searcher.search(replace(self._routes.direct(caller), subject=subject), OLD_VERSION, part=0.5)
