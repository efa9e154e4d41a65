"""The orchestrator's gRPC face: it translates and delegates, nothing else."""

from collections.abc import Iterator

import grpc

from counterexample.serving.statuses import as_status
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceServicer
from counterexample_orchestrator.api import jobs
from counterexample_orchestrator.api.diagnosis import calibration, diagnose
from counterexample_orchestrator.attack import intake
from counterexample_orchestrator.attack.outside import Outside
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.runs.supervisor import Supervisor

_USUAL_PAGE, _LARGEST_PAGE = 20, 1000


class OrchestratorServicer(OrchestratorServiceServicer):
    def __init__(self, supervisor: Supervisor, backend: Backend, outside: Outside | None = None) -> None:
        self._outside = outside or Outside()
        self._supervisor = supervisor
        self._store = supervisor.store
        self._backend = backend

    def StartRun(self, request: pb.StartRunRequest, context: grpc.ServicerContext) -> Iterator[pb.StartRunResponse]:
        with as_status(context):
            run_id = jobs.start(request, self._supervisor, self._backend, self._outside)
            for event in self._supervisor.follow(run_id, 0, context.is_active):
                yield pb.StartRunResponse(event=event)

    def ResumeRun(self, request: pb.ResumeRunRequest, context: grpc.ServicerContext) -> Iterator[pb.ResumeRunResponse]:
        with as_status(context):
            original, history = self._supervisor.unfinished(self._store.resolve(request.run_id))
            original.budget.MergeFrom(request.budget)
            run_id = jobs.start(original, self._supervisor, self._backend, self._outside, history)
            for event in self._supervisor.follow(run_id, 0, context.is_active):
                yield pb.ResumeRunResponse(event=event)

    def WatchRun(self, request: pb.WatchRunRequest, context: grpc.ServicerContext) -> Iterator[pb.WatchRunResponse]:
        with as_status(context):
            run_id = self._store.resolve(request.run_id)
            after = request.after_sequence
            follow = self._supervisor.follow(run_id, after, context.is_active)
            for event in self._store.events(run_id, after) if request.stored_only else follow:
                yield pb.WatchRunResponse(event=event)

    def CancelRun(self, request: pb.CancelRunRequest, context: grpc.ServicerContext) -> pb.CancelRunResponse:
        with as_status(context):
            run_id = self._store.resolve(request.run_id)
            self._supervisor.cancel(run_id)
            return pb.CancelRunResponse(report=self._supervisor.report(run_id))

    def GetRun(self, request: pb.GetRunRequest, context: grpc.ServicerContext) -> pb.GetRunResponse:
        with as_status(context):
            return pb.GetRunResponse(report=self._supervisor.report(self._store.resolve(request.run_id)))

    def ListRuns(self, request: pb.ListRunsRequest, context: grpc.ServicerContext) -> pb.ListRunsResponse:
        with as_status(context):
            runs, token = self._supervisor.page(
                min(request.page_size or _USUAL_PAGE, _LARGEST_PAGE), request.page_token
            )
            return pb.ListRunsResponse(runs=runs, next_page_token=token)

    def Diagnose(self, request: pb.DiagnoseRequest, context: grpc.ServicerContext) -> pb.DiagnoseResponse:
        with as_status(context):
            return diagnose(self._store, self._backend, self._outside)

    def GetOraclePrompt(
        self, request: pb.GetOraclePromptRequest, context: grpc.ServicerContext
    ) -> pb.GetOraclePromptResponse:
        with as_status(context):
            return pb.GetOraclePromptResponse(text=intake.oracle_prompt(request.attack))

    def GetCalibration(
        self, request: pb.GetCalibrationRequest, context: grpc.ServicerContext
    ) -> pb.GetCalibrationResponse:
        with as_status(context):
            return calibration(self._store, self._outside)
