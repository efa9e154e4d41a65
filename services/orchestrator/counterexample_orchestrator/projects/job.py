"""A repair or a verification of a project, step by step."""

from dataclasses import dataclass

from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import STEP_REPAIRING, STEP_VERIFYING, Event, RunEnded
from counterexample.v1.repair_pb2 import RepairResult
from counterexample_orchestrator.attack.arena import Arena
from counterexample_orchestrator.attack.reporter import open_books
from counterexample_orchestrator.attack.tally import Tally
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.models.asking import Asker
from counterexample_orchestrator.models.provider import Provider
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.projects.commands import CommandRule
from counterexample_orchestrator.projects.config import Config
from counterexample_orchestrator.projects.properties import PropertyRule
from counterexample_orchestrator.repair.loop import Ending, Loop
from counterexample_orchestrator.repair.mechanic import Mechanic
from counterexample_orchestrator.repair.rules import FAILED, Result, Rule
from counterexample_orchestrator.repair.workspace import Files, Workspace
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.runs.run import Run

_ATTEMPTS = 12


@dataclass(frozen=True)
class ProjectJob:
    config: Config
    properties: dict[str, Spec]  # by rule
    workspace: Workspace
    libraries: Files
    backend: Backend
    budget: Budget
    seed: int
    trust_code: bool
    # For a verification: the files with the patch, or why it may not be applied.
    patched: Files | str | None = None
    provider: Provider | None = None
    tier: str = ""
    suggestion: str = ""

    def __call__(self, run: Run) -> RunEnded:
        with open_books(run, self.budget, Tally(0)) as (reporter, caller):
            reporter.step(STEP_REPAIRING if self.patched is None else STEP_VERIFYING)
            arena = Arena(run, self.backend.paid_by(caller.account), self.trust_code, self.budget)
            loop = Loop(self.workspace, self._rules(arena), self.seed, run.record)
            attempts = self.budget.terms.max_attempts or _ATTEMPTS
            if isinstance(self.patched, str):
                ending = _refusal(self.patched)
            elif self.patched is not None:
                ending = loop.verify(self.patched)
            elif self.provider:
                asker = Asker(self.provider, caller, self.budget, reporter.watch)
                mechanic = Mechanic(asker, run, "project", "project", self.tier)
                ending = loop.repair(mechanic, mechanic.most_attempts(attempts))
                mechanic.learn(ending)
            else:
                ending = loop.repair(None, attempts)
            if self.suggestion and ending.result.HasField("next"):
                reporter.suggest(self.suggestion)
            run.record(Event(repaired=ending.result))
        unverified = pb.VERDICT_INCONCLUSIVE if ending.is_inconclusive else pb.VERDICT_REJECTED
        return RunEnded(
            state=pb.RUN_STATE_FINISHED,
            verdict=pb.VERDICT_VERIFIED if ending.result.verified else unverified,
            explanation=ending.result.reason,
            stats=reporter.stats(),
        )

    def _rules(self, arena: Arena) -> list[Rule]:
        return [
            CommandRule(each, self.workspace, self.libraries, arena)
            if each.command
            else PropertyRule(each, self.properties[each.id], self.libraries, arena, self.workspace.as_on_disk)
            for each in self.config.rule
        ]


def _refusal(reason: str) -> Ending:
    """No rule is run: it would be judged by tests that the patch itself has changed."""
    return Ending(
        RepairResult(reason=reason, rules=[Result("protected_files", FAILED, evidence=reason).message()]), False
    )
