"""Counterexample breaks your code before your interviewer or your users do."""

__version__ = "0.1.0"
