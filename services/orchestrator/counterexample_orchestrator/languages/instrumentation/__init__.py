"""What is in a source: its constants, its branches and comparisons, and the small changes that could be made to it."""

from functools import lru_cache

from counterexample_orchestrator.languages.instrumentation.model import Survey
from counterexample_orchestrator.spec.values import Language

# The others, as TypeScript once its types are erased, are read as one of these or not at all.
LANGUAGES = ("python", "javascript", "cpp", "java")

_LONGEST_SOURCE = 100_000  # characters; a megabyte would take seconds


@lru_cache(maxsize=16)
def survey(source: str, language: Language, entry: str = "") -> Survey | None:
    """Only the functions that `entry` can reach are surveyed; with none, the whole program is."""
    if language not in LANGUAGES or len(source) > _LONGEST_SOURCE:
        return None
    try:
        if language == "python":
            from counterexample_orchestrator.languages.instrumentation import python

            return python.survey(source, entry)
        from counterexample_orchestrator.languages.instrumentation import braces  # it loads a parser

        return braces.survey(source, language, entry)
    except (SyntaxError, ValueError, RecursionError):
        return None
