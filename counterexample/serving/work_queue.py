"""Work that replicas share, in Procrastinate on PostgreSQL. It needs the `postgres` extra.

The queue, its order, locks and heartbeats are Procrastinate's. Its own worker is not used: that stops when the database
restarts, and cannot hold off while a replica's sandboxes are down. Work is done at least once, so whoever does it must
guard against a replica that was taken for dead and is not.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from procrastinate.connector import BaseConnector
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from psycopg.errors import ForeignKeyViolation, UniqueViolation
from psycopg.types.json import Jsonb
from sqlalchemy import Connection, Engine, inspect, text

from counterexample import settings
from counterexample.errors import Unavailable
from counterexample.serving.database import lock, transaction

Payload = dict[str, Any]

_POLL_SECONDS = 0.2
_BEATS_TO_A_TAKE_OVER = 10
_FORGOTTEN_SECONDS = 3600
_AT_ONCE = datetime(2000, 1, 1, tzinfo=UTC)  # whatever the clocks say

_log = logging.getLogger(__name__)


class WorkQueue:
    def __init__(self, engine: Engine, name: str) -> None:
        """Raises Unavailable, or InvalidInput for a bad setting."""
        self._engine = engine
        self._name = name
        self._silent_seconds = settings.number("TAKEOVER_SECONDS", 15, 1, 600)
        self._worker = 0
        # By job and attempt: None while it is being done, and then whether it is finished.
        self._held: dict[tuple[int | None, int], bool | None] = {}
        self._news = threading.Event()
        self._is_taking = True
        self._closing = threading.Event()
        self._closed = threading.Event()
        self._beat_at = self._in_touch_since = 0.0
        install(engine)

    def put(self, connection: Connection, payload: Payload, priority: int = 0, lane: str | None = None) -> None:
        """As part of the caller's transaction. The jobs of one lane are done one at a time."""
        job = Job(
            queue=self._name,
            task_name=self._name,
            task_kwargs=payload,
            priority=priority,
            lock=lane,
            queueing_lock=None,
        )
        JobManager(_Connector(connection)).defer_job(job)

    def waiting(self, connection: Connection) -> int:
        query = text("SELECT count(*) FROM procrastinate_jobs WHERE queue_name = :name AND status = 'todo'")
        return int(connection.execute(query, {"name": self._name}).scalar_one())

    @property
    def is_idle(self) -> bool:
        return not self._held

    def wake(self) -> None:
        self._news.set()

    def start(self, at_once: int, do: Callable[[Payload], bool], can_work: Callable[[], bool] = lambda: True) -> None:
        """`do` is called on a thread of its own. If it returns False, the job goes back to its place in the queue."""
        threading.Thread(target=self._serve, args=(at_once, do, can_work), daemon=True).start()

    def stop_taking(self) -> None:
        self._is_taking = False

    def close(self, seconds: float = 5) -> None:
        """Gives back whatever is unfinished. If the database is down, the others take it over later."""
        self._closing.set()
        self._news.set()
        self._closed.wait(seconds)

    def _serve(self, at_once: int, do: Callable[[Payload], bool], can_work: Callable[[], bool]) -> None:
        with asyncio.Runner() as runner:
            self._await = runner.run
            while not self._closed.is_set():
                self._news.clear()
                try:
                    self._keep_house()
                    while self._has_room(at_once) and can_work() and (job := self._fetch()):
                        self._held[job.id, job.attempts] = None
                        threading.Thread(target=self._do, args=(job, do), daemon=True).start()
                except Exception as error:
                    if self._in_touch_since:
                        _log.warning(
                            "the queue is out of reach: %s",
                            getattr(error.__cause__, "orig", error),
                            exc_info=not isinstance(error, Unavailable),
                        )
                    self._beat_at = self._in_touch_since = 0.0
                self._news.wait(_POLL_SECONDS)

    def _has_room(self, at_once: int) -> bool:
        return self._is_taking and not self._closing.is_set() and len(self._held) < at_once

    def _do(self, job: Job, do: Callable[[Payload], bool]) -> None:
        is_finished = False
        try:
            is_finished = do(job.task_kwargs)
        except Exception:
            _log.exception("job %s failed, and goes back to the queue", job.id)
            self._closing.wait(self._silent_seconds)
        self._held[job.id, job.attempts] = is_finished
        self._news.set()

    def _fetch(self) -> Job | None:
        try:
            with self._manager() as manager:
                return self._await(manager.fetch_job([self._name], self._worker))
        except Unavailable as error:
            cause = getattr(error.__cause__, "orig", None)
            if isinstance(cause, UniqueViolation):  # another replica has just taken a job of the same lane
                return None
            if isinstance(cause, ForeignKeyViolation):  # we were silent for so long that we were forgotten
                self._worker = 0
            raise

    def _keep_house(self) -> None:
        now, is_closing = time.monotonic(), self._closing.is_set()
        is_due = now - self._beat_at > self._silent_seconds / _BEATS_TO_A_TAKE_OVER
        held = self._held.copy()
        if not (is_due or is_closing or any(each is not None for each in held.values())):
            return
        with self._manager(alone=True) as manager:
            worker = self._worker or self._await(manager.register_worker())
            self._await(manager.update_heartbeat(worker))
            # Only what is still ours. One that we do not hold was fetched as the connection broke.
            for job in manager.list_jobs(queue=self._name, status=Status.DOING.value, worker_id=worker):
                is_finished = held.get((job.id, job.attempts), False)
                if is_finished:
                    self._await(manager.finish_job(job, Status.SUCCEEDED, delete_job=True))
                elif is_finished is False or is_closing:
                    self._await(manager.retry_job(job, _AT_ONCE))
            if is_closing:
                self._await(manager.unregister_worker(worker))
            # After the database was away everyone looks dead, so the others get time to come back.
            elif is_due and self._in_touch_since and now - self._in_touch_since > self._silent_seconds:
                self._take_over(manager)
        for key in (key for key, is_finished in held.items() if is_finished is not None):
            del self._held[key]
        was_away = time.monotonic() - self._beat_at > self._silent_seconds / 2
        self._worker, self._in_touch_since = worker, time.monotonic() if was_away else self._in_touch_since
        self._beat_at = now if is_due else self._beat_at
        if is_closing:
            self._closed.set()

    def _take_over(self, manager: JobManager) -> None:
        for job in self._await(
            manager.get_stalled_jobs(queue=self._name, seconds_since_heartbeat=self._silent_seconds)
        ):
            _log.warning("the replica that had job %s is silent, so it goes back to the queue", job.id)
            self._await(manager.retry_job(job, _AT_ONCE))
        self._await(manager.prune_stalled_workers(_FORGOTTEN_SECONDS))

    @contextmanager
    def _manager(self, *, alone: bool = False) -> Iterator[JobManager]:
        with transaction(self._engine) as connection:
            if alone:  # so that two replicas never both give back one job
                lock(connection, f"queue {self._name}")
            yield JobManager(_Connector(connection))


def install(engine: Engine) -> None:
    """Creates Procrastinate's tables, or applies the migrations that came with a newer release of it."""
    scripts = sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    is_behind = True
    while is_behind:  # a transaction for each, since some need the one before to be committed
        with transaction(engine) as connection:
            lock(connection, "schema")
            if not inspect(connection).has_table("procrastinate_migrations"):
                connection.execute(text("CREATE TABLE procrastinate_migrations (name TEXT PRIMARY KEY)"))
                if not inspect(connection).has_table("procrastinate_jobs"):
                    _apply(connection, SchemaManager.get_schema())
                _mark_applied(connection, scripts)
            applied = set(connection.scalars(text("SELECT name FROM procrastinate_migrations")))
            missing = [script for script in scripts if script.name not in applied]
            if is_behind := bool(missing):
                _apply(connection, missing[0].read_text())
                _mark_applied(connection, missing[:1])


def _apply(connection: Connection, script: str) -> None:
    connection.exec_driver_sql(script, execution_options={"no_parameters": True})


def _mark_applied(connection: Connection, scripts: list[Path]) -> None:
    connection.execute(
        text("INSERT INTO procrastinate_migrations VALUES (:name)"), [{"name": script.name} for script in scripts]
    )


class _Connector(BaseConnector):
    """Runs Procrastinate's queries in a transaction of ours, so that a job is stored with its run or not at all."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_all(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        result = self._connection.exec_driver_sql(
            query, {name: _adapted(argument) for name, argument in arguments.items()}
        )
        return [dict(row) for row in result.mappings()] if result.returns_rows else []

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return self.execute_query_all(query, **arguments)[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)


def _adapted(value: object) -> object:
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_adapted, value))
    return Jsonb(value) if isinstance(value, dict) else value
