"""Whether a search that confirmed no failure did the work that a pass stands for."""

from counterexample.v1 import report_pb2 as pb
from counterexample_orchestrator.jobs.attack.case import Case
from counterexample_orchestrator.jobs.attack.hunt import Hunt
from counterexample_orchestrator.runs.evidence import FEWEST_INPUTS, Count, Work


def work_of(case: Case, hunt: Hunt, stop: pb.StopReason.ValueType, fewest: int = FEWEST_INPUTS) -> Work:
    """An input on which the oracle was silent, or the solution was stopped at an unstated size, was not checked."""
    tally = case.tally
    checked = max(tally.answers_compared, tally.inputs - tally.oracle_silent - hunt.unjudged)
    is_as_asked = stop == pb.STOP_REASON_MAX_RUNS and case.budget.max_runs <= fewest == FEWEST_INPUTS
    count = Count(
        unit="input",
        done=checked,
        due=1 if is_as_asked else fewest,
        is_exhausted=hunt.has_run_every_input,
        remedy=_remedy(case, hunt, stop, checked),
    )
    flaky = ["a call failed, and did not fail again alone"] if hunt.saw_unrepeatable_failure else []
    return Work(counts=[count], unsettled_failures=flaky)


def _remedy(case: Case, hunt: Hunt, stop: pb.StopReason.ValueType, checked: int) -> str:
    if case.tally.oracle_silent > checked:
        return "the oracle answered few, so state the constraints with --require, or its own with --reference-require"
    if hunt.unjudged:
        return "larger ones took too long, so state the bound on their size with --require"
    if stop == pb.STOP_REASON_MAX_SECONDS:
        return "raise --max-wall-seconds" if case.budget.is_past_wall else "raise --max-seconds"
    return "raise --max-runs" if stop == pb.STOP_REASON_MAX_RUNS else "add examples or generators"
