"""Attacks on Python functions with no jail and no service, for testing the engine's policy.

The code under test is run by this very process, so it must be harmless. It calls `spend(seconds)` in place of being
slow, which makes a timeout cost no time.
"""

import json
from collections import deque
from threading import Event as Flag
from types import SimpleNamespace

from counterexample.serving.database import open_database
from counterexample.v1 import sandbox_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import Spending
from counterexample_orchestrator.execution import wire
from counterexample_orchestrator.jobs.attack import intake
from counterexample_orchestrator.jobs.providers import Providers
from counterexample_orchestrator.languages.python.harnesses.python_harness import describe
from counterexample_orchestrator.runs.reports import fold
from counterexample_orchestrator.runs.run import Run
from counterexample_orchestrator.runs.schema import FORMAT
from counterexample_orchestrator.runs.store import Store
from tests.support.attacks import Attacker

_NO_PROVIDERS = SimpleNamespace(provider_for=lambda *_: None, can_research=False)


class _OutOfTime(BaseException):
    pass


class _Process:
    """It speaks the harness's protocol. Each has its own globals, as a process would."""

    def __init__(self, program):
        self._source = next(file.content for file in program.files if file.name == "solution.py").decode()
        self._function = None
        self._responses = deque()
        self._seconds_left = 0

    def send(self, exchange):
        response = pb.ConverseResponse()
        self._responses.append(response)
        try:
            for request in exchange.requests:
                self._seconds_left = exchange.cpu_seconds
                response.replies.append(self._reply(request))
        except _OutOfTime:
            response.ending.reason = pb.END_REASON_CPU_LIMIT

    def receive(self):
        return self._responses.popleft()

    def close(self):
        pass

    def _reply(self, request):
        try:
            return self._call(request) if self._function else self._load(request)
        except Exception as error:
            return describe(error).encode()

    def _load(self, request):
        names = {"spend": self._spend}
        exec(compile(self._source, "solution.py", "exec"), names)
        self._function = names[json.loads(request)["function"]]
        return b"=null"

    def _call(self, request):
        return b"=" + wire.encode([self._function(*wire.decode(request))])[1:-1]

    def _spend(self, seconds):
        self._seconds_left -= seconds
        if self._seconds_left < 0:
            raise _OutOfTime


class _Backend:
    slowness = 1
    largest_reply = 1 << 20
    converse = _Process

    def paid_by(self, account):
        return self

    def describe(self):
        return pb.DescribeSandboxResponse()


class _Client:
    def run(self, request):
        started, job = intake.prepare(request, _Backend(), _NO_PROVIDERS)
        events = [Event(started=started)]
        run = SimpleNamespace(
            record=events.append,
            check=lambda: None,
            cancelled=Flag(),
            open_account=lambda _: SimpleNamespace(spending=Spending, final_spending=Spending, close=lambda: None),
            counterexamples=SimpleNamespace(remember=lambda *_: None),
        )
        ended = job(run)
        return fold([*events, Event(ended=ended)])


class _PayingClient:
    """It has the model of the present settings, and a real store for the ledger and the kept replies."""

    def __init__(self):
        self._store, self._providers = Store(open_database(FORMAT)), Providers()
        assert self._providers.provider  # made now, while the settings hold

    def run(self, request):
        started, job = intake.prepare(request, _Backend(), self._providers)
        run = Run(self._store.create(started), self._store, lambda: None)
        run.record(Event(ended=job(run)))
        return fold(self._store.events(run.id))


attack = Attacker(_Client())


def attack_with_model():
    return Attacker(_PayingClient())
