"""A client of the orchestrator for asyncio."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from copy import copy
from typing import Self

import grpc

from counterexample.client import CALL_SECONDS, Response
from counterexample.reconnecting import Following, Replicas, Retries, addresses, is_lost
from counterexample.serving.channels import credentials, dial, on_behalf
from counterexample.serving.statuses import as_error
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceStub
from counterexample.v1.report_pb2 import Report


class AsyncClient:
    """This client has the arguments, methods and errors of `Client`. Make it inside the event loop that will use it."""

    def __init__(
        self,
        address: str | Sequence[str],
        token: str | None = None,
        *,
        reconnect_seconds: float | None = None,
        call_seconds: float = CALL_SECONDS,
    ) -> None:
        self._channels = {replica: _open_channel(replica) for replica in addresses(address)}
        stubs = [(replica, OrchestratorServiceStub(channel)) for replica, channel in self._channels.items()]
        self._replicas = Replicas(stubs, reconnect_seconds)
        self._metadata = credentials(token)
        self._call_seconds = call_seconds

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._replicas.is_closed = True
        for channel in self._channels.values():
            await channel.close(None)

    def on_behalf_of(self, owner: str, address: str) -> Self:
        narrowed = copy(self)
        narrowed._metadata = (*self._metadata, *on_behalf(owner, address))
        return narrowed

    async def begin(self, request: pb.StartRunRequest) -> str:
        async with aclosing(self._follow(Following(self._replicas, request, is_patient=False))) as events:
            return (await anext(events)).run_id

    async def run(self, request: pb.StartRunRequest) -> Report:
        *_, last = [event async for event in self.start(request)]
        return (
            await self._call("GetRun", pb.GetRunRequest(run_id=last.run_id), pb.GetRunResponse, is_patient=True)
        ).report

    def start(self, request: pb.StartRunRequest) -> AsyncGenerator[Event, None]:
        return self._follow(Following(self._replicas, request))

    def resume(
        self, run_id: str, budget: pb.Budget | None = None, *, is_legal: bool = False, requirements: Sequence[str] = ()
    ) -> AsyncGenerator[Event, None]:
        """Yields the events of a new run that carries this one on. `is_legal` or `requirements` settle its suspect."""
        request = pb.ResumeRunRequest(
            run_id=run_id, budget=budget, suspect_is_legal=is_legal, requirements=requirements
        )
        return self._follow(Following(self._replicas, request))

    def watch(self, run_id: str, after_sequence: int = 0, seconds: float | None = None) -> AsyncGenerator[Event, None]:
        request = pb.WatchRunRequest(run_id=run_id, after_sequence=after_sequence)
        return self._follow(Following(self._replicas, request, seconds, is_patient=seconds is None))

    def events(self, run_id: str) -> AsyncGenerator[Event, None]:
        request = pb.WatchRunRequest(run_id=run_id, stored_only=True)
        return self._follow(Following(self._replicas, request, is_patient=False))

    async def cancel(self, run_id: str) -> Report:
        return (await self._call("CancelRun", pb.CancelRunRequest(run_id=run_id), pb.CancelRunResponse)).report

    async def get(self, run_id: str) -> Report:
        return (await self._call("GetRun", pb.GetRunRequest(run_id=run_id), pb.GetRunResponse)).report

    async def get_with_request(self, run_id: str) -> pb.GetRunResponse:
        return await self._call("GetRun", pb.GetRunRequest(run_id=run_id, with_request=True), pb.GetRunResponse)

    async def delete(self, run_id: str) -> list[str]:
        request = pb.DeleteRunRequest(run_id=run_id)
        return list((await self._call("DeleteRun", request, pb.DeleteRunResponse, can_repeat=False)).run_ids)

    async def page(self, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        return await self._call("ListRuns", request, pb.ListRunsResponse)

    async def runs(self, page_size: int = 100) -> AsyncIterator[pb.RunSummary]:
        request = pb.ListRunsRequest(page_size=page_size)
        while True:
            page = await self.page(request)
            for run in page.runs:
                yield run
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def create_token(
        self, name: str, rate_limit: str = "", daily_cap_nano_usd: int | None = None
    ) -> pb.CreateTokenResponse:
        request = pb.CreateTokenRequest(name=name, rate_limit=rate_limit, daily_cap_nano_usd=daily_cap_nano_usd)
        return await self._call("CreateToken", request, pb.CreateTokenResponse, can_repeat=False)

    async def tokens(self, page_size: int = 100) -> AsyncIterator[pb.Token]:
        request = pb.ListTokensRequest(page_size=page_size)
        while True:
            page = await self._call("ListTokens", request, pb.ListTokensResponse)
            for token in page.tokens:
                yield token
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    async def revoke_token(self, token_id: str) -> pb.Token:
        return (await self._call("RevokeToken", pb.RevokeTokenRequest(token_id=token_id), pb.RevokeTokenResponse)).token

    async def create_session(self, seconds: int) -> str:
        """Records a sign-in to a gateway, and returns its secret."""
        return (
            await self._call("CreateSession", pb.CreateSessionRequest(seconds=seconds), pb.CreateSessionResponse)
        ).secret

    async def is_session_open(self, secret: str) -> bool:
        return (
            await self._call("CheckSession", pb.CheckSessionRequest(secret=secret), pb.CheckSessionResponse)
        ).is_open

    async def delete_session(self, secret: str) -> None:
        await self._call("DeleteSession", pb.DeleteSessionRequest(secret=secret), pb.DeleteSessionResponse)

    async def oracle_prompt(self, attack: pb.Attack) -> str:
        return (
            await self._call("GetOraclePrompt", pb.GetOraclePromptRequest(attack=attack), pb.GetOraclePromptResponse)
        ).text

    async def calibration(self) -> pb.GetCalibrationResponse:
        return await self._call("GetCalibration", pb.GetCalibrationRequest(), pb.GetCalibrationResponse)

    async def status(self) -> pb.GetStatusResponse:
        return await self._call("GetStatus", pb.GetStatusRequest(), pb.GetStatusResponse)

    async def diagnose(self) -> pb.DiagnoseResponse:
        return await self._call("Diagnose", pb.DiagnoseRequest(), pb.DiagnoseResponse)

    async def _call(
        self, method: str, request: object, _: type[Response], *, can_repeat: bool = True, is_patient: bool = False
    ) -> Response:
        retries = Retries(self._replicas, len(self._replicas) if can_repeat else 1, is_patient=is_patient)
        with as_error(self._replicas.peer):
            while True:
                stub = self._replicas.stub
                try:
                    response: Response = await getattr(stub, method)(
                        request, timeout=self._call_seconds, metadata=self._metadata
                    )
                except grpc.RpcError as error:
                    if not is_lost(error) or (pause := retries.pause(stub)) is None:
                        raise
                    await asyncio.sleep(pause)
                else:
                    retries.succeeded()
                    return response

    async def _follow(self, following: Following) -> AsyncGenerator[Event, None]:
        with as_error(self._replicas.peer):
            while True:
                stub, (method, request, timeout), failure = self._replicas.stub, following.attempt(), None
                stream = getattr(stub, method)(request, timeout=timeout, metadata=self._metadata)
                try:
                    async for response in stream:
                        following.saw(response.event)
                        yield response.event
                except grpc.RpcError as error:
                    failure = error
                finally:
                    stream.cancel()
                if (pause := following.pause(stub, failure)) is None:
                    return
                await asyncio.sleep(pause)


def _open_channel(address: str) -> grpc.aio.Channel:
    target, tls, options = dial(address)
    return grpc.aio.secure_channel(target, tls, options) if tls else grpc.aio.insecure_channel(target, options)
