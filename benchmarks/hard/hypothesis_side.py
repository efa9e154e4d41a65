"""Hypothesis on one bug, with no sandbox. Prints the first failing input and the seconds that it took."""

import copy
import importlib
import json
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from benchmarks.hard.bounds import Bounds

_ADDRESS_SPACE = 1 << 30
_STACK_FRAMES = 1000


class _Stop(BaseException):
    pass


def _time_up(*_: object) -> None:
    raise TimeoutError


def _limited(function: Callable[..., Any], args: tuple[Any, ...], seconds: float) -> Any:
    """Under the limits of an attack. Hypothesis would otherwise lend the function a deeper stack."""
    fresh, depth = copy.deepcopy(args), sys.getrecursionlimit()
    frames = sum(1 for _ in traceback.walk_stack(None))
    sys.setrecursionlimit(frames + _STACK_FRAMES)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return function(*fresh)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.setrecursionlimit(depth)


def main() -> None:
    folder, name, parameters, also, any_order, time_limit, window, chosen_seed = json.load(sys.stdin)
    # As imported modules, since Hypothesis tries the constants that it finds in those.
    sys.path.insert(0, folder)
    wrong, reference = (getattr(importlib.import_module(module), name) for module in ("wrong", "reference"))
    bounds = Bounds(parameters, also)
    tidy: Callable[[Any], Any] = (lambda answer: sorted(map(sorted, answer))) if any_order else (lambda answer: answer)
    resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    signal.signal(signal.SIGPROF, _time_up)
    start = time.monotonic()

    def fails(args: tuple[Any, ...]) -> bool:
        try:
            actual = _limited(wrong, args, time_limit)
        except Exception:
            return True
        with suppress(Exception):
            return bool(tidy(_limited(reference, args, time_limit)) != tidy(actual))
        return False

    @seed(chosen_seed)
    @settings(
        max_examples=10**9,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.composite(lambda draw: bounds.build(lambda bound: draw(bound.strategy)))())
    def agree(args: tuple[Any, ...]) -> None:
        if time.monotonic() - start > window:
            raise _Stop
        assume(bounds.meets_the_rest(args))
        if fails(args):
            print(json.dumps([args, time.monotonic() - start]))
            raise _Stop

    with suppress(_Stop):
        agree()


if __name__ == "__main__":
    main()
