"""Streams of events. A run in this process wakes its own followers, and one query serves all who follow the others."""

import threading
import time
from collections.abc import Callable, Collection, Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from counterexample.errors import NotFound, Unavailable
from counterexample.serving.database import DatabaseDown
from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.runs.store import Store

_POLL_SECONDS = 0.1
_POLLS_TO_A_SWEEP = 10
_WANTED_SECONDS = 0.5


@dataclass
class _News:
    changed: threading.Condition = field(default_factory=threading.Condition)
    followers: int = 0
    sequence: int = 0
    is_over: bool = False
    is_deleted: bool = False


class Followers:
    def __init__(self, store: Store, running_here: Container[str], sweep: Callable[[], None]) -> None:
        """`sweep` ends the runs that no orchestrator will finish."""
        self._store = store
        self._running_here = running_here
        self._sweep = sweep
        self._news: dict[str, _News] = {}
        self._lock = threading.Condition()
        self._is_closed = False
        threading.Thread(target=self._poll, daemon=True).start()

    def follow(self, run_id: str, after: int, wanted: Callable[[], bool]) -> Iterator[Event]:
        """The stored events, and then each new one, until the last or until they are no longer wanted."""
        with self._subscribed(run_id) as news:
            with suppress(DatabaseDown):
                self._look([run_id])
            while wanted():
                with news.changed:
                    if not (news.sequence > after or news.is_over or self._is_closed):
                        news.changed.wait(_WANTED_SECONDS)
                    sequence, is_over = news.sequence, news.is_over
                if news.is_deleted:
                    raise NotFound(f"run {run_id} has been deleted")
                events = self._fetch(run_id, after) if sequence > after else []
                for event in events:
                    after, is_over = event.sequence, is_over or event.HasField("ended")
                    yield event
                if is_over and after >= sequence:
                    return
                if self._is_closed:
                    raise Unavailable(f"the orchestrator is shutting down; run {run_id} can be followed on another")

    def publish(self, run_id: str, sequence: int, is_over: bool, is_deleted: bool = False) -> None:
        if (news := self._news.get(run_id)) and (sequence > news.sequence or is_over):
            with news.changed:
                news.sequence, news.is_over = max(sequence, news.sequence), is_over or news.is_over
                news.is_deleted = is_deleted
                news.changed.notify_all()

    def close(self, seconds: float = 1) -> None:
        """Ends every stream, after what is stored has been sent."""
        with self._lock:
            self._is_closed = True
            for news in self._news.values():
                with news.changed:
                    news.changed.notify_all()
            self._lock.notify_all()
            self._lock.wait_for(lambda: not self._news, seconds)

    def _fetch(self, run_id: str, after: int) -> list[Event]:
        try:
            events = self._store.events(run_id, after)
            if not events:
                self._look([run_id])
            return events
        except DatabaseDown:
            time.sleep(_WANTED_SECONDS)
            return []

    @contextmanager
    def _subscribed(self, run_id: str) -> Iterator[_News]:
        with self._lock:
            news = self._news.setdefault(run_id, _News())
            news.followers += 1
            self._lock.notify_all()
        try:
            yield news
        finally:
            with self._lock:
                news.followers -= 1
                if not news.followers:
                    del self._news[run_id]
                    self._lock.notify_all()

    def _look(self, run_ids: Collection[str]) -> None:
        found = self._store.progress(run_ids)
        for run_id in run_ids:
            self.publish(run_id, *found.get(run_id, (0, True)), is_deleted=run_id not in found)

    def _poll(self) -> None:
        polls = 0
        while not self._is_closed:
            time.sleep(_POLL_SECONDS)
            with self._lock:
                self._lock.wait_for(lambda: self._news or self._is_closed)
                elsewhere = [listener for listener in self._news if listener not in self._running_here]
            if elsewhere:
                polls += 1
                with suppress(Unavailable):
                    if polls % _POLLS_TO_A_SWEEP == 0:
                        self._sweep()
                    self._look(elsewhere)
