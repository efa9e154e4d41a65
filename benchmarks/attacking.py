"""Attacks through the real services, as any client makes them."""

import compileall
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch

from benchmarks.humaneval.dataset import Task
from counterexample.client import Client
from counterexample.errors import InvalidInput
from counterexample.local import LocalServices
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File

_AT_ONCE = 4
_Item = TypeVar("_Item")

# Spins until its stdin closes, so it cannot outlive the benchmark.
_SPINNER = "import select, sys\nwhile not select.select([sys.stdin], [], [], 0)[0]: sum(range(10**5))"


@cache
def compile_the_source() -> None:
    """An installer does so too. Where Python may not save bytecode, each process would otherwise do it again."""
    for package in ("counterexample", "services"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


@contextmanager
def services(**settings: str) -> Iterator[Client]:
    """With a home of their own, unless the settings name one."""
    compile_the_source()
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, {"COUNTEREXAMPLE_HOME": home, "COUNTEREXAMPLE_DATABASE_URL": ""} | settings),
        LocalServices() as local,
        Client(local.address) as client,
    ):
        yield client


def attack(
    client: Client,
    task: Task,
    solution: str,
    reference: str,
    seconds: float | None,
    *,
    seed: int = 0,
    skip_examples: bool = False,
    requirements: Sequence[str] = (),
) -> pb.Report:
    ending = "py" if task.language == "python" else task.language
    job = Attack(
        solution=File(name=f"solution.{ending}", content=solution.encode()),
        reference=File(name=f"reference.{ending}", content=reference.encode()),
        problem=File(name="problem.md", content=task.statement.encode()) if task.statement.strip() else None,
        function=task.function,
        requirements=requirements,
        skip_examples=skip_examples,
        afresh=True,
    )
    request = StartRunRequest(attack=job, seed=seed, budget=Budget(max_seconds=seconds), trust_code=True, no_model=True)
    try:
        return client.run(request)
    except InvalidInput as error:
        return pb.Report(state=pb.RUN_STATE_REFUSED, explanation=str(error))


def several_at_once(run: Callable[[_Item], pb.Report], items: Sequence[_Item]) -> list[pb.Report]:
    """A budget counts work, so sharing the cores changes no verdict."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(run, items))


def is_alarm(report: pb.Report) -> bool:
    return report.HasField("finding")


def describe(report: pb.Report) -> str:
    if is_alarm(report):
        finding = report.finding
        return f"{finding.call.text[:120]}: expected {finding.expected[:60] or '(none)'}, got {finding.actual[:80]}"
    outcome = word(pb.Verdict, report.verdict) or word(pb.RunState, report.state)
    return f"{outcome}, {report.stats.inputs:,} inputs. {report.explanation or ' '.join(report.notes)}"[:400]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / max(1, whole):.1%})"


def start_service(
    stack: ExitStack, settings: dict[str, str], name: str, *flags: str
) -> tuple[subprocess.Popen[str], str]:
    """One service alone, and its address. It stops with the stack."""
    command = [sys.executable, "-m", f"counterexample_{name}", "--child", "--listen", "127.0.0.1:0", *flags]
    process = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=settings, text=True)
    )
    assert process.stdin
    assert process.stdout
    stack.callback(process.stdin.close)
    return process, process.stdout.readline().split()[1]


@contextmanager
def busy_cores() -> Iterator[None]:
    spinners = [
        subprocess.Popen([sys.executable, "-c", _SPINNER], stdin=subprocess.PIPE) for _ in range(os.cpu_count() or 1)
    ]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.communicate()
