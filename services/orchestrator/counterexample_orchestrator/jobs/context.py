"""What every job has while it runs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from counterexample.v1.models_pb2 import ModelCall
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.models.provider import Caller, Provider
from counterexample_orchestrator.reporting.counts import InputCounts
from counterexample_orchestrator.reporting.reporter import QuietReporter, Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.spec.spec import Spec

if TYPE_CHECKING:  # Not every job needs these, and they are slow to load.
    from counterexample_orchestrator.engine.programs.context import SearchContext
    from counterexample_orchestrator.models.asking import Asker
    from counterexample_orchestrator.oracles.sources import Sources

# A call that is still in progress at the end has this long. One that is given up stays charged at its worst case.
_GRACE_SECONDS = 3


class JobContext(NamedTuple):
    run: Run
    # What it costs is charged to the run's account.
    backend: Backend
    trust_code: bool
    budget: Budget
    counts: InputCounts
    reporter: Reporter
    caller: Caller

    def asker(self, provider: Provider, recall: Callable[[str], ModelCall | None] = lambda _: None) -> "Asker":
        from counterexample_orchestrator.models.asking import Asker

        return Asker(provider, self.caller, self.budget, self.reporter.watch, recall)

    def search(self, spec: Spec, sources: "Sources") -> AbstractContextManager["SearchContext"]:
        """Opens the run's own search, whose progress is reported."""
        from counterexample_orchestrator.engine.programs.context import open_search
        from counterexample_orchestrator.oracles.program_pair import ProgramPair

        pair = ProgramPair(self.backend, spec, self.trust_code, self.reporter.watch)
        return open_search(spec, sources, pair, self.budget, self.counts, self.reporter)

    def quiet_search(self, spec: Spec, sources: "Sources", most_inputs: int) -> AbstractContextManager["SearchContext"]:
        """Opens one more for a rule, with a budget of its own, which nothing before it can have used up."""
        budget, counts = self.budget.afresh(), InputCounts(most_inputs, shrinks_freely=True)
        quiet = self._replace(budget=budget, counts=counts, reporter=QuietReporter(self.run, budget, counts))
        return quiet.search(spec, sources)


@contextmanager
def open_job(run: Run, backend: Backend, budget: Budget, trust_code: bool) -> Iterator[JobContext]:
    """Opens the run's account. However it ends, every call has its event, and the last progress has what was spent."""
    account, counts = run.open_account(budget.max_nano_usd), InputCounts(budget.max_runs)
    reporter, caller = Reporter(run, budget, counts, account), Caller(run, account)
    try:
        yield JobContext(run, backend.paid_by(account), trust_code, budget, counts, reporter, caller)
    finally:
        caller.hang_up(0 if run.cancelled.is_set() else _GRACE_SECONDS)
        reporter.close_account()
