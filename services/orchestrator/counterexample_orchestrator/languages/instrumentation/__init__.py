"""What is in a source: its constants, its branches and comparisons, and the small changes that could be made to it."""

from functools import lru_cache

from counterexample_orchestrator import languages
from counterexample_orchestrator.languages.surveys import Survey
from counterexample_orchestrator.spec.values import Language

_LONGEST_SOURCE = 100_000  # characters; a megabyte would take seconds


@lru_cache(maxsize=16)
def survey(source: str, language: Language, entry: str = "") -> Survey | None:
    """Only the functions that `entry` can reach are surveyed; with none, the whole program is."""
    instrumenter = languages.support(language).instrumenter
    try:
        return instrumenter.survey(source, entry) if instrumenter and len(source) <= _LONGEST_SOURCE else None
    except (SyntaxError, ValueError, RecursionError):
        return None
