"""Asking again after a failure that may pass."""

import threading
from collections.abc import Callable
from typing import TypeVar

from counterexample.serving import retrying
from counterexample_orchestrator.execution.backends.batched.conversation import Abandoned
from counterexample_orchestrator.execution.backends.contree.service import Failure

_TRIES = 6  # they span about 15 s
_LONGEST_PAUSE_SECONDS = 60

Answer = TypeVar("Answer")


def retried(ask: Callable[[], Answer], closed: threading.Event, tries: int = _TRIES) -> Answer:
    """Raises the last Failure, or Abandoned once `closed` is set."""

    def sleep(seconds: float) -> None:
        if closed.wait(seconds):
            raise Abandoned

    return retrying.retried(
        ask,
        may_pass=lambda error: isinstance(error, Failure) and error.may_pass,
        sleep=sleep,
        tries=tries,
        longest_pause=lambda: _LONGEST_PAUSE_SECONDS,
    )
