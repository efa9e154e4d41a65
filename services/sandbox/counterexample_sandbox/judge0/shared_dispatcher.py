"""The queue of servers that share a PostgreSQL database: any of them may run what another accepted."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import Connection, Engine

from counterexample.errors import Overloaded
from counterexample.serving.database import lock, patiently, transaction
from counterexample.serving.work_queue import Payload, WorkQueue
from counterexample_sandbox.judge0.destinations import Destinations
from counterexample_sandbox.judge0.dispatcher import CALLBACK_THREADS, Dispatcher, Job
from counterexample_sandbox.judge0.judging import Judge
from counterexample_sandbox.judge0.settings import Settings
from counterexample_sandbox.judge0.store import Store
from counterexample_sandbox.judge0.submissions import Submission

_NO_SEAT = -1  # work is left to do, and Procrastinate knows whose it is
_POLL_SECONDS = 0.1


class SharedDispatcher(Dispatcher):
    def __init__(
        self, settings: Settings, store: Store, judge: Judge, destinations: Destinations, engine: Engine
    ) -> None:
        super().__init__(settings, store, judge, destinations)
        self._engine = engine
        self._jobs, self._deliveries = WorkQueue(engine, "submissions"), WorkQueue(engine, "callbacks")
        self._clients_waiting = 0

    @property
    def waiting(self) -> int:
        with transaction(self._engine) as connection:
            return self._jobs.waiting(connection)

    def start(self) -> None:
        # While it drains, it takes more only for the sake of its own clients.
        self._jobs.start(
            self._settings.count, self._do, lambda: not self._is_draining.is_set() or self._clients_waiting > 0
        )
        self._deliveries.start(CALLBACK_THREADS, self._deliver_queued)
        threading.Thread(target=self._do_chores, daemon=True).start()

    def submit(self, groups: Sequence[Sequence[Submission]]) -> list[Job]:
        jobs = [Job([each.token for each in group]) for group in groups]

        def enqueue(connection: Connection) -> None:
            lock(connection, "submitting")
            if not self._has_room(self._jobs.waiting(connection), len(jobs)):
                raise Overloaded("queue is full")
            for job in jobs:
                self._jobs.put(connection, {"tokens": job.tokens})

        self._store.add(groups, _NO_SEAT, enqueue)
        self._jobs.wake()
        return jobs

    def wait_for(self, job: Job) -> None:
        with self._changed:
            self._clients_waiting += 1
        try:
            while patiently(partial(self._store.unfinished, job.tokens)):
                with self._changed:
                    self._changed.wait(_POLL_SECONDS)
        finally:
            with self._changed:
                self._clients_waiting -= 1

    def drain(self, deadline: float) -> None:
        """What has not begun stays in the queue, for another server or the next start."""
        while (self.working or not self._deliveries.is_idle) and time.monotonic() < deadline:
            time.sleep(0.02)

    def stop(self) -> None:
        super().stop()
        for queue in (self._jobs, self._deliveries):
            queue.close(seconds=2)

    def _do(self, payload: Payload) -> bool:
        with self._changed:
            self.working += 1
        try:
            job = Job(patiently(partial(self._store.unfinished, payload["tokens"])))
            self._take_a_turn(job)
            if job.left and not self._stopped.is_set():
                with transaction(self._engine) as connection:
                    self._jobs.put(connection, {"tokens": list(job.left)})
            return not self._stopped.is_set()
        finally:
            with self._changed:
                self.working -= 1
                self._changed.notify_all()

    def _begin(self, token: str) -> None:
        self._persistently(partial(self._store.mark_processing, token))

    def _store_result(self, submission: Submission) -> None:
        enqueue: Callable[[Connection], None] = partial(self._deliveries.put, payload={"token": submission.token})
        self._persistently(partial(self._store.finish, submission, enqueue if submission.callback_state else None))
        if submission.callback_state:
            self._deliveries.wake()

    def _deliver_queued(self, payload: Payload) -> bool:
        self._deliver(payload["token"])
        return not self._stopped.is_set()

    def _adopt_orphans(self) -> None:
        """The queue does this itself."""
