"""The queue and its workers. The database has all that was accepted, so the queue itself can be lost."""

import logging
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from queue import Queue

from counterexample.errors import Overloaded, Unavailable
from counterexample_sandbox.judge0 import callbacks, fields
from counterexample_sandbox.judge0.destinations import Destinations
from counterexample_sandbox.judge0.judging import Judge
from counterexample_sandbox.judge0.seats import Seats
from counterexample_sandbox.judge0.settings import Settings
from counterexample_sandbox.judge0.store import INPUTS, OWN_INPUTS, Store
from counterexample_sandbox.judge0.submissions import Result, Status, Submission
from counterexample_sandbox.languages.builds import Build

CALLBACK_THREADS = 16
_CHORES_SECONDS = 1.0
_RETRY_SECONDS = 0.5
_TRIES = 3
_TURN_SECONDS = 5
_SIGNAL_LEAD_SECONDS = 0.25
_TERMINATED = 128 + signal.SIGTERM

_log = logging.getLogger(__name__)


@dataclass
class Job:
    """Submissions of one program. It takes one place in the queue, and is compiled once for each turn."""

    tokens: list[str]
    done: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.left = deque(self.tokens)


class Dispatcher:
    def __init__(self, settings: Settings, store: Store, judge: Judge, destinations: Destinations) -> None:
        self.running: set[str] = set()
        self.working = self.failed = 0
        self._settings = settings
        self._store = store
        self._judge = judge
        self._destinations = destinations
        self._waiting = deque[Job]()
        self._callbacks = Queue[str]()
        self._admission = threading.Lock()
        self._changed = threading.Condition()
        self._is_draining = threading.Event()
        self._stopped = threading.Event()

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def start(self) -> None:
        self._seats = Seats(self._store.lock_file)
        self._take_over(self._seats.ours)
        for loop in [self._work] * self._settings.count + [self._call_back] * CALLBACK_THREADS + [self._do_chores]:
            threading.Thread(target=loop, daemon=True).start()

    def check_room(self, jobs: int) -> None:
        if not self._has_room(self.waiting, jobs):
            raise Overloaded("queue is full")

    def submit(self, groups: Sequence[Sequence[Submission]]) -> list[Job]:
        """Returns once they are stored."""
        jobs = [Job([each.token for each in group]) for group in groups]
        with self._admission:
            self.check_room(len(jobs))
            self._store.add(groups, self._seats.ours)
            self._enqueue(jobs)
        return jobs

    def wait_for(self, job: Job) -> None:
        job.done.wait()

    def begin_draining(self) -> None:
        self._is_draining.set()

    def drain(self, deadline: float) -> None:
        """Waits until all that was accepted has run and called back, or until that moment of the monotonic clock."""
        while (self._waiting or self.working or self._callbacks.unfinished_tasks) and time.monotonic() < deadline:
            time.sleep(0.02)

    def stop(self) -> None:
        """No result is stored after this: a run that the shutdown kills must run again, and not be blamed."""
        self._stopped.set()

    def _has_room(self, waiting: int, jobs: int) -> bool:
        # A job that an idle worker is about to take is not waiting.
        return max(0, waiting - (self._settings.count - self.working)) + jobs <= self._settings.max_queue_size

    def _enqueue(self, jobs: list[Job]) -> None:
        with self._changed:
            self._waiting += jobs
            self._changed.notify(len(jobs))

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                self.working += 1
                job = self._waiting.popleft()
            try:
                self._take_a_turn(job)
            except Exception:
                _log.exception("a submission is left for the next start")
                job.left.popleft()
            with self._changed:
                self.working -= 1
                if job.left:
                    self._waiting.append(job)
                else:
                    job.done.set()

    def _take_a_turn(self, job: Job) -> None:
        """A job of many inputs goes to the back of the queue now and then, so that it holds up no other."""
        prepared, program, began = None, None, time.monotonic()
        while job.left and not (time.monotonic() - began > _TURN_SECONDS and self.waiting):
            token = job.left[0]
            self._begin(token)
            try:
                wanted = OWN_INPUTS if program else INPUTS  # the source and its archive are read once
                if submission := self._persistently(partial(self._store.get, token, wanted)):
                    submission.program = program = program or submission.program
                    prepared = self._judge_fairly(submission, prepared)
                    self._finish(submission)
            finally:
                self.running.discard(token)
            job.left.popleft()

    def _begin(self, token: str) -> None:
        self.running.add(token)

    def _judge_fairly(self, submission: Submission, prepared: Build | Result | None) -> Build | Result | None:
        """Tries again after a fault of ours, and after a SIGTERM that was meant for the server and reached the run."""
        for attempt in range(_TRIES):
            self._stopped.wait(attempt * _RETRY_SECONDS)
            was_draining = self._is_draining.is_set()
            try:
                prepared = prepared or self._judge.prepare(submission.program)
                result = self._judge.run(submission, prepared) if isinstance(prepared, Build) else prepared
            except Exception as error:
                _log.exception("submission %s failed", submission.token)
                result = Result(Status.INTERNAL_ERROR, message=f"a fault in the server ({type(error).__name__})")
            submission.result = result
            # The run may get the signal a moment before we do.
            lead = _SIGNAL_LEAD_SECONDS if result.end_signal == signal.SIGTERM or result.exit_code == _TERMINATED else 0
            was_hit = result.status is not Status.ACCEPTED and not was_draining and self._is_draining.wait(lead)
            if not (was_hit or result.status is Status.INTERNAL_ERROR):
                break
            prepared = None
        return prepared

    def _finish(self, submission: Submission) -> None:
        submission.finished_at = time.time()
        self._store_result(submission)
        self.failed += submission.result.status is Status.INTERNAL_ERROR

    def _store_result(self, submission: Submission) -> None:
        self._persistently(partial(self._store.finish, submission))
        if submission.callback_state:
            self._callbacks.put(submission.token)

    def _call_back(self) -> None:
        while True:
            self._deliver(self._callbacks.get())
            self._callbacks.task_done()

    def _deliver(self, token: str) -> None:
        terms = self._destinations, self._settings.callbacks_max_tries, self._settings.callbacks_timeout
        try:
            if submission := self._persistently(partial(self._store.get, token, fields.DEFAULT)):
                self._persistently(partial(self._store.called_back, token, callbacks.deliver(submission, *terms)))
        except Exception:
            _log.exception("the callback of %s failed", token)

    def _do_chores(self) -> None:
        while not self._stopped.is_set():
            try:
                self._adopt_orphans()
                self._store.expire(time.time() - self._settings.counterexample_keep_seconds)
            except Exception as error:
                _log.error("%r", error)
            self._stopped.wait(_CHORES_SECONDS)

    def _adopt_orphans(self) -> None:
        for seat in self._store.seats_with_work():
            with self._seats.if_vacant(seat) as is_vacant:
                if is_vacant:
                    self._take_over(seat)

    def _take_over(self, seat: int) -> None:
        for (_, has_run), rows in groupby(self._store.take_over(seat, self._seats.ours), lambda row: (row[0], row[2])):
            tokens = [token for _, token, _ in rows]
            if has_run:
                for token in tokens:
                    self._callbacks.put(token)
            else:
                self._enqueue([Job(tokens)])

    def _persistently(self, action: Callable[[], Submission | None]) -> Submission | None:
        """A full disk delays a result, and does not lose it."""
        while not self._stopped.is_set():
            try:
                return action()
            except Unavailable as error:
                _log.error("%s; trying again", error)
                self._stopped.wait(_RETRY_SECONDS)
        return None
