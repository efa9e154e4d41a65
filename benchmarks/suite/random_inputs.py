"""The plain way to test: the examples, and then 1,000 small random inputs, judged by the suite's own judge."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from random import Random

from benchmarks.attacking import share, start_service
from benchmarks.suite.problems import Problem, Solution
from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution import harnessing, outcomes, wire
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.search.families import randomized, vocabulary
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand

_INPUTS, _MOST_DRAWS = 1000, 60_000
_SMALL_SCALES = randomized.SCALES[:3]


def examples_and_random(suite: list[Problem], _seconds: float | None, seed: int) -> Iterator[str]:
    found: dict[str, dict[str, bool]] = {"base": {}, "hard": {}}
    with ExitStack() as stack:
        backend = SandboxBackend(start_service(stack, dict(os.environ), "sandbox")[1])
        for problem in suite:
            inputs = legal_inputs(problem, Random(seed))
            if len(inputs) < _INPUTS:
                yield f"  {problem.name}: only {len(inputs)} legal inputs in {_MOST_DRAWS:,} draws"
            for bug in (solution for solution in problem.solutions if solution.tier != "right"):
                found[bug.tier][f"{problem.name}/{bug.path.name}"] = any(
                    True for _ in failures(backend, problem, bug, bug.path.read_bytes(), inputs)
                )
    for tier, bugs in found.items():
        yield f"{tier} bugs found: {share(sum(bugs.values()), len(bugs))}"
        yield from (f"  {'found' if hit else 'missed'} {name}" for name, hit in bugs.items() if hit == (tier == "hard"))


def _spec(problem: Problem, name: str, source: bytes) -> Spec:
    statement = TextFile("problem.md", problem.statement.read_text())
    return understand(Submission(TextFile(name, source.decode()), problem=statement, function=problem.function))


def legal_inputs(problem: Problem, rng: Random) -> list[Args]:
    spec = _spec(problem, problem.solutions[0].path.name, problem.solutions[0].path.read_bytes())
    examples = [example.args for example in spec.examples]
    words = vocabulary.gather(examples, spec.quoted)
    streams = [randomized.inputs(spec.claimable.domains, scale, words, rng) for scale in _SMALL_SCALES]
    drawn = (fit(next(rng.choice(streams)), spec.claimable, wrap=True) for _ in range(_MOST_DRAWS))
    seen: set[str] = set()
    fresh = (args for args in drawn if args is not None and repr(args) not in seen and not seen.add(repr(args)))  # type: ignore[func-returns-value]
    return [*examples, *islice(filter(problem.is_legal, fresh), _INPUTS)]


def failures(
    backend: SandboxBackend, problem: Problem, like: Solution, source: bytes, inputs: list[Args]
) -> Iterator[int]:
    """The inputs on which this source fails, by their places."""
    try:
        spec = _spec(problem, like.path.name, source)
        with Runner(backend, harnessing.harness(spec.solution, spec, trust_code=True), lambda: None) as runner:
            results = map(outcomes.read, runner.submit(list(map(wire.encode, inputs)), spec.time_limit))
            for at, result in enumerate(results):
                if isinstance(result, Fault) or not problem.is_right(inputs[at], result.value):
                    yield at
    except InvalidInput:
        yield from range(len(inputs))
