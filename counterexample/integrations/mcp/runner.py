"""Running a job for a tool call, with progress and cancellation."""

import threading
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress

import anyio
from anyio.to_thread import run_sync

from counterexample.client import Client
from counterexample.errors import CounterexampleError, InvalidInput
from counterexample.local import LocalServices
from counterexample.report import events
from counterexample.report.words import phrase
from counterexample.v1.events_pb2 import Event, Step
from counterexample.v1.orchestrator_pb2 import StartRunRequest
from counterexample.v1.report_pb2 import RUN_STATE_REFUSED, Report

Progress = Callable[[int, None, str], Awaitable[None]]

# Hosts give up on a call that falls silent, so progress is sent this often even when nothing is new.
_BEAT_SECONDS = 1


class Runner:
    """Runs jobs. With no server, it starts its own services at the first call, and again if one has stopped."""

    def __init__(self, server: str | None, terms: StartRunRequest) -> None:
        self._server, self._terms = server, terms
        self._lock, self._opened = threading.Lock(), ExitStack()
        self._services: LocalServices | None = None
        self._client: Client | None = None

    def close(self) -> None:
        self._opened.close()
        self._client = self._services = None

    async def run(self, request: StartRunRequest, progress: Progress) -> Report:
        request.MergeFrom(self._terms)
        unit = "schedules" if request.HasField("interleave") else "inputs"
        return await self._follow(lambda client: client.begin(request), unit, progress)

    async def settle(self, run_id: str, is_legal: bool, rules: list[str], progress: Progress) -> Report:
        def begin(client: Client) -> str:
            return next(client.resume(run_id, is_legal=is_legal, requirements=rules)).run_id

        return await self._follow(begin, "inputs", progress)

    async def _follow(self, begin: Callable[[Client], str], unit: str, progress: Progress) -> Report:
        await progress(beats := 0, None, news := "starting")
        client = await run_sync(self._connect)
        run_id, seen, has_ended = await run_sync(begin, client), 0, False
        try:
            while not has_ended:
                for event in await run_sync(_next_events, client, run_id, seen, abandon_on_cancel=True):
                    seen, has_ended = event.sequence, event.HasField("ended")
                    news = _news(event, unit) or news
                await progress(beats := beats + 1, None, news)
        finally:
            if not has_ended:
                with anyio.CancelScope(shield=True), suppress(CounterexampleError):
                    await run_sync(client.cancel, run_id)
        report = await run_sync(client.get, run_id)
        if report.state == RUN_STATE_REFUSED:
            raise InvalidInput(report.explanation)
        return report

    def _connect(self) -> Client:
        with self._lock:
            if self._client is None or (self._services and self._services.stopped_service()):
                self.close()
                if not (address := self._server):
                    self._services = self._opened.enter_context(LocalServices())
                    address = self._services.address
                self._client = self._opened.enter_context(Client(address))
            return self._client


def _next_events(client: Client, run_id: str, seen: int) -> list[Event]:
    return list(client.watch(run_id, seen, _BEAT_SECONDS))


def _news(event: Event, noun: str) -> str:
    if event.HasField("progress"):
        step, tried = phrase(Step, event.progress.step), event.progress.stats.inputs
        return f"{step}: {tried:,} {noun}" if tried else step
    if event.HasField("reviewed"):
        return f"reviewed {event.reviewed.path}:{event.reviewed.function}"
    return "waiting its turn" if event.HasField("queued") else events.headline(event)[:300]
