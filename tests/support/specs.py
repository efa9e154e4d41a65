from textwrap import dedent

from counterexample_orchestrator.problem.files import TextFile
from counterexample_orchestrator.problem.submission import Submission
from counterexample_orchestrator.problem.understanding import understand


def spec_of(parameters, problem="", require=(), spec=None):
    """The spec of a Python function `f` with these parameters."""
    return understand(
        Submission(
            solution=TextFile("solution.py", f"def f({parameters}): ..."),
            problem=TextFile("problem.md", dedent(problem)) if problem else None,
            spec=spec and TextFile("spec", dedent(spec)),
            requirements=require,
        )
    )
