"""Slow calls to other services, made beside the run's own work."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import TypeVar

from counterexample_orchestrator.runs.budget import Budget, OutOfTime
from counterexample_orchestrator.runs.clock import current_meter

Result = TypeVar("Result")

_POLL_SECONDS = 0.1


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """On a thread that nothing waits for, since a run may end while a call hangs."""
    future = Future[Result]()

    def carry_out() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(carry_out,), daemon=True).start()
    return future


def result_of(future: Future[Result], budget: Budget, watch: Callable[[], None]) -> Result:
    """The search's clock stops meanwhile. Raises OutOfTime at the run's own limit."""
    with budget.paused(), current_meter().waiting():
        while not wait([future], _POLL_SECONDS).done:
            watch()
            if budget.is_past_wall:
                raise OutOfTime
    return future.result()
