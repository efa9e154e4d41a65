"""A resumed run's calls. What an earlier run asked is answered from its events, and never sent again."""

from collections.abc import Iterable

from counterexample.v1 import models_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.models.provider import Caller, Provider, Question

_LOST = "its reply was lost when the run was broken off"


class ResumedProvider:
    def __init__(self, provider: Provider, history: Iterable[Event]) -> None:
        self._provider = provider
        self._made: dict[tuple[str, str, int], pb.ModelCall] = {}
        for event in history:
            if (kind := event.WhichOneof("kind")) in ("model_asked", "model_called"):
                call: pb.ModelCall = getattr(event, kind)
                call.made_in_run = call.made_in_run or event.run_id
                if kind == "model_asked" or call.outcome == pb.CALL_OUTCOME_UNKNOWN:
                    call.outcome, call.error = pb.CALL_OUTCOME_UNKNOWN, _LOST
                self._made[call.problem, call.step, call.attempt] = call

    def live_models(self) -> dict[str, str]:
        return self._provider.live_models()

    def answer(self, question: Question, caller: Caller) -> pb.ModelCall:
        made = self._made.get((question.problem, question.step.name, question.attempt))
        if not made or made.outcome == pb.CALL_OUTCOME_REFUSED:  # which cost nothing
            return self._provider.answer(question, caller)
        caller.record(made)
        return made
