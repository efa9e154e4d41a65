"""Runs and their events in the database. Several orchestrators may share one."""

import re
import secrets
import time
from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Connection, Engine, func, insert, select, update
from sqlalchemy.exc import IntegrityError

from counterexample.errors import InvalidInput, NotFound, NotReady
from counterexample.serving.database import transaction
from counterexample.v1 import report_pb2
from counterexample.v1.events_pb2 import Event, RunEnded, RunStarted
from counterexample.v1.models_pb2 import ModelUsage
from counterexample.v1.orchestrator_pb2 import ListRunsRequest, RunSummary, StartRunRequest
from counterexample_orchestrator.runs.calibration import CalibrationData
from counterexample_orchestrator.runs.counterexamples import Counterexamples
from counterexample_orchestrator.runs.ledger import Ledger, give_up_on_calls
from counterexample_orchestrator.runs.listing import page_of_runs
from counterexample_orchestrator.runs.rate_limits import RateLimits
from counterexample_orchestrator.runs.schema import events, requests, runs
from counterexample_orchestrator.runs.usage import note_usage, usage_by_model

# A run whose orchestrator has been silent for this long has lost it.
ABANDONED_SECONDS = 20

_RUNNING = report_pb2.RUN_STATE_RUNNING


class AlreadyEnded(Exception):
    """Another orchestrator took the run for abandoned, and ended it."""


class Store:
    def __init__(self, engine: Engine) -> None:
        self.ledger = Ledger.from_settings(engine)
        self.calibration = CalibrationData(engine)
        self.counterexamples = Counterexamples(engine)
        self.rate_limits = RateLimits(engine)
        self._engine = engine

    @property
    def location(self) -> str:
        url = self._engine.url.set(query={})
        return (url.database or "") if url.get_backend_name() == "sqlite" else url.render_as_string()

    def create(self, started: RunStarted, request: StartRunRequest | None = None, owner: str = "") -> str:
        """A run that keeps its request can be resumed."""
        run_id, now = secrets.token_hex(6), time.time()
        row = {
            "id": run_id,
            "started_at": now,
            "solution_name": started.solution_name,
            "state": _RUNNING,
            "owner": owner,
        }
        if request:
            row |= {"job": request.WhichOneof("job") or "", "replayed": request.HasField("replay")}
        with transaction(self._engine) as connection:
            connection.execute(insert(runs), {**row, "verdict": 0, "heartbeat_at": now, "cancel_requested": False})
            _insert(connection, Event(run_id=run_id, sequence=1, started=started))
            if request:
                earlier = started.resumes[-1] if started.resumes else None
                payload = request.SerializeToString()
                stored = {"payload": payload, "kept": payload if request.keep_request else None}
                try:
                    connection.execute(insert(requests), {"run_id": run_id, "resumes": earlier, **stored})
                except IntegrityError:
                    raise NotReady(f"run {earlier} has just been resumed by someone else") from None
                _forget_request(connection, earlier)
        return run_id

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
        with transaction(self._engine) as connection:
            try:
                _insert(connection, event)
            except IntegrityError:
                raise AlreadyEnded from None
            note_usage(connection, event)
            if event.HasField("ended"):
                ended = {"state": event.ended.state, "verdict": event.ended.verdict}
                connection.execute(update(runs).where(runs.c.id == event.run_id), ended)
                give_up_on_calls(connection, event.run_id)
                if event.ended.verdict != report_pb2.VERDICT_INCONCLUSIVE:
                    _forget_request(connection, event.run_id)

    def events(self, run_id: str, after: int = 0) -> list[Event]:
        query = select(events.c.payload).where(events.c.run_id == run_id, events.c.sequence > min(after, 2**31 - 1))
        with transaction(self._engine) as connection:
            return [Event.FromString(payload) for payload in connection.scalars(query.order_by(events.c.sequence))]

    def has_ended(self, run_id: str) -> bool:
        with transaction(self._engine) as connection:
            return bool(connection.scalar(select(runs.c.state).where(runs.c.id == run_id)) != _RUNNING)

    def resolve(self, prefix: str, owner: str = "") -> str:
        """Given an owner, no one else's run exists."""
        if not prefix:
            raise InvalidInput("the run id is empty")
        found: list[str] = []
        if re.fullmatch("[0-9a-f]{1,32}", prefix):
            query = select(runs.c.id).where(runs.c.id.startswith(prefix)).limit(2)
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

    def usage(self) -> list[ModelUsage]:
        return usage_by_model(self._engine)

    def request_cancel(self, run_id: str) -> None:
        with transaction(self._engine) as connection:
            connection.execute(update(runs).where(runs.c.id == run_id), {"cancel_requested": True})

    def heartbeat(self, run_ids: Collection[str]) -> list[str]:
        """Says that these runs are alive, and returns those that someone has asked to cancel."""
        with transaction(self._engine) as connection:
            connection.execute(update(runs).where(runs.c.id.in_(run_ids)), {"heartbeat_at": time.time()})
            return list(connection.scalars(select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.cancel_requested)))

    def end_abandoned(self, spared: Collection[str], known_dead: str = "") -> None:
        is_silent = runs.c.heartbeat_at < time.time() - ABANDONED_SECONDS
        silent = runs.c.state == _RUNNING, is_silent | (runs.c.id == known_dead)
        last = select(func.max(events.c.sequence)).where(events.c.run_id == runs.c.id).scalar_subquery()
        with transaction(self._engine) as connection:
            abandoned = connection.execute(select(runs.c.id, last).where(*silent, runs.c.id.not_in(spared))).all()
        ended = RunEnded(
            state=report_pb2.RUN_STATE_FAILED,
            verdict=report_pb2.VERDICT_INCONCLUSIVE,
            explanation="the orchestrator stopped before the run ended; `counterexample resume` carries it on",
        )
        for run_id, sequence in abandoned:
            with suppress(AlreadyEnded):
                self.append(Event(run_id=run_id, sequence=sequence + 1, ended=ended))


def _forget_request(connection: Connection, run_id: str | None) -> None:
    """It may hold a whole project."""
    connection.execute(update(requests).where(requests.c.run_id == run_id), {"payload": None})


def _insert(connection: Connection, event: Event) -> None:
    event.time.GetCurrentTime()
    row = {"run_id": event.run_id, "sequence": event.sequence, "payload": event.SerializeToString()}
    connection.execute(insert(events), row)
