"""Gives each run a thread, and sees to it that every run ends with an `ended` event."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from counterexample.errors import CounterexampleError, InvalidInput, NotReady, Overloaded, Unavailable
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event, RunEnded, RunStarted
from counterexample.v1.orchestrator_pb2 import ListRunsRequest, RunSummary, StartRunRequest
from counterexample_orchestrator.runs import reports
from counterexample_orchestrator.runs.run import Cancelled, Run
from counterexample_orchestrator.runs.store import AlreadyEnded, Store

MAX_RUNS_AT_ONCE = 32

_HEARTBEAT_SECONDS = 1.0
_POLL_SECONDS = 0.2  # for a run that another process owns
_CANCEL_SECONDS = 10
_SILENT_SECONDS = 3.0  # a run that someone wants to resume is given up after this

_log = logging.getLogger(__name__)

Job = Callable[[Run], RunEnded]


class Supervisor:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._live: dict[str, Run] = {}
        self._news = threading.Condition()
        self._editions = 0
        self._stopping = threading.Event()
        threading.Thread(target=self._beat, daemon=True).start()

    def start(self, started: RunStarted, job: Job, request: StartRunRequest | None = None, owner: str = "") -> str:
        with self._news:
            if self._stopping.is_set():
                raise Unavailable("the orchestrator is shutting down")
            if len(self._live) >= MAX_RUNS_AT_ONCE:
                raise Overloaded(f"{MAX_RUNS_AT_ONCE} runs are already in progress; try again when one has ended")
            run_id = self.store.create(started, request, owner)
            run = Run(run_id, self.store, self._announce, list(started.resumes), owner)
            self._live[run.id] = run
        threading.Thread(target=self._carry_out, args=(run, job), daemon=True).start()
        return run.id

    def follow(self, run_id: str, after: int, wanted: Callable[[], bool]) -> Iterator[Event]:
        """The stored events, and then each new one, until the last or until they are no longer wanted."""
        while wanted():
            edition = self._editions
            run = self._live.get(run_id)
            is_over = not run and self._has_ended(run_id)
            # Every run's news wakes every follower, and most have nothing to fetch.
            for event in () if run and run.last_sequence <= after else self.store.events(run_id, after):
                after, is_over = event.sequence, is_over or event.HasField("ended")
                yield event
            if is_over:
                return
            with self._news:
                if edition == self._editions:
                    self._news.wait(_POLL_SECONDS)

    def cancel(self, run_id: str) -> None:
        if run := self._live.get(run_id):
            run.cancelled.set()
        else:
            self.store.request_cancel(run_id)
        deadline = time.monotonic() + _CANCEL_SECONDS
        for _ in self.follow(run_id, 0, lambda: time.monotonic() < deadline):
            pass

    def unfinished(self, run_id: str) -> tuple[StartRunRequest, list[Event]]:
        """For resuming: the request, and the events of the run and of all that it carried on, oldest first."""
        run_id, request = self.store.last_resumption(run_id)
        if not self._has_ended(run_id):
            # Should it be alive after all, its next event is refused, and that comes before any call is sent.
            beat = self.store.last_heartbeat(run_id)
            time.sleep(min(_SILENT_SECONDS, max(0.0, beat + _SILENT_SECONDS - time.time())))
            if run_id in self._live or beat != self.store.last_heartbeat(run_id):
                raise NotReady(f"run {run_id} is still going; follow it with `counterexample show {run_id} --wait`")
            self.store.end_abandoned(list(self._live), known_dead=run_id)
        if not request:
            raise NotReady(f"run {run_id} has nothing left to resume; `counterexample show {run_id}` has its result")
        own = self.store.events(run_id)
        return request, [*(event for earlier in own[0].started.resumes for event in self.store.events(earlier)), *own]

    def report(self, run_id: str) -> pb.Report:
        self.store.end_abandoned(list(self._live))
        return reports.fold(self.store.events(run_id))

    def page(
        self, size: int, token: str, wanted: ListRunsRequest | None = None, owner: str = ""
    ) -> tuple[list[RunSummary], str]:
        self.store.end_abandoned(list(self._live))
        return self.store.page(size, token, wanted, owner)

    def stop(self) -> None:
        with self._news:
            self._stopping.set()
            for run in self._live.values():
                run.cancelled.set()
            self._news.wait_for(lambda: not self._live, _CANCEL_SECONDS)

    def _has_ended(self, run_id: str) -> bool:
        self.store.end_abandoned(list(self._live))
        return self.store.has_ended(run_id)

    def _carry_out(self, run: Run, job: Job) -> None:
        try:
            run.record(Event(ended=self._ending(run, job)))
        except (AlreadyEnded, Unavailable) as error:
            _log.error("the end of run %s could not be stored: %r", run.id, error)
        finally:
            with self._news:
                del self._live[run.id]
            self._announce()

    def _ending(self, run: Run, job: Job) -> RunEnded:
        try:
            return job(run)
        except (Cancelled, AlreadyEnded):
            state, explanation = pb.RUN_STATE_CANCELLED, "the run was cancelled"
        except InvalidInput as error:
            return RunEnded(state=pb.RUN_STATE_REFUSED, explanation=str(error).encode(errors="replace").decode())
        except CounterexampleError as error:
            state, explanation = pb.RUN_STATE_FAILED, str(error)
        except Exception as error:
            _log.exception("run %s failed", run.id)
            state, explanation = pb.RUN_STATE_FAILED, f"a fault in Counterexample ({type(error).__name__}); see its log"
        # When all is being shut down, the sandbox may go first.
        if run.cancelled.is_set():
            state, explanation = pb.RUN_STATE_CANCELLED, "the run was cancelled"
        return RunEnded(state=state, verdict=pb.VERDICT_INCONCLUSIVE, explanation=explanation)

    def _announce(self) -> None:
        with self._news:
            self._editions += 1
            self._news.notify_all()

    def _beat(self) -> None:
        while not self._stopping.wait(_HEARTBEAT_SECONDS):
            if live := dict(self._live):
                with suppress(Unavailable):  # the run's own next event will report it
                    for run_id in self.store.heartbeat(list(live)):
                        live[run_id].cancelled.set()
