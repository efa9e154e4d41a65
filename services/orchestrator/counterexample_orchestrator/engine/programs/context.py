"""What the steps of one attack share."""

from typing import NamedTuple

from counterexample.v1.report_pb2 import Finding
from counterexample.v1.strength_pb2 import Growth
from counterexample_orchestrator.engine.programs.findings import finding_message
from counterexample_orchestrator.engine.programs.judge import Failure, Judge
from counterexample_orchestrator.execution.outcomes import Fault
from counterexample_orchestrator.oracles.program_pair import ProgramPair
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args


class SearchContext(NamedTuple):
    spec: Spec
    pair: ProgramPair
    judge: Judge
    budget: Budget
    counts: InputCounts
    reporter: Reporter

    def finding(self, claim: "Claim") -> Finding:
        actual = claim.failure.actual
        line_text = self.judge.line_text(actual.line) if isinstance(actual, Fault) else ""
        return finding_message(self.spec, claim.failure, line_text, claim.earlier)


class Claim(NamedTuple):
    failure: Failure
    # For a solution that depends on order: the calls to make first.
    earlier: tuple[Args, ...] = ()
    # The larger inputs that failed on the way to it.
    trail: tuple[Args, ...] = ()
    # Of a solution that is slow, and does not hang.
    growth: Growth | None = None
