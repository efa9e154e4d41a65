"""Running a pull request's jobs on an orchestrator."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256

from counterexample.client import Client
from counterexample.errors import CounterexampleError, NotReady, Overloaded, Unavailable
from counterexample.integrations.github.jobs import Jobs
from counterexample.integrations.github.outcome import Outcome
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import Budget, StartRunRequest
from counterexample.v1.repair_pb2 import RULE_STATUS_FAILED
from counterexample.v1.sandbox_pb2 import TIER_EXTERNAL, TIER_LIMITS_ONLY

_BEAT_SECONDS = 1
_PATIENCE_SECONDS = 600  # with an orchestrator that is full, or restarting


class JobRunner:
    def __init__(self, client: Client, budget: Budget | None = None, *, no_model: bool = False) -> None:
        self._client, self._terms = client, StartRunRequest(budget=budget, no_model=no_model)
        self._is_isolated = False

    def check_isolation(self) -> None:
        """Refuses a sandbox in which a stranger's code could reach this process, which holds a token.

        No consent can waive that.
        """
        if not self._is_isolated:
            isolation = self._client.diagnose().isolation
            is_apart = any(layer.active for layer in isolation.layers if layer.name in ("uid", "landlock"))
            if isolation.tier != TIER_EXTERNAL and (isolation.tier == TIER_LIMITS_ONLY or not is_apart):
                raise NotReady(
                    "the sandbox here cannot keep code away from the token, so nothing was run; "
                    "it needs Linux with seccomp, and either Landlock or root"
                )
            self._is_isolated = True

    def run_all(self, jobs: Jobs, outcome: Outcome, key: str, checkpoint: Callable[[], None]) -> None:
        """Runs the review and the rules. One job's trouble does not stop the other."""
        with _noting(outcome, "The changed functions were not attacked"):
            outcome.review = self._run(StartRunRequest(review=jobs.review()), key, checkpoint)
        with _noting(outcome, "The rules were not run"):
            if rules := jobs.rules():
                outcome.rules = self._run(StartRunRequest(verify=rules.job), key, checkpoint)
                outcome.kept, outcome.shifted = rules.kept, rules.shifted
                events = self._client.events(outcome.rules.run_id)
                before = [
                    result
                    for event in events
                    if not event.evaluated.attempt_number
                    for result in event.evaluated.results
                ]
                outcome.failed_before = {result.rule_id for result in before if result.status == RULE_STATUS_FAILED}

    def _run(self, request: StartRunRequest, key: str, checkpoint: Callable[[], None]) -> pb.Report:
        request.MergeFrom(self._terms)
        # Whoever takes up the same event again, here or in another replica, joins this run and pays for no other.
        request.idempotency_key = sha256(key.encode() + request.SerializeToString(deterministic=True)).hexdigest()
        run_id, seen, has_ended, heard_at = "", 0, False, time.monotonic()
        try:
            while not has_ended:
                checkpoint()
                try:
                    run_id = run_id or self._client.begin(request)
                    for event in self._client.watch(run_id, seen, _BEAT_SECONDS):
                        seen, has_ended = event.sequence, event.HasField("ended")
                    heard_at = time.monotonic()
                except (Overloaded, Unavailable):
                    if time.monotonic() - heard_at > _PATIENCE_SECONDS:
                        raise
                    time.sleep(5 * _BEAT_SECONDS)
        finally:
            if run_id and not has_ended:
                with suppress(CounterexampleError):
                    self._client.cancel(run_id)
        report = self._client.get(run_id)
        if report.state != pb.RUN_STATE_FINISHED:
            raise CounterexampleError(report.explanation or "the run was cancelled")
        return report


@contextmanager
def _noting(outcome: Outcome, what: str) -> Iterator[None]:
    try:
        yield
    except CounterexampleError as error:
        outcome.troubles.append(f"{what}: {error}")
