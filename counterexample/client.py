"""A client of the orchestrator. Every method raises a CounterexampleError that names the cause."""

import os
from collections.abc import Iterator
from copy import copy
from typing import Self

import grpc

from counterexample.serving.channels import ADDRESS_KEY, OWNER_KEY, credentials, open_channel
from counterexample.serving.statuses import as_error
from counterexample.text_files import read_bytes
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceStub
from counterexample.v1.report_pb2 import Report
from counterexample.v1.sandbox_pb2 import File

_CALL_SECONDS = 90


class Client:
    def __init__(self, address: str, token: str | None = None) -> None:
        """`token` defaults to COUNTEREXAMPLE_TOKEN."""
        self._channel = open_channel(address)
        self._stub = OrchestratorServiceStub(self._channel)
        self._metadata = credentials(token)
        self._peer = "the orchestrator" if address.startswith("unix:") else f"the server at {address}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def on_behalf_of(self, owner: str, address: str) -> Self:
        """For a gateway: a client on the same connection that sees one owner's runs, and has one address's rate."""
        narrowed = copy(self)
        narrowed._metadata = (*self._metadata, (OWNER_KEY, owner), (ADDRESS_KEY, address))
        return narrowed

    def begin(self, request: pb.StartRunRequest) -> str:
        """Starts a run and returns its id, without following it."""
        with as_error(self._peer):
            stream = self._stub.StartRun(request, metadata=self._metadata)
            try:
                return next(stream).event.run_id
            finally:
                stream.cancel()

    def run(self, request: pb.StartRunRequest) -> Report:
        """Starts a run and waits for its report."""
        *_, last = self.start(request)
        return self.get(last.run_id)

    def start(self, request: pb.StartRunRequest) -> Iterator[Event]:
        with as_error(self._peer):
            for response in self._stub.StartRun(request, metadata=self._metadata):
                yield response.event

    def resume(self, run_id: str, budget: pb.Budget | None = None) -> Iterator[Event]:
        """The events of a new run that carries this one on."""
        with as_error(self._peer):
            for response in self._stub.ResumeRun(
                pb.ResumeRunRequest(run_id=run_id, budget=budget), metadata=self._metadata
            ):
                yield response.event

    def watch(self, run_id: str, after_sequence: int = 0, seconds: float | None = None) -> Iterator[Event]:
        """Given `seconds`, it stops then, even if the run goes on."""
        request = pb.WatchRunRequest(run_id=run_id, after_sequence=after_sequence)
        with as_error(self._peer):
            try:
                for response in self._stub.WatchRun(request, seconds, self._metadata):
                    yield response.event
            except grpc.RpcError as error:
                if seconds is None or error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                    raise

    def events(self, run_id: str) -> Iterator[Event]:
        """Those so far. Unlike `watch`, it does not wait for a run to end."""
        request = pb.WatchRunRequest(run_id=run_id, stored_only=True)
        with as_error(self._peer):
            yield from (response.event for response in self._stub.WatchRun(request, metadata=self._metadata))

    def cancel(self, run_id: str) -> Report:
        with as_error(self._peer):
            return self._stub.CancelRun(pb.CancelRunRequest(run_id=run_id), _CALL_SECONDS, self._metadata).report

    def get(self, run_id: str) -> Report:
        with as_error(self._peer):
            return self._stub.GetRun(pb.GetRunRequest(run_id=run_id), _CALL_SECONDS, self._metadata).report

    def get_with_request(self, run_id: str) -> pb.GetRunResponse:
        """It has the request only if that asked to be kept."""
        with as_error(self._peer):
            return self._stub.GetRun(pb.GetRunRequest(run_id=run_id, with_request=True), _CALL_SECONDS, self._metadata)

    def page(self, request: pb.ListRunsRequest) -> pb.ListRunsResponse:
        with as_error(self._peer):
            return self._stub.ListRuns(request, _CALL_SECONDS, self._metadata)

    def runs(self, page_size: int = 100) -> Iterator[pb.RunSummary]:
        """All of them, newest first, fetched a page at a time."""
        request = pb.ListRunsRequest(page_size=page_size)
        while True:
            page = self.page(request)
            yield from page.runs
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def oracle_prompt(self, attack: pb.Attack) -> str:
        with as_error(self._peer):
            request = pb.GetOraclePromptRequest(attack=attack)
            return self._stub.GetOraclePrompt(request, _CALL_SECONDS, self._metadata).text

    def calibration(self) -> pb.GetCalibrationResponse:
        with as_error(self._peer):
            return self._stub.GetCalibration(pb.GetCalibrationRequest(), _CALL_SECONDS, self._metadata)

    def status(self) -> pb.GetStatusResponse:
        with as_error(self._peer):
            return self._stub.GetStatus(pb.GetStatusRequest(), _CALL_SECONDS, self._metadata)

    def diagnose(self) -> pb.DiagnoseResponse:
        with as_error(self._peer):
            return self._stub.Diagnose(pb.DiagnoseRequest(), _CALL_SECONDS, self._metadata)


def read_file(path: str | os.PathLike[str]) -> File:
    return File(name=os.fspath(path).encode(errors="replace").decode(), content=read_bytes(os.fspath(path)))
