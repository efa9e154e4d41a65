"""Whether the inputs that we call legal are legal, as judged by each problem's own verifier."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks.attacking import share
from benchmarks.legality.corpus import Problem
from counterexample_orchestrator.search.plan import Plan

_BATCHES, _PER_PROBLEM = 30, 100


def score(problems: Sequence[Problem], seed: int) -> Iterator[str]:
    legal = tried = whole = 0
    for problem in problems:
        if not (inputs := _called_legal(problem, seed)):
            continue
        with tempfile.TemporaryDirectory() as folder:
            verifier = Path(folder, "verifier")
            subprocess.run(["g++", "-std=c++17", "-o", verifier, *problem.folder.glob("validator/*.cpp")], check=True)
            results = [
                subprocess.run(verifier, input=text, text=True, capture_output=True, check=False) for text in inputs
            ]
        illegal = [(text, result.stderr) for text, result in zip(inputs, results, strict=True) if result.returncode]
        legal, tried, whole = legal + len(inputs) - len(illegal), tried + len(inputs), whole + 1
        if illegal:
            text, complaint = min(illegal, key=lambda pair: len(pair[0]))
            shown = f"{text[:80]!r}: {complaint.strip()[:120]}"
            yield f"  {problem.folder.name}: {len(illegal)} of {len(inputs)}, such as {shown}"
    yield f"read whole: {share(whole, len(problems))} of the problems. Of their inputs, legal: {share(legal, tried)}"


def _called_legal(problem: Problem, seed: int) -> list[str]:
    """A sample of the search's own inputs on which a failure would be a counterexample. The examples are left out."""
    if not ((spec := problem.spec()) and spec.statement.is_read_whole):
        return []
    made = [args for batch in islice(Plan(spec, [], seed), _BATCHES) for args in batch.inputs]
    claimable = (
        args
        for args in Random(seed).sample(made, len(made))
        if spec.claimable.contains(args) and not spec.is_an_example(args)
    )
    return list(dict.fromkeys(str(spec.arguments(args)[0]) for args in islice(claimable, 2 * _PER_PROBLEM)))[
        :_PER_PROBLEM
    ]
