"""The functions that a source file offers, read by a real parser and without running it."""

from counterexample_orchestrator.problem.files import TextFile
from counterexample_orchestrator.problem.signatures.model import Module


def parse(file: TextFile) -> Module:
    """Raises InvalidInput on a syntax error. Each parser loads only when its language is met."""
    if file.language == "python":
        from counterexample_orchestrator.problem.signatures import python

        return python.parse(file)
    from counterexample_orchestrator.problem.signatures import javascript

    return javascript.parse(file)
