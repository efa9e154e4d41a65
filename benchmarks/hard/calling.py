"""Calling a bug's programs in the jail, under the limits of an attack, with no search."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.attacking import start_service
from benchmarks.hard.bugs import Bug
from counterexample_orchestrator.execution import harnessing, outcomes, wire
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.execution.outcomes import Answer, Outcome
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand


@contextmanager
def sandbox() -> Iterator[SandboxBackend]:
    with ExitStack() as stack:
        yield SandboxBackend(start_service(stack, dict(os.environ), "sandbox")[1])


def spec_of(bug: Bug, program: Path) -> Spec:
    solution, statement = (TextFile(path.name, path.read_text(encoding="utf-8")) for path in (program, bug.statement))
    return understand(Submission(solution, problem=statement, function=bug.function))


def call(
    backend: SandboxBackend, bug: Bug, program: Path, inputs: Sequence[Args], share_of_the_limit: float = 1
) -> list[Outcome]:
    spec = spec_of(bug, program)
    with Runner(
        backend, harnessing.harness(spec.solution, spec, trust_code=True), lambda: None, patient=True
    ) as runner:
        requests = list(map(wire.encode, inputs))
        return list(map(outcomes.read, runner.submit(requests, spec.time_limit * share_of_the_limit)))


def agree(spec: Spec, one: Outcome, other: Outcome) -> bool:
    return isinstance(one, Answer) and isinstance(other, Answer) and spec.comparison.same(one.value, other.value)


def exposes(backend: SandboxBackend, bug: Bug, args: Args) -> bool:
    """Whether the input is legal, and the wrong solution fails on it where the twin answers."""
    if not bug.is_legal(args):
        return False
    [actual], [expected] = (call(backend, bug, program, [args]) for program in (bug.wrong, bug.twin))
    return isinstance(expected, Answer) and not agree(spec_of(bug, bug.wrong), expected, actual)
