"""Which waiting run goes next: from this process's memory, or from the queue that replicas share."""

import threading
from bisect import insort
from collections.abc import Callable
from typing import Protocol

from sqlalchemy import Connection, Engine

from counterexample_orchestrator.runs.places import Place

# Carries out a run. If it returns False, the run goes back to its place.
Work = Callable[[str], bool]

_RETRY_SECONDS = 0.2


class Queue(Protocol):
    # Another replica takes over the runs of one that dies.
    is_shared: bool

    def start(self, at_once: int, work: Work, can_work: Callable[[], bool]) -> None: ...

    def store(self, connection: Connection, place: Place) -> None:
        """In the transaction that creates the run."""

    def announce(self, place: Place) -> None:
        """After that transaction."""

    def stop_taking(self) -> None: ...

    def close(self) -> None: ...


class OwnQueue:
    is_shared = False

    def __init__(self) -> None:
        self._waiting: list[Place] = []
        self._running: set[Place] = set()
        self._changed = threading.Condition()
        self._is_taking = True

    def start(self, at_once: int, work: Work, can_work: Callable[[], bool]) -> None:
        threading.Thread(target=self._serve, args=(at_once, work, can_work), daemon=True).start()

    def store(self, connection: Connection, place: Place) -> None:
        pass

    def announce(self, place: Place) -> None:
        with self._changed:
            insort(self._waiting, place, key=lambda each: each.rank)
            self._changed.notify()

    def stop_taking(self) -> None:
        with self._changed:
            self._is_taking = False
            self._changed.notify()

    def close(self) -> None:
        self.stop_taking()

    def _serve(self, at_once: int, work: Work, can_work: Callable[[], bool]) -> None:
        with self._changed:
            while self._is_taking:
                busy = {running.lane for running in self._running} - {None}
                place = next((waiting for waiting in self._waiting if waiting.lane not in busy), None)
                if place and len(self._running) < at_once and can_work():
                    self._waiting.remove(place)
                    self._running.add(place)
                    threading.Thread(target=self._do, args=(place, work), daemon=True).start()
                else:
                    self._changed.wait(_RETRY_SECONDS if place else None)

    def _do(self, place: Place, work: Work) -> None:
        is_finished = True
        try:
            is_finished = work(place.run_id)
        finally:
            with self._changed:
                self._running.remove(place)
                if not is_finished:
                    self.announce(place)
                self._changed.notify()


class SharedQueue:
    is_shared = True

    def __init__(self, engine: Engine) -> None:
        from counterexample.serving.work_queue import WorkQueue

        self._queue = WorkQueue(engine, "runs")

    def start(self, at_once: int, work: Work, can_work: Callable[[], bool]) -> None:
        self._queue.start(at_once, lambda payload: work(payload["run_id"]), can_work)

    def store(self, connection: Connection, place: Place) -> None:
        self._queue.put(connection, {"run_id": place.run_id}, -place.rank, place.lane)

    def announce(self, place: Place) -> None:
        self._queue.wake()

    def stop_taking(self) -> None:
        self._queue.stop_taking()

    def close(self) -> None:
        self._queue.close()
