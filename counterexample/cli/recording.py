"""`--record`: a run's events hold every prompt and reply, so any live run can be recorded, even afterwards."""

import sys

from counterexample.client import Client
from counterexample.report.terminal import Terminal


def check(path: str | None) -> None:
    """Refuses a file that could not be recorded into, before anything is spent."""
    if path is not None:
        from counterexample import recordings  # it loads pydantic

        recordings.existing(path)


def save(path: str, client: Client, run_id: str) -> None:
    from counterexample import recordings

    calls = [event.model_called for event in client.events(run_id) if event.HasField("model_called")]
    live = [call for call in calls if not call.HasField("replayed")]
    if live:
        recordings.add(path, map(recordings.Reply.of, live))
    said = (
        f"The model's replies are in {path}; --replay serves them."
        if live
        else "No model was called, so nothing was recorded."
    )
    Terminal(sys.stderr).line(said)
