"""The account's limit on instances at once, shared by all the runs of this process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from counterexample_orchestrator.execution.backends.batched.conversation import Abandoned

_POLL_SECONDS = 0.1


class Slots:
    def __init__(self) -> None:
        self._taken = 0
        self._freed = threading.Condition()

    @contextmanager
    def one_of(self, most: int, closed: threading.Event) -> Iterator[None]:
        """Waits its turn. Raises Abandoned once `closed` is set."""
        with self._freed:
            while self._taken >= most:
                if closed.is_set():
                    raise Abandoned
                self._freed.wait(_POLL_SECONDS)
            self._taken += 1
        try:
            yield
        finally:
            with self._freed:
                self._taken -= 1
                self._freed.notify()
