"""What an orchestrator needs to know as it takes a run from the queue."""

from typing import NamedTuple


class Turn(NamedTuple):
    # From 1; higher for a run that was broken off, and then `setback` says why.
    beginning: int
    setback: str
    owner: str
    resumes: list[str]
    last_sequence: int
    accepted_at: float
    is_cancelled: bool
