"""A client of the orchestrator. Every method raises a CounterexampleError that names the cause."""

import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from copy import copy
from typing import Self, TypeVar

import grpc

from counterexample.reconnecting import Following, Replicas, Retries, addresses, is_lost
from counterexample.serving.channels import credentials, on_behalf, open_channel
from counterexample.serving.statuses import as_error
from counterexample.text_files import as_text, read_bytes
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceStub
from counterexample.v1.report_pb2 import Report
from counterexample.v1.sandbox_pb2 import File

CALL_SECONDS = 90
Response = TypeVar("Response")


class Client:
    def __init__(
        self,
        address: str | Sequence[str],
        token: str | None = None,
        *,
        reconnect_seconds: float | None = None,
        call_seconds: float = CALL_SECONDS,
    ) -> None:
        """`address` is HOST:PORT, tls://HOST:PORT or unix:PATH; or those of several replicas, in a list or with commas.

        `token` defaults to COUNTEREXAMPLE_TOKEN. A broken stream is picked up where it stopped, if a server is back
        within `reconnect_seconds`: by default 60, and 0 for a Unix socket. Any other call has `call_seconds`.
        """
        self._channels = {replica: open_channel(replica) for replica in addresses(address)}
        stubs = [(replica, OrchestratorServiceStub(channel)) for replica, channel in self._channels.items()]
        self._replicas = Replicas(stubs, reconnect_seconds)
        self._metadata = credentials(token)
        self._call_seconds = call_seconds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._replicas.is_closed = True
        for channel in self._channels.values():
            channel.close()

    def on_behalf_of(self, owner: str, address: str) -> Self:
        """Gives a gateway a client on the same connection that sees one owner's runs, and has one address's rate."""
        narrowed = copy(self)
        narrowed._metadata = (*self._metadata, *on_behalf(owner, address))
        return narrowed

    def begin(self, request: pb.StartRunRequest) -> str:
        """Starts a run and returns its id, without following it or waiting out an outage."""
        with closing(self._follow(Following(self._replicas, request, is_patient=False))) as events:
            return next(events).run_id

    def run(self, request: pb.StartRunRequest) -> Report:
        """Starts a run and waits for its report."""
        *_, last = self.start(request)
        return self._call("GetRun", pb.GetRunRequest(run_id=last.run_id), pb.GetRunResponse, is_patient=True).report

    def start(self, request: pb.StartRunRequest) -> Iterator[Event]:
        """A request with no idempotency key is sent with a new one, so reconnecting never starts a second run."""
        yield from self._follow(Following(self._replicas, request))

    def resume(
        self, run_id: str, budget: pb.Budget | None = None, *, is_legal: bool = False, requirements: Sequence[str] = ()
    ) -> Iterator[Event]:
        """Yields the events of a new run that carries this one on. `is_legal` or `requirements` settle its suspect."""
        request = pb.ResumeRunRequest(
            run_id=run_id, budget=budget, suspect_is_legal=is_legal, requirements=requirements
        )
        yield from self._follow(Following(self._replicas, request))

    def watch(self, run_id: str, after_sequence: int = 0, seconds: float | None = None) -> Iterator[Event]:
        """Yields a run's events until it ends, or until `seconds` have passed."""
        request = pb.WatchRunRequest(run_id=run_id, after_sequence=after_sequence)
        yield from self._follow(Following(self._replicas, request, seconds, is_patient=seconds is None))

    def events(self, run_id: str) -> Iterator[Event]:
        """Yields the events stored so far. Unlike `watch`, it does not wait for a run to end."""
        request = pb.WatchRunRequest(run_id=run_id, stored_only=True)
        yield from self._follow(Following(self._replicas, request, is_patient=False))

    def cancel(self, run_id: str) -> Report:
        return self._call("CancelRun", pb.CancelRunRequest(run_id=run_id), pb.CancelRunResponse).report

    def get(self, run_id: str) -> Report:
        return self._call("GetRun", pb.GetRunRequest(run_id=run_id), pb.GetRunResponse).report

    def get_with_request(self, run_id: str) -> pb.GetRunResponse:
        """Returns a run's report, with its request if that asked to be kept."""
        return self._call("GetRun", pb.GetRunRequest(run_id=run_id, with_request=True), pb.GetRunResponse)

    def delete(self, run_id: str) -> list[str]:
        """Returns the ids of all that went: the run, and those that it carried on or that carried it on."""
        request = pb.DeleteRunRequest(run_id=run_id)
        return list(self._call("DeleteRun", request, pb.DeleteRunResponse, can_repeat=False).run_ids)

    def page(self, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        return self._call("ListRuns", request, pb.ListRunsResponse)

    def runs(self, page_size: int = 100) -> Iterator[pb.RunSummary]:
        """Yields every run, newest first, fetching a page at a time."""
        request = pb.ListRunsRequest(page_size=page_size)
        while True:
            page = self.page(request)
            yield from page.runs
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def create_token(
        self, name: str, rate_limit: str = "", daily_cap_nano_usd: int | None = None
    ) -> pb.CreateTokenResponse:
        request = pb.CreateTokenRequest(name=name, rate_limit=rate_limit, daily_cap_nano_usd=daily_cap_nano_usd)
        return self._call("CreateToken", request, pb.CreateTokenResponse, can_repeat=False)

    def tokens(self, page_size: int = 100) -> Iterator[pb.Token]:
        """Yields every token, newest first, the revoked ones too."""
        request = pb.ListTokensRequest(page_size=page_size)
        while True:
            page = self._call("ListTokens", request, pb.ListTokensResponse)
            yield from page.tokens
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def revoke_token(self, token_id: str) -> pb.Token:
        return self._call("RevokeToken", pb.RevokeTokenRequest(token_id=token_id), pb.RevokeTokenResponse).token

    def create_session(self, seconds: int) -> str:
        """Records a sign-in to a gateway, and returns its secret."""
        return self._call("CreateSession", pb.CreateSessionRequest(seconds=seconds), pb.CreateSessionResponse).secret

    def is_session_open(self, secret: str) -> bool:
        return self._call("CheckSession", pb.CheckSessionRequest(secret=secret), pb.CheckSessionResponse).is_open

    def delete_session(self, secret: str) -> None:
        self._call("DeleteSession", pb.DeleteSessionRequest(secret=secret), pb.DeleteSessionResponse)

    def oracle_prompt(self, attack: pb.Attack) -> str:
        return self._call("GetOraclePrompt", pb.GetOraclePromptRequest(attack=attack), pb.GetOraclePromptResponse).text

    def calibration(self) -> pb.GetCalibrationResponse:
        return self._call("GetCalibration", pb.GetCalibrationRequest(), pb.GetCalibrationResponse)

    def status(self) -> pb.GetStatusResponse:
        return self._call("GetStatus", pb.GetStatusRequest(), pb.GetStatusResponse)

    def diagnose(self) -> pb.DiagnoseResponse:
        return self._call("Diagnose", pb.DiagnoseRequest(), pb.DiagnoseResponse)

    def _call(
        self, method: str, request: object, _: type[Response], *, can_repeat: bool = True, is_patient: bool = False
    ) -> Response:
        retries = Retries(self._replicas, len(self._replicas) if can_repeat else 1, is_patient=is_patient)
        with as_error(self._replicas.peer):
            while True:
                stub = self._replicas.stub
                try:
                    response: Response = getattr(stub, method)(request, self._call_seconds, self._metadata)
                except grpc.RpcError as error:
                    if not is_lost(error) or (pause := retries.pause(stub)) is None:
                        raise
                    time.sleep(pause)
                else:
                    retries.succeeded()
                    return response

    def _follow(self, following: Following) -> Generator[Event, None, None]:
        with as_error(self._replicas.peer):
            while True:
                stub, (method, request, timeout), failure = self._replicas.stub, following.attempt(), None
                stream = getattr(stub, method)(request, timeout, self._metadata)
                try:
                    for response in stream:
                        following.saw(response.event)
                        yield response.event
                except grpc.RpcError as error:
                    failure = error
                finally:
                    stream.cancel()
                if (pause := following.pause(stub, failure)) is None:
                    return
                time.sleep(pause)


def read_file(path: str | os.PathLike[str]) -> File:
    return File(name=as_text(os.fspath(path)), content=read_bytes(os.fspath(path)))
