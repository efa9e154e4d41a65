"""One instance, from its reservation in the ledger to its settlement."""

import threading
import time
from contextlib import suppress
from uuid import uuid4

from counterexample.errors import NotReady, Unavailable
from counterexample_orchestrator.execution.backends.batched.conversation import Abandoned
from counterexample_orchestrator.execution.backends.contree.replies import Operation, Started
from counterexample_orchestrator.execution.backends.contree.retries import retried
from counterexample_orchestrator.execution.backends.contree.service import Failure, Service, Start
from counterexample_orchestrator.runs.ledger import Account, Charge

_BOOT_SECONDS = 10  # an instance's duration may include its start, which its timeout does not
_QUEUE_SECONDS = 120
_CANCEL_SECONDS = 2
_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.03, 0.5


class Instance:
    def __init__(self, service: Service, account: Account, start: Start, closed: threading.Event) -> None:
        self._service = service
        self._account = account
        self._start = start
        self._closed = closed
        self._sent_at = 0.0

    def run(self) -> Operation:
        """Returns its operation, which has ended. Raises Abandoned once `closed` is set, and the ledger's Refused."""
        started, charge = retried(self._try_to_start, self._closed)
        with charge:
            try:
                if not started.is_isolated:
                    raise NotReady(f"{self._service.name} would not start a disposable instance with no network")
                operation = self._await_end(started.uuid)
            except Exception:
                self._cancel(started.uuid, charge)
                raise
            self._settle(charge, operation)
        return operation

    def _try_to_start(self) -> tuple[Started, Charge]:
        worst_case = self._service.terms.cost(self._start.timeout + _BOOT_SECONDS)
        charge = self._account.reserve("sandbox", f"instance-{uuid4().hex}", worst_case)
        if self._closed.is_set():  # the ledger may have kept us waiting
            charge.settle(0)
            raise Abandoned
        self._sent_at = time.monotonic()
        try:
            return self._service.start(self._start), charge
        except Failure as failure:
            if failure.is_refusal:
                charge.settle(0)
                raise
            # Not a Failure, so it is not retried: with no idempotency key, that could run it twice.
            charge.mark_unknown()
            raise Unavailable(
                f"{failure}. An instance may have started, so it stays charged and was not sent again"
            ) from None

    def _await_end(self, uuid: str) -> Operation:
        patience, pause = _QUEUE_SECONDS + self._start.timeout, _FIRST_POLL_SECONDS
        while time.monotonic() < self._sent_at + patience:
            if self._closed.wait(pause):
                raise Abandoned
            operation = retried(lambda: self._service.operation(uuid), self._closed)
            if operation.has_ended:
                return operation
            pause = min(1.2 * pause, _LONGEST_POLL_SECONDS)
        raise Unavailable(f"{self._service.name} did not finish an instance in {patience} s")

    def _cancel(self, uuid: str, charge: Charge) -> None:
        """Only an instance that is seen to end is settled. Any other ends at its timeout, which is paid for."""
        with suppress(Failure):  # it may have ended already
            self._service.cancel(uuid)
        deadline, pause = time.monotonic() + _CANCEL_SECONDS, _FIRST_POLL_SECONDS
        with suppress(Failure):
            while time.monotonic() < deadline:
                if (operation := self._service.operation(uuid)).has_ended:
                    self._settle(charge, operation)
                    return
                time.sleep(pause)
                pause = min(2 * pause, _LONGEST_POLL_SECONDS)

    def _settle(self, charge: Charge, operation: Operation) -> None:
        """Where the service gives no duration, our own clock errs high."""
        seconds = time.monotonic() - self._sent_at if operation.duration is None else operation.duration
        charge.settle(self._service.terms.cost(seconds))
