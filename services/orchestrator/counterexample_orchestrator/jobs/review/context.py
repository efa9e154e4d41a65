"""What the parts of a review share."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from counterexample.remedies import Remedy
from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.jobs.context import JobContext
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.comparing.search import Skipped
from counterexample_orchestrator.jobs.review.config import Config
from counterexample_orchestrator.jobs.review.routes import Routes

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.models.asking import Asker


class ReviewContext(NamedTuple):
    job: JobContext
    config: Config
    routes: Routes
    old: Checkout
    new: Checkout
    asker: "Asker | None"
    # By function, these are the caller's sources of `oracle`, `is_legal` and `check`.
    given: Mapping[str, Mapping[str, str]]
    # The user has set no limit on inputs, so time that is left goes to the searches that may yet find something.
    may_go_on: bool

    def has_given_oracle(self, subject: ChangedFunction) -> bool:
        return not self.given.get(subject.key, {}).keys().isdisjoint(("oracle", "check"))

    def has_old_oracle(self, subject: ChangedFunction) -> bool:
        return bool(subject.old) and not self.config.accepts(subject) and not self.has_given_oracle(subject)

    def check_time(self) -> None:
        if self.job.budget.is_past_wall:
            raise Skipped(pb.SKIP_REASON_BUDGET, f"the review's time was used up; {Remedy.MORE_WALL_SECONDS}")
