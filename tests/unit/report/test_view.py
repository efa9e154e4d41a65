"""The terminal and the page say the same things about a report."""

import pytest

from counterexample.report import view
from counterexample.report.text import report_lines
from counterexample.v1 import report_pb2 as pb
from counterexample.v1 import sandbox_pb2
from counterexample.v1.events_pb2 import Event
from counterexample.values import to_message
from counterexample_web.views import findings
from counterexample_web.views.trace import Trace


def text_of(report):
    return "\n".join("".join(span if type(span) is str else span[0] for span in line) for line in report_lines(report))


@pytest.mark.parametrize("job", ["attack", "interleave"])
@pytest.mark.parametrize(
    ("isolation", "name"),
    [
        ({"tier": sandbox_pb2.TIER_SAME_UID}, "same uid tier"),
        ({"tier": sandbox_pb2.TIER_EXTERNAL, "layers": [{"name": "contree"}], "gaps": ["?"]}, "Nebius Sandboxes"),
        ({"tier": sandbox_pb2.TIER_EXTERNAL, "gaps": ["?"]}, "a Judge0 server"),
        ({"tier": sandbox_pb2.TIER_EXTERNAL}, "an external sandbox"),
    ],
)
def test_a_sandbox_has_one_name(job, isolation, name):
    assert f"Sandbox   {name}\n" in text_of(pb.Report(run_id="r", repeat_arguments=[job], isolation=isolation))
    (row,) = Trace([Event(started={"isolation": isolation})]).rows.values()
    assert row.detail.endswith(f"sandbox: {name}")


def test_every_value_of_the_contract_has_its_words():
    assert set(view.VERDICTS) == set(pb.Verdict.values()[1:])
    assert {*view.STATES, pb.RUN_STATE_FINISHED} == set(pb.RunState.values()[1:])
    assert all(map(view.source, pb.Source.values()[1:]))
    assert "failure" not in {view.failure(pb.Finding(kind=kind)).name for kind in pb.FailureKind.values()[1:]}


@pytest.mark.parametrize("is_abbreviated", [True, False])
def test_the_way_to_the_whole_input_is_given_when_the_call_says_that_it_is_cut(is_abbreviated):
    report = pb.Report(finding={"call": {"text": "f('…')", "is_abbreviated": is_abbreviated}})
    assert ("The whole input" in text_of(report)) == is_abbreviated


def test_answers_are_drawn_from_their_values_where_the_run_stored_them():
    finding = pb.Finding(kind=pb.FAILURE_KIND_WRONG_ANSWER, expected="?", expected_value=to_message([1, 2]))
    expected, actual = findings.answers(pb.Report(finding=finding))
    assert (expected.drawing.rows, actual.drawing) == ([[("1", False), ("2", False)]], None)
    finding.actual_value.CopyFrom(to_message([1, 3]))
    assert findings.answers(pb.Report(finding=finding))[1].drawing.rows == [[("1", False), ("3", True)]]
