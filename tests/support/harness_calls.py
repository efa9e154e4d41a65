"""Calling a harness directly, so that one compilation serves many checks."""

from dataclasses import replace
from textwrap import dedent

from counterexample_orchestrator.execution import harnessing, outcomes, wire
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand


def file_of(ending, source):
    return TextFile(f"mine.{ending}", dedent(source).lstrip("\n"))


def line_of(file, marker):
    return next(number for number, line in enumerate(file.text.split("\n"), 1) if marker in line)


def results(backend, file, function, *inputs, patient=True, reference=None, problem=None, **calling):
    """For each input, all given to one process: the answer, or the Fault. With a reference, its own."""
    spec = understand(Submission(file, reference, problem and file_of("md", problem), function=function))
    spec = replace(spec, calling=spec.calling._replace(**calling))
    with Runner(
        backend, harnessing.harness(spec.reference or spec.solution, spec, True), lambda: None, patient=patient
    ) as runner:
        read = map(outcomes.read, runner.submit([wire.encode(args) for args in inputs], 10))
        return [outcome.value if isinstance(outcome, Answer) else outcome for outcome in read]
