"""Fixes of the suite's bugs: the repair loop, beside a retry that is told only that the tests failed."""

import os
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.attacking import services, share, start_service
from benchmarks.suite import random_inputs, statements
from benchmarks.suite.problems import Problem, Solution
from counterexample import recordings
from counterexample.client import Client
from counterexample.digests import digest
from counterexample.errors import InvalidInput
from counterexample.report.words import word
from counterexample.v1 import repair_pb2 as pb
from counterexample.v1.models_pb2 import ModelCall, Prompt
from counterexample.v1.report_pb2 import VERDICT_SURVIVED
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.models.prompting import data, prompt
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.repair import attempt_context, edits
from counterexample_orchestrator.repair.workspace import Workspace
from counterexample_orchestrator.spec.values import Args

ATTEMPTS = 4


class History(NamedTuple):
    is_fixed: bool
    attempts: int
    # The code as it came, and after each attempt that was kept.
    states: list[bytes]
    remark: str


Method = Callable[[Client, Problem, Solution, float | None, int], History]


def with_the_loop(suite: list[Problem], seconds: float | None, seed: int) -> Iterator[str]:
    return _score(suite, seconds, seed, _looped)


def with_blind_retry(suite: list[Problem], seconds: float | None, seed: int) -> Iterator[str]:
    return _score(suite, seconds, seed, blind)


def _looped(client: Client, problem: Problem, bug: Solution, seconds: float | None, seed: int) -> History:
    report = statements.run(client, problem, bug, seconds, seed, fix=True).report
    outcomes = ", ".join(word(pb.AttemptOutcome, attempt.outcome) for attempt in report.attempts)
    states = [bug.path.read_bytes(), *(change.content for change in report.repair.changes)]
    remark = f"{outcomes}. {report.repair.reason or ' '.join(report.notes[-1:]) * (not report.repair.verified)}"
    return History(report.repair.verified, len(report.attempts), states, remark)


def blind(
    client: Client,
    problem: Problem,
    bug: Solution,
    seconds: float | None,
    seed: int,
    on_missing: Callable[[ModelCall], None] = lambda _: None,
) -> History:
    """The same statement, listing and form of edits. Every edit is kept, and the attack stands in for the tests."""
    path, states = f"solution{bug.path.suffix}", [bug.path.read_bytes()]
    recorded = {reply.key: reply.text for reply in recordings.existing(str(statements.recording_of(problem)))}
    for attempt in range(1, ATTEMPTS + 1):
        files, lines = {path: states[-1]}, states[-1].decode().splitlines()
        shown = pb.Excerpt(path=path, editable=True, first_line=1, lines=lines, lines_in_file=len(lines))
        key = digest(problem.statement.read_text(), states[-1].decode()), "blind_retry", attempt
        if key not in recorded:
            on_missing(ModelCall(problem=key[0], step=key[1], attempt=attempt, prompt=_blind_prompt(problem, shown)))
            return History(False, attempt - 1, states, recordings.MISSING)
        try:
            states.append(edits.apply(recorded[key], files, [shown], Workspace(files, path.__eq__))[path])
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, path)).write_bytes(states[-1])
                report = statements.run(client, problem, bug._replace(path=file), seconds, seed + attempt).report
        except (Flawed, InvalidInput):
            continue
        if report.verdict == VERDICT_SURVIVED:
            return History(True, attempt, states, "")
    return History(False, ATTEMPTS, states, "out of attempts")


def _blind_prompt(problem: Problem, shown: pb.Excerpt) -> Prompt:
    ours = prompt(
        "repair", data("goal", problem.statement.read_text()), data("editable", attempt_context.listing(shown))
    )
    form = ours.instructions.partition("\n\n")[2]
    return Prompt(instructions=f"Repair some code. The tests failed; try again.\n\n{form}", request=ours.request)


def _score(suite: list[Problem], seconds: float | None, seed: int, method: Method) -> Iterator[str]:
    """The suite's judge has the last word, on inputs that neither method saw."""
    totals, remarks = Counter[str](), []
    with ExitStack() as stack:
        client = stack.enter_context(services())
        backend = SandboxBackend(start_service(stack, dict(os.environ), "sandbox")[1])
        for problem in suite:
            small = random_inputs.legal_inputs(problem, Random(seed))
            for bug in (solution for solution in problem.solutions if solution.tier != "right"):
                history = method(client, problem, bug, seconds, seed)
                inputs: list[Args] = [*small, eval(bug.witness)]
                failed = [set(random_inputs.failures(backend, problem, bug, state, inputs)) for state in history.states]
                regressions = sum(bool(after - before) for before, after in pairwise(failed))
                is_false = history.is_fixed and bool(failed[-1])
                totals.update(bugs=1, fixed=history.is_fixed, attempts=history.attempts)
                totals.update(first=history.is_fixed and history.attempts == 1, regressions=regressions, false=is_false)
                if history.attempts != 1 or not history.is_fixed or regressions or is_false:
                    facts = f"{'fixed' if history.is_fixed else 'not fixed'} in {history.attempts}"
                    facts += f", {regressions} regressions kept" * bool(regressions) + ", still wrong" * is_false
                    remarks.append(f"  {problem.name}/{bug.path.name}: {facts}. {history.remark}".rstrip())
    yield "REPLAY of replies that a stand-in model wrote; no model was called"
    yield f"fixed: {share(totals['fixed'], totals['bugs'])}; at the first attempt: {totals['first']}"
    yield f"attempts: {totals['attempts']}; regressions kept: {totals['regressions']}"
    yield f"called fixed, and wrong by the suite's judge: {totals['false']}"
    yield from remarks
