"""A run in progress, as its job sees it."""

import threading
from collections.abc import Callable, Sequence

from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.runs.ledger import Account
from counterexample_orchestrator.runs.store import Store


class Cancelled(Exception):
    pass


class Run:
    def __init__(
        self, run_id: str, store: Store, announce: Callable[[], None], resumes: Sequence[str] = (), owner: str = ""
    ) -> None:
        self.id = run_id
        self.resumes = resumes
        self.calibration = store.calibration
        self.counterexamples = store.counterexamples.of(owner)
        self.cancelled = threading.Event()
        self._store = store
        self._announce = announce
        self._sequence = 1  # the store wrote `started`
        self._has_ended = False
        self._recording = threading.Lock()

    @property
    def last_sequence(self) -> int:
        return self._sequence

    def record(self, event: Event) -> None:
        """From any thread. What comes after the end is dropped."""
        with self._recording:
            if self._has_ended:
                return
            event.run_id, event.sequence = self.id, self._sequence + 1
            self._store.append(event)
            self._sequence += 1
            self._has_ended = event.HasField("ended")
        self._announce()

    def open_account(self, max_nano_usd: int) -> Account:
        return Account(self._store.ledger, self.id, max_nano_usd, self.resumes)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled
