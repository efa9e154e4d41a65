"""What the steps of one attack share."""

from typing import NamedTuple

from counterexample_orchestrator.attack.duel import Duel
from counterexample_orchestrator.attack.judge import Failure, Judge
from counterexample_orchestrator.attack.reporter import Reporter
from counterexample_orchestrator.attack.tally import Tally
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.values import Args
from counterexample_orchestrator.runs.budget import Budget


class Case(NamedTuple):
    spec: Spec
    duel: Duel
    judge: Judge
    budget: Budget
    tally: Tally
    reporter: Reporter


class Claim(NamedTuple):
    failure: Failure
    # For a solution that depends on order: the calls to make first.
    earlier: tuple[Args, ...] = ()
