import pytest

from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE, VERDICT_SURVIVED, VERDICT_VERIFIED
from counterexample_orchestrator.runs.evidence import Count, Work, conclude

ENOUGH = Count(unit="input", done=100, due=100)


def test_the_work_that_was_due_gives_the_jobs_own_pass():
    assert conclude(Work(counts=[ENOUGH])) == (VERDICT_SURVIVED, "")
    assert conclude(Work(counts=[ENOUGH]), VERDICT_VERIFIED) == (VERDICT_VERIFIED, "")
    assert conclude(Work(counts=[ENOUGH])).is_pass


def test_an_exhausted_space_needs_no_more_inputs_than_it_has():
    assert conclude(Work(counts=[Count(unit="input", done=2, due=100, is_exhausted=True)])).is_pass


@pytest.mark.parametrize(
    ("count", "reason"),
    [
        (Count(unit="input", done=99, due=1000), "only 99 inputs were checked, and a pass needs 1,000"),
        (Count(unit="input", done=0, due=100, is_exhausted=True), "no input was checked"),
        (Count(unit="test", done=0, due=0), "no test was checked"),
        (
            Count(unit="input", done=1, due=2, subject="a.py:f", remedy="raise --max-seconds"),
            "for a.py:f, only 1 input was checked, and a pass needs 2; raise --max-seconds",
        ),
    ],
)
def test_one_short_count_is_not_made_up_for_by_another(count, reason):
    assert conclude(Work(counts=[ENOUGH, count]), VERDICT_VERIFIED) == (VERDICT_INCONCLUSIVE, reason)


@pytest.mark.parametrize(
    ("gap", "reason"),
    [
        ({"unsettled_failures": ["a call failed once"]}, "a call failed once"),
        ({"omissions": ["a.py could not be read"] * 2}, "a.py could not be read"),
        ({"unrun_lines": ["a.py:3"]}, "no input ran the changed line a.py:3"),
        ({"skipped_tests": ["test_a", "test_b"]}, "these tests did not run: test_a, test_b"),
        ({"skipped_functions": ["a.py:f"]}, "this function was skipped: a.py:f"),
    ],
)
def test_no_number_of_inputs_makes_up_for_a_gap(gap, reason):
    conclusion = conclude(Work(counts=[Count(unit="input", done=10**6, due=1, is_exhausted=True)], **gap))
    assert (conclusion.is_pass, conclusion.reason) == (False, reason)


def test_a_job_that_states_no_work_does_not_pass():
    assert conclude(Work()) == (VERDICT_INCONCLUSIVE, "nothing was run")


def test_a_long_list_is_cut_short():
    lines = [f"a.py:{number}" for number in range(1, 2001)]
    assert conclude(Work(unrun_lines=lines)).reason.endswith(
        "lines a.py:1, a.py:2, a.py:3, a.py:4, a.py:5, and 1,995 more"
    )
