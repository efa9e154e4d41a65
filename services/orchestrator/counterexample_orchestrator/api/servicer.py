"""The orchestrator's gRPC face: it translates and delegates, nothing else."""

from collections.abc import Iterator

import grpc

from counterexample.serving.statuses import as_status
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceServicer
from counterexample_orchestrator.api import jobs
from counterexample_orchestrator.api.callers import Callers
from counterexample_orchestrator.api.diagnosis import calibration, diagnose, status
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
        self._callers = Callers()

    def StartRun(self, request: pb.StartRunRequest, context: grpc.ServicerContext) -> Iterator[pb.StartRunResponse]:
        with as_status(context):
            owner = self._admit(context)
            run_id = jobs.start(request, self._supervisor, self._backend, self._outside, owner=owner)
            for event in self._supervisor.follow(run_id, 0, context.is_active):
                yield pb.StartRunResponse(event=event)

    def ResumeRun(self, request: pb.ResumeRunRequest, context: grpc.ServicerContext) -> Iterator[pb.ResumeRunResponse]:
        with as_status(context):
            earlier = self._find(request.run_id, context)
            self._admit(context)
            original, history = self._supervisor.unfinished(earlier)
            original.budget.MergeFrom(request.budget)
            owner = self._store.owner_of(earlier)
            run_id = jobs.start(original, self._supervisor, self._backend, self._outside, history, owner)
            for event in self._supervisor.follow(run_id, 0, context.is_active):
                yield pb.ResumeRunResponse(event=event)

    def WatchRun(self, request: pb.WatchRunRequest, context: grpc.ServicerContext) -> Iterator[pb.WatchRunResponse]:
        with as_status(context):
            run_id = self._find(request.run_id, context)
            after = request.after_sequence
            follow = self._supervisor.follow(run_id, after, context.is_active)
            for event in self._store.events(run_id, after) if request.stored_only else follow:
                yield pb.WatchRunResponse(event=event)

    def CancelRun(self, request: pb.CancelRunRequest, context: grpc.ServicerContext) -> pb.CancelRunResponse:
        with as_status(context):
            run_id = self._find(request.run_id, context)
            self._supervisor.cancel(run_id)
            return pb.CancelRunResponse(report=self._supervisor.report(run_id))

    def GetRun(self, request: pb.GetRunRequest, context: grpc.ServicerContext) -> pb.GetRunResponse:
        with as_status(context):
            run_id = self._find(request.run_id, context)
            kept = self._store.kept_request(run_id) if request.with_request else None
            return pb.GetRunResponse(report=self._supervisor.report(run_id), request=kept)

    def ListRuns(self, request: pb.ListRunsRequest, context: grpc.ServicerContext) -> pb.ListRunsResponse:
        with as_status(context):
            size, owner = min(request.page_size or _USUAL_PAGE, _LARGEST_PAGE), self._callers.identify(context).owner
            runs, token = self._supervisor.page(size, request.page_token, request, owner)
            return pb.ListRunsResponse(runs=runs, next_page_token=token)

    def Diagnose(self, request: pb.DiagnoseRequest, context: grpc.ServicerContext) -> pb.DiagnoseResponse:
        with as_status(context):
            self._callers.require_operator(context)
            return diagnose(self._store, self._backend, self._outside)

    def GetStatus(self, request: pb.GetStatusRequest, context: grpc.ServicerContext) -> pb.GetStatusResponse:
        with as_status(context):
            return status(self._store, self._outside, is_operator=not self._callers.identify(context).owner)

    def GetOraclePrompt(
        self, request: pb.GetOraclePromptRequest, context: grpc.ServicerContext
    ) -> pb.GetOraclePromptResponse:
        with as_status(context):
            return pb.GetOraclePromptResponse(text=intake.oracle_prompt(request.attack))

    def GetCalibration(
        self, request: pb.GetCalibrationRequest, context: grpc.ServicerContext
    ) -> pb.GetCalibrationResponse:
        with as_status(context):
            self._callers.require_operator(context)
            return calibration(self._store, self._outside)

    def _find(self, prefix: str, context: grpc.ServicerContext) -> str:
        return self._store.resolve(prefix, self._callers.identify(context).owner)

    def _admit(self, context: grpc.ServicerContext) -> str:
        """Returns the owner. A request counts even if it is then refused, since reading it is work too."""
        identity = self._callers.identify(context)
        if identity.meter:
            self._store.rate_limits.admit(identity.meter, self._callers.rates)
        return identity.owner
