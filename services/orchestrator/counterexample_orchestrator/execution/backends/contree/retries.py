"""Asking again after a failure that may pass."""

import threading
from collections.abc import Callable
from itertools import count
from typing import TypeVar

from counterexample.serving import providers
from counterexample_orchestrator.execution.backends.batched.conversation import Abandoned
from counterexample_orchestrator.execution.backends.contree.service import Failure

_TRIES = 6  # they span about 15 s
_LONGEST_PAUSE_SECONDS = 60

Answer = TypeVar("Answer")


def retried(ask: Callable[[], Answer], closed: threading.Event, tries: int = _TRIES) -> Answer:
    """Raises the last Failure, or Abandoned once `closed` is set."""
    failures = count(1)
    while True:
        try:
            return ask()
        except Failure as failure:
            failed, asked = next(failures), failure.retry_after
            pause = providers.pause_before_retry(failed, None if asked is None else str(asked))
            if not failure.may_pass or failed >= tries or pause > _LONGEST_PAUSE_SECONDS:
                raise
        if closed.wait(pause):
            raise Abandoned
