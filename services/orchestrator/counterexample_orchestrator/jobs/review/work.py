"""The work that a review did and that was due, as the rule for a pass takes it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from counterexample.report import reviews
from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.comparing import coverage
from counterexample_orchestrator.jobs.review.comparing.coverage import Coverage, Span
from counterexample_orchestrator.jobs.review.config import Config
from counterexample_orchestrator.runs.evidence import Work

# A function that is skipped for one of these could not be called or judged alone, but may be through its callers.
_SEEN_THROUGH_CALLERS = (pb.SKIP_REASON_NO_ORACLE, pb.SKIP_REASON_NO_ARGUMENTS)


class ReviewWork:
    def __init__(self, config: Config, old: Checkout, new: Checkout, subjects: Iterable[ChangedFunction]) -> None:
        # Clauses about what went wrong with the review itself, which accepting a change does not excuse.
        self.shortfalls: list[str] = []
        self._config = config
        self._old = old
        self._new = new
        self._subjects = {subject.key: subject for subject in subjects}
        self._searches: dict[str, Work] = {}
        self._ran = set[Span]()
        self._changed: dict[tuple[str, bool], set[Span]] = {}

    def coverage_for(self, subject: ChangedFunction, *, is_against_old_version: bool) -> Coverage:
        """Covers a function's changed lines, and those of changed functions that it may call and that had no search."""
        users = self._new.of(subject.new.path).version.outline(subject.new.path).used_by(subject.new)
        mentioned = {word for user in users for word in user.mentions}
        callees = [
            other
            for key, other in self._subjects.items()
            if key not in self._searches and other.new.path.endswith(".py") == subject.new.path.endswith(".py")
            if other.new.own_name in mentioned or other.new.owner in mentioned
        ]
        spans = {span for one in (subject, *callees) for span in self._spans(one, with_removed=is_against_old_version)}
        return Coverage(self._spans(subject, with_removed=is_against_old_version), spans - self._ran)

    def add_search(
        self, subject: ChangedFunction, work: Work, measured: Coverage, *, is_against_old_version: bool
    ) -> Work:
        """Returns the function's work, with its changed lines that have not run."""
        self._ran |= measured.ran
        unrun = self._spans(subject, with_removed=is_against_old_version) - self._ran
        if (earlier := self._searches.get(subject.key)) and all(count.is_enough for count in earlier.counts):
            work = replace(earlier, unsettled_failures=[*earlier.unsettled_failures, *work.unsettled_failures])
        self._searches[subject.key] = replace(work, unrun_lines=coverage.named(unrun))
        return self._searches[subject.key]

    def lines(self, subject: ChangedFunction, ran: Iterable[Span] = ()) -> tuple[list[str], int]:
        """Returns the function's changed lines that have run, and how many it has. `ran` adds to those that have."""
        self._ran.update(ran)
        spans = self._spans(subject, with_removed=False)
        changed = {span for span in spans if not span.is_whole_function} or spans
        return coverage.named(changed & self._ran), len(coverage.named(changed))

    def ran_through_callers(self, result: pb.ReviewedFunction) -> bool:
        subject = self._subjects[f"{result.path}:{result.function}"]
        return result.skip_reason in _SEEN_THROUGH_CALLERS and self._spans(subject, with_removed=True) <= self._ran

    def is_waived(self, result: pb.ReviewedFunction) -> bool:
        """The user has taken it out of the review, or has said that its change is meant."""
        subject = self._subjects[f"{result.path}:{result.function}"]
        return result.skip_reason == pb.SKIP_REASON_CONFIGURED or self._config.accepts(subject)

    def whole(self, results: Mapping[str, pb.ReviewedFunction], omissions: Iterable[str]) -> Work | None:
        """Returns None where nothing was due: the change touches no function that is to be reviewed."""
        due = {key: result for key, result in results.items() if not self.is_waived(result)}
        searches = {
            key: self._searches[key] for key, result in due.items() if not result.skip_reason and key in self._searches
        }
        work = Work(
            counts=[replace(count, subject=key) for key, search in searches.items() for count in search.counts],
            unsettled_failures=[failure for search in searches.values() for failure in search.unsettled_failures],
            omissions=[*omissions, *self.shortfalls],
            unrun_lines=[line for search in searches.values() for line in search.unrun_lines],
            skipped_functions=[
                f"{key} ({reviews.reason(result)})"
                for key, result in due.items()
                if result.skip_reason and not self.ran_through_callers(result)
            ],
        )
        return work if work.counts or work.omissions or work.skipped_functions else None

    def _spans(self, subject: ChangedFunction, *, with_removed: bool) -> set[Span]:
        if (key := (subject.key, with_removed)) not in self._changed:
            before, after = (checkout.of(subject.new.path).version for checkout in (self._old, self._new))
            self._changed[key] = coverage.changed_spans(subject, before, after, with_removed=with_removed)
        return self._changed[key]
