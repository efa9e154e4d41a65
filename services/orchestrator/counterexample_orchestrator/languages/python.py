"""Python."""

from counterexample_orchestrator.languages import Recipe, scripts
from counterexample_orchestrator.languages.signatures.python import parse
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

__all__ = ["parse", "recipe"]


def recipe(target: Target, spec: Spec) -> Recipe:
    return scripts.recipe(target, spec, "python", "python_harness.py", "solution.py")
