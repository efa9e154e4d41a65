"""How a run came out, in a word and a colour."""

from typing import NamedTuple

from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import ListRunsRequest


class Outcome(NamedTuple):
    title: str
    tone: str


_STATES = {
    pb.RUN_STATE_RUNNING: Outcome("Running", "live"),
    pb.RUN_STATE_CANCELLED: Outcome("Cancelled", "quiet"),
    pb.RUN_STATE_REFUSED: Outcome("Refused", "warn"),
    pb.RUN_STATE_FAILED: Outcome("Failed", "warn"),
}
_VERDICTS = {
    pb.VERDICT_COUNTEREXAMPLE: Outcome("Counterexample", "bad"),
    pb.VERDICT_ORDER_DEPENDENT: Outcome("Order dependent", "bad"),
    pb.VERDICT_SURVIVED: Outcome("Survived", "good"),
    pb.VERDICT_VERIFIED: Outcome("Verified", "good"),
    pb.VERDICT_REJECTED: Outcome("Rejected", "bad"),
    pb.VERDICT_ORACLE_UNRELIABLE: Outcome("Oracle unreliable", "warn"),
    pb.VERDICT_INCONCLUSIVE: Outcome("Inconclusive", "warn"),
}
FILTERS = {
    **{each.title: ListRunsRequest(state=pb.RUN_STATE_FINISHED, verdict=number) for number, each in _VERDICTS.items()},
    **{each.title: ListRunsRequest(state=number) for number, each in _STATES.items()},
}


def of(state: pb.RunState.ValueType, verdict: pb.Verdict.ValueType) -> Outcome:
    return _STATES.get(state) or _VERDICTS.get(verdict, _VERDICTS[pb.VERDICT_INCONCLUSIVE])
