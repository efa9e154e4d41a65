"""What the steps of one search share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from counterexample.v1.events_pb2 import STEP_LOADING
from counterexample.v1.report_pb2 import Finding
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.engine.programs.findings import finding_message
from counterexample_orchestrator.engine.programs.judge import Failure, Judge
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.oracles.program_pair import ProgramPair
from counterexample_orchestrator.oracles.sources import Sources
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.spec.spec import Spec


class SearchContext(NamedTuple):
    spec: Spec
    pair: ProgramPair
    judge: Judge
    budget: Budget
    counts: InputCounts
    reporter: Reporter

    def finding(self, claim: Claim[Failure]) -> Finding:
        actual = claim.failure.actual
        line_text = self.judge.line_text(actual.line) if isinstance(actual, Fault) else ""
        return finding_message(self.spec, claim.failure, line_text, claim.earlier)


@contextmanager
def open_search(
    spec: Spec, sources: Sources, pair: ProgramPair, budget: Budget, counts: InputCounts, reporter: Reporter
) -> Iterator[SearchContext]:
    """Loads both programs in new jails. Raises InvalidInput if one fails as it loads."""
    with pair:
        reporter.step(STEP_LOADING)
        pair.use_fast_oracle(sources.opinions.fast_oracle)
        pair.load()
        judge = Judge(spec, sources, pair.solution.code.lost_names, pair.rests_on_fast_oracle)
        yield SearchContext(spec, pair, judge, budget, counts, reporter)
