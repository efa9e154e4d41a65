"""Raising an exception in another thread, at a point where that damages nothing that other runs share."""

import ctypes
import sys
from itertools import compress, starmap
from operator import is_, methodcaller
from types import CodeType, FrameType

# These keep locks, connections or money. Each returns soon by itself, or checks the run as it waits.
_SHARED_MODULES = (
    *("threading.", "queue.", "concurrent.", "asyncio.", "logging.", "weakref.", "importlib.", "_frozen_importlib"),
    *("grpc.", "sqlalchemy.", "psycopg", "openai.", "httpx.", "httpcore.", "requests.", "urllib3."),
    "counterexample.serving.",
    "counterexample_orchestrator.runs.",
    "counterexample_orchestrator.models.provider.",
    "counterexample_orchestrator.execution.backends.",
)
# These only take readings. A loop that polls one gives up the GIL there, and so would be found nowhere else.
_READING_MODULES = tuple(f"counterexample_orchestrator.runs.{name}." for name in ("memory", "clock", "budget"))
_TIDYING_FUNCTIONS = ("__enter__", "__exit__", "__del__", "close")


def interrupt(thread: int, error: type[Exception], root: CodeType) -> bool:
    """Returns whether it was raised. Only the frames that `root` has called are looked at."""
    frame = sys._current_frames().get(thread)
    if not frame or not _is_interruptible(frame, root):
        return False
    # No bytecode runs between the second look and the raising, so the thread cannot move on between them.
    frames_now = map(methodcaller("get", thread), starmap(sys._current_frames, [()]))
    arguments = compress([(ctypes.c_ulong(thread), ctypes.py_object(error))], map(is_, frames_now, [frame]))
    return any(starmap(ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments))


def _is_interruptible(top: FrameType, root: CodeType) -> bool:
    frame: FrameType | None = top
    while frame and frame.f_code is not root:
        module = f"{frame.f_globals.get('__name__')}."
        is_shared = module.startswith(_SHARED_MODULES) and module not in _READING_MODULES
        if is_shared or frame.f_code.co_name in _TIDYING_FUNCTIONS:
            return False
        frame = frame.f_back
    return frame is not None and frame is not top
