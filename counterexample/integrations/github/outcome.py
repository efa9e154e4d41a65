"""What was found in a pull request, and what that means for its check."""

from dataclasses import dataclass, field

from counterexample.report import reviews
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.repair_pb2 import RULE_STATUS_FAILED, RuleResult
from counterexample.v1.review_pb2 import REVIEW_OUTCOME_SKIPPED, ReviewFinding


@dataclass
class Outcome:
    head: str
    review: pb.Report | None = None
    rules: pb.Report | None = None
    # The rules that fail without the pull request too.
    failed_before: set[str] = field(default_factory=set)
    # As in `jobs.Rules`.
    kept: list[str] = field(default_factory=list)
    shifted: set[str] = field(default_factory=set)
    # Why a part could not be done.
    troubles: list[str] = field(default_factory=list)

    @property
    def findings(self) -> list[ReviewFinding]:
        return reviews.findings(self.review) if self.review else []

    @property
    def attacked(self) -> int:
        return (
            sum(function.outcome != REVIEW_OUTCOME_SKIPPED for function in self.review.reviewed) if self.review else 0
        )

    @property
    def is_inconclusive(self) -> bool:
        return any(report.verdict == pb.VERDICT_INCONCLUSIVE for report in (self.review, self.rules) if report)

    @property
    def results(self) -> list[RuleResult]:
        return list(self.rules.repair.rules) if self.rules else []

    @property
    def failures(self) -> list[RuleResult]:
        return [rule for rule in self.results if rule.status == RULE_STATUS_FAILED]

    @property
    def conclusion(self) -> str:
        """Gives `action_required` to a pull request that could not be judged, since GitHub lets `neutral` merge."""
        if self.findings or (self.rules and self.rules.verdict == pb.VERDICT_REJECTED):
            return "failure"
        if self.troubles or self.is_inconclusive or (self.rules and self.rules.verdict != pb.VERDICT_VERIFIED):
            return "action_required"
        is_whole = self.review and self.review.verdict == pb.VERDICT_SURVIVED and not self.kept
        return "success" if is_whole and (self.attacked or self.rules) else "neutral"
