"""Python."""

from counterexample_orchestrator.problem.languages import Recipe, scripts
from counterexample_orchestrator.problem.signatures.model import Target
from counterexample_orchestrator.problem.signatures.python import parse
from counterexample_orchestrator.problem.spec import Spec

__all__ = ["parse", "recipe"]


def recipe(target: Target, spec: Spec) -> Recipe:
    return scripts.recipe(target, spec, "python", "python_harness.py", "solution.py")
