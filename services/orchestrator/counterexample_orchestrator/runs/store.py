"""Runs and their events in the database. Several orchestrators may share one."""

import re
import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Engine, delete, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from counterexample.errors import InvalidInput, NotFound, NotReady, Unavailable
from counterexample.remedies import Remedy, advised_in
from counterexample.serving.database import lock, rows_of, transaction
from counterexample.serving.work_queue import WorkQueue
from counterexample.v1 import report_pb2
from counterexample.v1.events_pb2 import Event, RunEnded, RunQueued, RunRestarted, RunStarted
from counterexample.v1.models_pb2 import ModelUsage
from counterexample.v1.orchestrator_pb2 import ListRunsRequest, ListRunsResponse, RunSummary, StartRunRequest
from counterexample_orchestrator.runs.calibration import CalibrationData
from counterexample_orchestrator.runs.costs import fill_in_costs
from counterexample_orchestrator.runs.counterexamples import Counterexamples
from counterexample_orchestrator.runs.deleting import delete_run, expire_runs
from counterexample_orchestrator.runs.idempotency import Fingerprint, check_is_new
from counterexample_orchestrator.runs.kept_replies import KeptReplies
from counterexample_orchestrator.runs.ledger import ABANDONED_SECONDS, Ledger, give_up_on_calls
from counterexample_orchestrator.runs.listing import counts_around, note_for_lists, page_of_runs
from counterexample_orchestrator.runs.places import Capacity, check_room, take_place
from counterexample_orchestrator.runs.rate_limits import RateLimits
from counterexample_orchestrator.runs.schema import events, requests, run_queue, runs
from counterexample_orchestrator.runs.sessions import Sessions
from counterexample_orchestrator.runs.tokens import Tokens
from counterexample_orchestrator.runs.usage import note_usage, usage_by_model

CANCELLED = RunEnded(
    state=report_pb2.RUN_STATE_CANCELLED, verdict=report_pb2.VERDICT_INCONCLUSIVE, explanation="the run was cancelled"
)
SHUT_DOWN = RunEnded(
    state=report_pb2.RUN_STATE_CANCELLED,
    verdict=report_pb2.VERDICT_INCONCLUSIVE,
    stop_reason=report_pb2.STOP_REASON_SHUTDOWN,
    explanation=f"the server was stopped before the run ended; {Remedy.RESUME}",
)

_RUNNING = report_pb2.RUN_STATE_RUNNING
_counted = events.alias()
_LAST = select(func.max(_counted.c.sequence)).where(_counted.c.run_id == runs.c.id).scalar_subquery()


class AlreadyEnded(Exception):
    """Another orchestrator took the run for abandoned, and ended it or took it over."""


class Turn(NamedTuple):
    """What an orchestrator needs to know as it takes a run from the queue."""

    # From 1; higher for a run that was broken off, and then `setback` says why.
    beginning: int
    setback: str
    owner: str
    resumes: list[str]
    last_sequence: int
    accepted_at: float
    is_cancelled: bool


def new_run_id() -> str:
    return secrets.token_hex(6)


class Store:
    def __init__(self, engine: Engine) -> None:
        self.ledger = Ledger.from_settings(engine)
        self.calibration = CalibrationData(engine)
        self.counterexamples = Counterexamples(engine)
        self.kept_replies = KeptReplies(engine)
        self.rate_limits = RateLimits(engine)
        self.sessions = Sessions(engine)
        self.tokens = Tokens(engine, self.ledger)
        self._engine = engine

    @property
    def location(self) -> str:
        url = self._engine.url.set(query={})
        return (url.database or "") if url.get_backend_name() == "sqlite" else url.render_as_string()

    def create(self, started: RunStarted, request: StartRunRequest | None = None, owner: str = "") -> str:
        """A run that is in no queue. One that keeps its request can be resumed."""
        with transaction(self._engine) as connection:
            _insert_run(connection, run_id := new_run_id(), started, request, owner)
            _insert_request(connection, run_id, started, request, None)
        return run_id

    def check_is_new(self, fingerprint: Fingerprint | None) -> None:
        """Raises AlreadyStarted."""
        if fingerprint:
            with transaction(self._engine) as connection:
                check_is_new(connection, fingerprint)

    def check_room(self, caller: str, capacity: Capacity) -> None:
        """For a quick refusal, before any work goes into the request."""
        with transaction(self._engine) as connection:
            check_room(connection, caller, capacity)

    def accept(
        self,
        run_id: str,
        started: RunStarted,
        request: StartRunRequest | None,
        owner: str,
        caller: str,
        fingerprint: Fingerprint | None,
        capacity: Capacity,
        queue: WorkQueue,
        must_wait: bool,
    ) -> int:
        """Stores the run with its place, and returns how many were waiting. Raises QueueFull or AlreadyStarted."""
        with transaction(self._engine) as connection:
            _insert_run(connection, run_id, started, request, owner)
            lock(connection, "admission")
            check_is_new(connection, fingerprint)
            _insert_request(connection, run_id, started, request, fingerprint)
            waiting = take_place(connection, queue, run_id, caller, capacity)
            if must_wait or waiting:
                _insert(connection, Event(run_id=run_id, sequence=2, queued=RunQueued(waiting=waiting)))
        return waiting

    def begin(self, run_id: str) -> Turn | None:
        """None if the run has ended. Otherwise it is ours: whoever had it finds the next event's number taken."""
        its_place = run_queue.c.job == run_id
        claim = update(run_queue).where(its_place).values(is_waiting=False, beginnings=run_queue.c.beginnings + 1)
        first_event = (events.c.run_id == runs.c.id) & (events.c.sequence == 1)
        about = select(runs, events.c.payload, _LAST.label("last")).join(events, first_event).where(runs.c.id == run_id)
        with transaction(self._engine) as connection:
            if not (place := connection.execute(claim.returning(run_queue.c.beginnings, run_queue.c.setback)).first()):
                return None
            run = connection.execute(about).one()
            last, setback = run.last, place.setback or "its orchestrator was lost"
            if place.beginnings > 1:
                last += 1
                _insert(connection, Event(run_id=run_id, sequence=last, restarted=RunRestarted(reason=setback)))
                connection.execute(update(run_queue).where(its_place), {"setback": None})
                give_up_on_calls(connection, run_id)
        resumes = list(Event.FromString(run.payload).started.resumes)
        return Turn(place.beginnings, setback, run.owner, resumes, last, run.started_at, run.cancel_requested)

    def set_back(self, run_id: str, beginning: int, reason: str) -> None:
        """It waits again, unless it has already had another turn."""
        with transaction(self._engine) as connection:
            its_place = update(run_queue).filter_by(job=run_id, beginnings=beginning)
            connection.execute(its_place, {"is_waiting": True, "setback": reason})

    def waiting(self) -> int:
        return int(rows_of(self._engine, select(func.count()).where(run_queue.c.is_waiting))[0][0])

    def last_resumption(self, run_id: str) -> tuple[str, StartRunRequest | None]:
        """Or the run itself; and its request, if it may still be resumed."""
        with transaction(self._engine) as connection:
            while later := connection.scalar(select(requests.c.run_id).where(requests.c.resumes == run_id)):
                run_id = later
            payload = connection.scalar(select(requests.c.payload).where(requests.c.run_id == run_id))
        return run_id, StartRunRequest.FromString(payload) if payload else None

    def kept_request(self, run_id: str) -> StartRunRequest | None:
        with transaction(self._engine) as connection:
            payload = connection.scalar(select(requests.c.kept).where(requests.c.run_id == run_id))
        return StartRunRequest.FromString(payload) if payload else None

    def owner_of(self, run_id: str) -> str:
        with transaction(self._engine) as connection:
            return str(connection.execute(select(runs.c.owner).where(runs.c.id == run_id)).scalar_one())

    def last_heartbeat(self, run_id: str) -> float:
        with transaction(self._engine) as connection:
            return float(connection.execute(select(runs.c.heartbeat_at).where(runs.c.id == run_id)).scalar_one())

    def append(self, event: Event) -> None:
        """Storing the same event again changes nothing."""
        try:
            with transaction(self._engine) as connection:
                if event.HasField("ended"):
                    _end(connection, event)
                _insert(connection, event)
                note_usage(connection, event)
                note_for_lists(connection, event, self.ledger.daily_cap)
        except AlreadyEnded:
            stored = select(events.c.payload).filter_by(run_id=event.run_id, sequence=event.sequence)
            if [Event.FromString(payload) for (payload,) in rows_of(self._engine, stored)] != [event]:
                raise

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        query = select(events.c.payload).where(events.c.run_id == run_id, events.c.sequence > min(after, 2**31 - 1))
        with transaction(self._engine) as connection:
            stored = [Event.FromString(payload) for payload in connection.scalars(query.order_by(events.c.sequence))]
            fill_in_costs(connection, stored)
        return stored

    def history(self, run_id: str) -> list[Event]:
        """The events of all that the run carried on, oldest first, and then its own."""
        own = self.events(run_id)
        return [*(event for earlier in own[0].started.resumes for event in self.events(earlier)), *own]

    def progress(self, run_ids: Collection[str]) -> dict[str, tuple[int, bool]]:
        """For each that exists: the number of its last event, and whether it has ended."""
        rows = rows_of(self._engine, select(runs.c.id, _LAST, runs.c.state).where(runs.c.id.in_(run_ids)))
        return {run_id: (last, state != _RUNNING) for run_id, last, state in rows}

    def has_ended(self, run_id: str) -> bool:
        with transaction(self._engine) as connection:
            return bool(connection.scalar(select(runs.c.state).where(runs.c.id == run_id)) != _RUNNING)

    def resolve(self, prefix: str, owner: str = "") -> str:
        """Given an owner, no one else's run exists."""
        if not prefix:
            raise InvalidInput("the run id is empty")
        found: list[str] = []
        if re.fullmatch("[0-9a-f]{1,32}", prefix := prefix.lower()):
            # LIKE would use no index.
            query = select(runs.c.id).where(runs.c.id.between(prefix, prefix + "f" * 32)).limit(2)
            with transaction(self._engine) as connection:
                found += connection.scalars(query.where(runs.c.owner == owner) if owner else query)
        if len(found) > 1:
            raise InvalidInput(f"several runs have an id that starts with {prefix}; give more of it")
        if not found:
            raise NotFound(f"there is no run {prefix[:40]!r}; `counterexample runs` lists them")
        return found[0]

    def page(
        self, size: int, token: str, wanted: ListRunsRequest | None = None, owner: str = ""
    ) -> tuple[list[RunSummary], str]:
        """Newest first, with the token of the next page."""
        return page_of_runs(self._engine, size, token, wanted or ListRunsRequest(), owner)

    def counts_around(self, size: int, wanted: ListRunsRequest, owner: str) -> ListRunsResponse:
        return counts_around(self._engine, size, wanted, owner)

    def resumed_by(self, run_id: str) -> str:
        with transaction(self._engine) as connection:
            return connection.scalar(select(requests.c.run_id).where(requests.c.resumes == run_id)) or ""

    def usage(self, day: str = "") -> list[ModelUsage]:
        return usage_by_model(self._engine, day)

    def cap_has_stopped_calls(self) -> bool:
        """Says whether the daily cap, as it now stands, has refused a call since midnight UTC."""
        midnight = time.time() // 86_400 * 86_400
        refused = select(runs.c.id).where(
            runs.c.refused_at_cap >= self.ledger.daily_cap, runs.c.heartbeat_at >= midnight
        )
        return bool(rows_of(self._engine, refused.limit(1)))

    def delete(self, run_id: str) -> list[str]:
        return delete_run(self._engine, run_id)

    def expire(self, ended_before: float) -> int:
        return expire_runs(self._engine, ended_before)

    def is_up(self) -> bool:
        with suppress(Unavailable):
            return bool(rows_of(self._engine, select(1)))
        return False

    def request_cancel(self, run_id: str, ended: RunEnded = CANCELLED) -> None:
        """A run that is waiting ends at once."""
        with transaction(self._engine) as connection:
            connection.execute(update(runs).where(runs.c.id == run_id), {"cancel_requested": True})
        self._end_each(ended, runs.c.id.in_(select(run_queue.c.job).filter_by(job=run_id, is_waiting=True)))

    def heartbeat(self, run_ids: Collection[str]) -> list[str]:
        """Says that these runs are alive, and returns those that someone has asked to cancel."""
        with transaction(self._engine) as connection:
            alive = update(runs).where(runs.c.id.in_(run_ids), runs.c.state == _RUNNING)
            connection.execute(alive, {"heartbeat_at": time.time()})
            return list(connection.scalars(select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.cancel_requested)))

    def end_abandoned(self, spared: Collection[str], known_dead: str = "") -> None:
        is_silent = runs.c.heartbeat_at < time.time() - ABANDONED_SECONDS
        will_be_taken_over = runs.c.id.in_(select(run_queue.c.job).where(run_queue.c.owner.is_(None)))
        ended = RunEnded(
            state=report_pb2.RUN_STATE_FAILED,
            verdict=report_pb2.VERDICT_INCONCLUSIVE,
            explanation=f"the orchestrator stopped before the run ended; {Remedy.RESUME}",
        )
        self._end_each(ended, is_silent | (runs.c.id == known_dead), runs.c.id.not_in(spared), ~will_be_taken_over)

    def _end_each(self, ended: RunEnded, *which: ColumnElement[bool]) -> None:
        for run_id, sequence in rows_of(self._engine, select(runs.c.id, _LAST).where(runs.c.state == _RUNNING, *which)):
            with suppress(AlreadyEnded):
                remedies = advised_in([ended.explanation])
                self.append(Event(run_id=run_id, sequence=sequence + 1, ended=ended, remedies=remedies))


def _insert_run(
    connection: Connection, run_id: str, started: RunStarted, request: StartRunRequest | None, owner: str
) -> None:
    now = time.time()
    name = started.solution_name.replace("\0", "\N{REPLACEMENT CHARACTER}")  # PostgreSQL's text has no NUL
    row = {"id": run_id, "started_at": now, "solution_name": name, "state": _RUNNING, "owner": owner}
    row |= {"title": started.title, "folded_names": f"{name}\n{started.title}".casefold()}
    if request:
        row |= {"job": request.WhichOneof("job") or "", "replayed": request.HasField("replay")}
    connection.execute(insert(runs), {**row, "verdict": 0, "heartbeat_at": now, "cancel_requested": False})
    _insert(connection, Event(run_id=run_id, sequence=1, started=started))


def _insert_request(
    connection: Connection,
    run_id: str,
    started: RunStarted,
    request: StartRunRequest | None,
    fingerprint: Fingerprint | None,
) -> None:
    if not request:
        return
    earlier, payload = started.resumes[-1] if started.resumes else None, request.SerializeToString()
    row = {"run_id": run_id, "resumes": earlier, "payload": payload, "kept": payload if request.keep_request else None}
    if earlier and not connection.scalar(select(runs.c.id).where(runs.c.id == earlier)):
        raise NotFound(f"run {earlier} has just been deleted")
    try:
        connection.execute(insert(requests), row | (fingerprint._asdict() if fingerprint else {}))
    except IntegrityError:
        raise NotReady(f"run {earlier} has just been resumed by someone else") from None
    if earlier:
        _forget_request(connection, earlier)


def _end(connection: Connection, event: Event) -> None:
    connection.execute(delete(run_queue).where(run_queue.c.job == event.run_id))  # first, as `begin` locks it first
    ended = {"state": event.ended.state, "verdict": event.ended.verdict, "heartbeat_at": time.time()}
    connection.execute(update(runs).where(runs.c.id == event.run_id), ended)
    give_up_on_calls(connection, event.run_id)
    if event.ended.verdict != report_pb2.VERDICT_INCONCLUSIVE:
        _forget_request(connection, event.run_id)


def _forget_request(connection: Connection, run_id: str) -> None:
    """It may hold a whole project."""
    connection.execute(update(requests).where(requests.c.run_id == run_id), {"payload": None})


def _insert(connection: Connection, event: Event) -> None:
    if not event.HasField("time"):
        event.time.GetCurrentTime()
    row = {"run_id": event.run_id, "sequence": event.sequence, "payload": event.SerializeToString()}
    try:
        connection.execute(insert(events), row)
    except IntegrityError:
        raise AlreadyEnded from None
