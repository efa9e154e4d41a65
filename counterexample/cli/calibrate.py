"""`counterexample calibrate`: measures both tiers on the same repairs, for the router."""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from counterexample.cli import options, running
from counterexample.client import read_file
from counterexample.errors import InvalidInput, NotReady, Unavailable
from counterexample.inputs.projects import read_project
from counterexample.report.server import calibration_json, calibration_lines
from counterexample.report.terminal import Terminal
from counterexample.v1.orchestrator_pb2 import Attack, Repair, StartRunRequest
from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE

_TASKS = "Projects with a failing rule, or folders with a problem.md and wrong solutions in wrong/."


def calibrate(
    context: typer.Context,
    folders: Annotated[list[str] | None, typer.Argument(metavar="[DIR]...", help=_TASKS)] = None,
    rounds: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="How often to repair each.")] = 1,
    max_usd: options.MaxUsd = None,
    as_json: options.Json = False,
    server: options.Server = None,
    trust_my_code: options.TrustMyCode = False,
) -> None:
    """Repair each task with each tier of model, and show what the router has measured. No file is changed."""
    tasks = [task for folder in folders or () for task in _tasks(folder)]
    client, log = context.obj.client(server), Terminal(sys.stderr)
    if tasks and not client.calibration().routes:
        raise NotReady("calibrating needs a live model for each tier; `counterexample doctor` says what is missing")
    for seed, task, tier in product(range(rounds), tasks, ("fast", "strong")):
        task.seed, task.repair_tier, task.trust_code = seed, tier, trust_my_code
        task.budget.CopyFrom(running.budget(usd=max_usd))
        report = running.run(context.obj, server, task)
        if report.verdict == VERDICT_INCONCLUSIVE and not report.attempts:
            raise Unavailable(f"{report.solution_name}: {report.explanation}. What was measured before is kept")
        outcome = "verified" if report.repair.verified else "not verified"
        log.line(f"{report.solution_name}, {tier} model: {outcome if report.attempts else 'nothing was attempted'}")
    calibration = client.calibration()
    Terminal(sys.stdout).show(as_json, calibration_json(calibration), calibration_lines(calibration))


def _tasks(folder: str) -> Iterator[StartRunRequest]:
    statement = Path(folder, "problem.md")
    if not statement.is_file():
        yield StartRunRequest(repair=Repair(project=read_project(folder)))
        return
    wrong = sorted(path for path in Path(folder, "wrong").glob("*") if path.suffix in (".py", ".js", ".mjs", ".cjs"))
    if not wrong:
        raise InvalidInput(f"{folder} has a problem.md, but no solution in wrong/")
    for solution in wrong:
        yield StartRunRequest(attack=Attack(solution=read_file(solution), problem=read_file(statement)))
