"""Running one search within its function's share of the time, and reporting how it ended."""

from dataclasses import replace
from typing import NamedTuple

from counterexample.v1.events_pb2 import STEP_SEARCHING
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review import own_checks
from counterexample_orchestrator.jobs.review.comparing.confirm import Failure
from counterexample_orchestrator.jobs.review.comparing.coverage import Coverage
from counterexample_orchestrator.jobs.review.comparing.function_pair import FunctionPair
from counterexample_orchestrator.jobs.review.comparing.search import Allowance, Search, SearchTerms
from counterexample_orchestrator.jobs.review.comparing.slowdown import slowdown
from counterexample_orchestrator.jobs.review.context import ReviewContext
from counterexample_orchestrator.jobs.review.function_reports import ALONE, OLD_VERSION, FunctionReports
from counterexample_orchestrator.jobs.review.oracles import DocstringOracles
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.jobs.review.time_shares import TimeShares
from counterexample_orchestrator.reporting.messages import text
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS


class Attempt(NamedTuple):
    prepared: Prepared
    search: Search
    coverage: Coverage
    # These say what the function is compared with: its name in the report, and any oracle's source and second opinion.
    label: str
    oracle: str = ""
    written: DocstringOracles | None = None


class Searcher:
    def __init__(self, context: ReviewContext, reports: FunctionReports, whole: Allowance) -> None:
        """`whole` has the seconds for all functions, and the inputs for each."""
        self.time = TimeShares(whole.seconds)
        # These found something that a fix could mend.
        self.broken: list[tuple[Attempt, Claim[Failure]]] = []
        # By function, this is its first search that found nothing, which may go on if time is left.
        self.unfinished: dict[str, Attempt] = {}
        self._context, self._reports, self._whole = context, reports, whole

    def search(
        self,
        prepared: Prepared,
        label: str,
        oracle: str = "",
        written: DocstringOracles | None = None,
        *,
        pair: FunctionPair | None = None,
        part: float = 1,
    ) -> Search:
        """`part` is how much of the function's time the search may take. Raises Skipped."""
        pair, seconds = pair or prepared.pair(oracle), self.time.share * part
        coverage = self._reports.work.coverage_for(prepared.subject, is_against_old_version=pair.is_against_old_version)
        allowance, upholds = self._whole._replace(seconds=seconds), written.upholds if written else None
        search = prepared.new_search(SearchTerms(pair, allowance, self._context.job.counts, upholds, coverage))
        self._run(Attempt(prepared, search, coverage, label, oracle, written), seconds)
        return search

    def resume(self, attempt: Attempt) -> None:
        """Gives it the whole of its function's share. Raises Skipped."""
        attempt.search.extend(self.time.share)
        self._run(attempt, self.time.share)

    def _run(self, attempt: Attempt, seconds: float) -> None:
        prepared, search, coverage, label, _, _ = attempt
        subject, entry = prepared.subject, self._reports[prepared.subject]
        self._context.job.reporter.step(STEP_SEARCHING)
        spent, inputs, compared = search.seconds, search.inputs, search.compared
        try:
            claim = search.run()
        finally:
            self.time.spend(search.seconds - spent, seconds)
            entry.inputs += search.inputs - inputs
            entry.answers_compared += (search.compared - compared) * (label != own_checks.LABEL)
        if claim and label != ALONE:
            self._reports.work.lines(subject, coverage.ran)
            entry.detail = text(search.remarks)
            self._reports.add_finding(prepared, claim, label)
            self.broken += [(attempt, claim)] if label != own_checks.LABEL else []
        elif prepared.entry == subject.new or coverage.ran & coverage.own or entry.outcome:
            self.unfinished.setdefault(subject.key, attempt)
            self._report_work(attempt, claim)

    def _report_work(self, attempt: Attempt, unclaimed: Claim[Failure] | None) -> None:
        search, subject = attempt.search, attempt.prepared.subject
        work, entry, remarks = search.work(FEWEST_INPUTS), self._reports[subject], [search.remarks]
        if unclaimed:
            call = search.pair.call_text(unclaimed.failure.texts)
            work = replace(work, unsettled_failures=[f"{call} differs, and no call of a public function showed it"])
        is_old = search.pair.is_against_old_version
        work = self._reports.work.add_search(subject, work, attempt.coverage, is_against_old_version=is_old)
        if attempt.written and attempt.written.dissents:
            remarks.append("its two oracles disagree on some inputs, which were not judged")
        if attempt.label == OLD_VERSION and not (entry.slower or self._context.config.requirements(subject)):
            entry.slower = text(slowdown(search.pair, search.samples))
        self._reports.add_work(subject, work, attempt.label, remarks)
