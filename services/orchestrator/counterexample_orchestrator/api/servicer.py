"""The orchestrator's gRPC face: it translates and delegates, nothing else."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import grpc

from counterexample.errors import QueueFull, Unavailable
from counterexample.serving.logs import current_run
from counterexample.serving.slots import Slots
from counterexample.serving.statuses import as_status
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.orchestrator_pb2_grpc import OrchestratorServiceServicer
from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE, Report
from counterexample_orchestrator.api import jobs
from counterexample_orchestrator.api.callers import Callers
from counterexample_orchestrator.api.diagnosis import calibration, can_run_code, diagnose, hindrance, status
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.jobs.providers import Providers
from counterexample_orchestrator.runs.idempotency import AlreadyStarted, take_fingerprint
from counterexample_orchestrator.runs.identity import Identity
from counterexample_orchestrator.runs.supervisor import Supervisor

_USUAL_PAGE, _LARGEST_PAGE = 20, 1000
# A reading starts no run, so no queue holds it back, and it may take seconds of CPU.
_MOST_READINGS, _MOST_READINGS_EACH = 8, 2
# The page reads a problem a few times for each run.
_READINGS_PER_RUN = 5

# A request, the events of the runs that it carries on, and its owner.
_Work = tuple[pb.StartRunRequest, Sequence[Event], str]


class OrchestratorServicer(OrchestratorServiceServicer):
    def __init__(self, supervisor: Supervisor, backend: Backend, providers: Providers | None = None) -> None:
        self._providers = providers or Providers()
        self._supervisor = supervisor
        self._store = supervisor.store
        self._backend = backend
        self._is_on_standby = False
        self._readings = Slots(_MOST_READINGS)
        self.callers = Callers(self._store.tokens)
        supervisor.equip(
            lambda request, history: jobs.prepare(request, backend, self._providers, history)[1],
            lambda: can_run_code(backend) and not self._is_on_standby,
        )

    def hindrance(self) -> str:
        return hindrance(self._store, self._backend)

    def StartRun(self, request: pb.StartRunRequest, context: grpc.ServicerContext) -> Iterator[pb.StartRunResponse]:
        with as_status(context):
            identity = self.callers.identify(context)
            request.trust_code &= not identity.token  # consent to an open sandbox is the operator's to give
            run_id = self._start_once(request, identity, lambda: (request, (), identity.owner))
            for event in self._supervisor.follow(run_id, 0, context.is_active):
                yield pb.StartRunResponse(event=event)

    def ResumeRun(self, request: pb.ResumeRunRequest, context: grpc.ServicerContext) -> Iterator[pb.ResumeRunResponse]:
        with as_status(context):
            earlier = self._find(request.run_id, context)

            def carried_on() -> _Work:
                original, history = self._supervisor.unfinished(earlier)
                original.budget.MergeFrom(request.budget)
                jobs.settle(original, request, self._supervisor.report(history[-1].run_id))
                return original, history, self._store.owner_of(earlier)

            run_id = self._start_once(request, self.callers.identify(context), carried_on)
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
            return pb.CancelRunResponse(report=self._report(run_id))

    def GetRun(self, request: pb.GetRunRequest, context: grpc.ServicerContext) -> pb.GetRunResponse:
        with as_status(context):
            run_id = self._find(request.run_id, context)
            kept = self._store.kept_request(run_id) if request.with_request else None
            return pb.GetRunResponse(report=self._report(run_id), request=kept)

    def ListRuns(self, request: pb.ListRunsRequest, context: grpc.ServicerContext) -> pb.ListRunsResponse:
        with as_status(context):
            size, owner = _page_size(request.page_size), self.callers.identify(context).owner
            runs, token = self._supervisor.page(size, request.page_token, request, owner)
            page = pb.ListRunsResponse(runs=runs, next_page_token=token)
            if request.with_counts:
                page.MergeFrom(self._store.counts_around(size, request, owner))
            return page

    def Diagnose(self, request: pb.DiagnoseRequest, context: grpc.ServicerContext) -> pb.DiagnoseResponse:
        with self._for_operator(context):
            return diagnose(self._store, self._backend, self._providers, live=request.live)

    def SetStandby(self, request: pb.SetStandbyRequest, context: grpc.ServicerContext) -> pb.SetStandbyResponse:
        with self._for_operator(context):
            self._is_on_standby = request.standby
            return pb.SetStandbyResponse()

    def GetStatus(self, request: pb.GetStatusRequest, context: grpc.ServicerContext) -> pb.GetStatusResponse:
        with as_status(context):
            identity = self.callers.identify(context)
            response = status(self._store, self._providers, is_operator=not identity.owner)
            response.MergeFrom(pb.GetStatusResponse(token=identity.token))
            return response

    def GetOraclePrompt(
        self, request: pb.GetOraclePromptRequest, context: grpc.ServicerContext
    ) -> pb.GetOraclePromptResponse:
        from counterexample_orchestrator.jobs.attack import intake

        with as_status(context), self._reading(context):
            return pb.GetOraclePromptResponse(text=intake.oracle_prompt(request.attack))

    def ReadProblem(self, request: pb.ReadProblemRequest, context: grpc.ServicerContext) -> pb.ReadProblemResponse:
        from counterexample_orchestrator.jobs.attack import preview

        with as_status(context), self._reading(context):
            return preview.read_problem(request)

    def GetCalibration(
        self, request: pb.GetCalibrationRequest, context: grpc.ServicerContext
    ) -> pb.GetCalibrationResponse:
        with self._for_operator(context):
            return calibration(self._store, self._providers)

    def DeleteRun(self, request: pb.DeleteRunRequest, context: grpc.ServicerContext) -> pb.DeleteRunResponse:
        with as_status(context):
            return pb.DeleteRunResponse(run_ids=self._supervisor.delete(self._find(request.run_id, context)))

    def CreateToken(self, request: pb.CreateTokenRequest, context: grpc.ServicerContext) -> pb.CreateTokenResponse:
        with self._for_operator(context):
            self.callers.require_own_token()
            token, secret = self._store.tokens.create(request)
            return pb.CreateTokenResponse(token=token, secret=secret)

    def ListTokens(self, request: pb.ListTokensRequest, context: grpc.ServicerContext) -> pb.ListTokensResponse:
        with self._for_operator(context):
            tokens, more = self._store.tokens.page(_page_size(request.page_size), request.page_token)
            return pb.ListTokensResponse(tokens=tokens, next_page_token=more)

    def RevokeToken(self, request: pb.RevokeTokenRequest, context: grpc.ServicerContext) -> pb.RevokeTokenResponse:
        with self._for_operator(context):
            return pb.RevokeTokenResponse(token=self._store.tokens.revoke(request.token_id))

    def CreateSession(
        self, request: pb.CreateSessionRequest, context: grpc.ServicerContext
    ) -> pb.CreateSessionResponse:
        with self._for_operator(context):
            return pb.CreateSessionResponse(secret=self._store.sessions.create(request.seconds))

    def CheckSession(self, request: pb.CheckSessionRequest, context: grpc.ServicerContext) -> pb.CheckSessionResponse:
        with self._for_operator(context):
            return pb.CheckSessionResponse(is_open=self._store.sessions.is_open(request.secret))

    def DeleteSession(
        self, request: pb.DeleteSessionRequest, context: grpc.ServicerContext
    ) -> pb.DeleteSessionResponse:
        with self._for_operator(context):
            self._store.sessions.delete(request.secret)
            return pb.DeleteSessionResponse()

    def _report(self, run_id: str) -> Report:
        """The events' totals are those of their moment, and a call can settle later."""
        report = self._supervisor.report(run_id)
        spent = self._store.ledger.spent_by([*report.resumes, run_id])
        if spent != report.stats.spending:
            report.stats.spending.CopyFrom(spent)
        if report.verdict == VERDICT_INCONCLUSIVE:
            report.resumed_by = self._store.resumed_by(run_id)
        return report

    def _find(self, prefix: str, context: grpc.ServicerContext) -> str:
        run_id = self._store.resolve(prefix, self.callers.identify(context).owner)
        current_run.set(run_id)
        return run_id

    def _start_once(
        self, asked: pb.StartRunRequest | pb.ResumeRunRequest, identity: Identity, work: Callable[[], _Work]
    ) -> str:
        fingerprint = take_fingerprint(asked, identity.owner)
        try:
            self._store.check_is_new(fingerprint)
            self._supervisor.check_room(identity.caller)
            with self._counted(identity):
                request, history, owner = work()
                terms = history, owner, identity.caller, fingerprint
                return jobs.start(request, self._supervisor, self._backend, self._providers, *terms)
        except AlreadyStarted as earlier:
            current_run.set(earlier.run_id)
            return earlier.run_id

    @contextmanager
    def _for_operator(self, context: grpc.ServicerContext) -> Iterator[None]:
        with as_status(context):
            self.callers.require_operator(context)
            yield

    @contextmanager
    def _counted(self, identity: Identity) -> Iterator[None]:
        """Bad input counts towards the rate, since reading it is work too. What a client is to send again does not."""
        rates = self.callers.rates_of(identity)
        self._store.rate_limits.admit(identity.meter, rates)
        try:
            yield
        except (Unavailable, QueueFull, AlreadyStarted):
            with suppress(Unavailable):
                self._store.rate_limits.give_back(identity.meter, rates)
            raise

    @contextmanager
    def _reading(self, context: grpc.ServicerContext) -> Iterator[None]:
        """Readings have windows of their own, so that looking at a problem uses up none of the caller's runs."""
        identity = self.callers.identify(context)
        rates = [rate._replace(runs=rate.runs * _READINGS_PER_RUN) for rate in self.callers.rates_of(identity)]
        most = _MOST_READINGS_EACH if identity.meter else _MOST_READINGS
        with self._readings.take(identity.caller, most) as has_room:
            if not has_room:
                raise QueueFull("other problems are being read just now; try again in a moment")
            self._store.rate_limits.admit(f"reading:{identity.meter}", rates, "reading")
            yield


def _page_size(wanted: int) -> int:
    return min(wanted or _USUAL_PAGE, _LARGEST_PAGE)
