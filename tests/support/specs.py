from textwrap import dedent

from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand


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
