"""Asking an outside service again after a failure that may pass."""

from collections.abc import Callable
from typing import TypeVar

import tenacity

from counterexample.serving import providers

Result = TypeVar("Result")


def retried(
    ask: Callable[[], Result],
    *,
    may_pass: Callable[[BaseException], bool],
    sleep: Callable[[float], None],
    tries: int,
    longest_pause: Callable[[], float],
) -> Result:
    """Raises the last failure. One that has a `retry_after` is waited out, unless that is too long."""

    def pause(state: tenacity.RetryCallState) -> float:
        asked = getattr(state.outcome and state.outcome.exception(), "retry_after", None)
        return providers.pause_before_retry(state.attempt_number, None if asked is None else str(asked))

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(may_pass),
        wait=pause,
        stop=lambda state: state.attempt_number >= tries or state.upcoming_sleep > longest_pause(),
        sleep=sleep,
        reraise=True,
    )(ask)
