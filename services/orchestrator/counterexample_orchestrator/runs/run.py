"""A run in progress, as its job sees it."""

import threading
from collections.abc import Callable

from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.runs.store import Store


class Cancelled(Exception):
    pass


class Run:
    def __init__(self, run_id: str, store: Store, announce: Callable[[], None]) -> None:
        self.id = run_id
        self.cancelled = threading.Event()
        self._store = store
        self._announce = announce
        self._sequence = 1  # the store wrote `started`

    def record(self, event: Event) -> None:
        event.run_id, event.sequence = self.id, self._sequence + 1
        self._store.append(event)
        self._sequence += 1
        self._announce()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled
