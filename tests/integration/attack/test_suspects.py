"""A failure whose input is not known to be legal, and settling it, through the real services."""

import pytest

from counterexample.errors import InvalidInput
from counterexample.report import json_report
from counterexample.report.text import report_lines
from counterexample.v1.sandbox_pb2 import File
from tests.support.attacks import request
from tests.support.crates import HAS_A_PAIR, PROBLEM, REFERENCE, RIGHT, UNREAD, WRONG


def settled(client, run_id, **word):
    *_, last = client.resume(run_id, **word)
    return json_report.as_json(client.get(last.run_id))


def test_a_suspect_leads_the_report_and_the_search_goes_on(client):
    report = client.run(request(RIGHT, REFERENCE, PROBLEM))
    result = json_report.as_json(report)
    assert (result["verdict"], result["counterexample"], result["stats"]["inputs"]) == ("inconclusive", None, 600)
    suspect = result["suspect"]
    assert (suspect["call"], suspect["expected"], suspect["actual"]) == ("f([1, 2])", "-1", "0")
    assert suspect["sentences"] == [UNREAD]
    assert {"text": UNREAD, "reading": "unread"} in result["spec"]["sentences"]
    lines = ["".join(span if type(span) is str else span[0] for span in line) for line in report_lines(report)]
    assert lines[0].startswith("Suspect: wrong answer")
    assert f"  {UNREAD}" in lines[:8]
    assert not any("Survived" in line for line in lines)


def test_a_rule_makes_the_search_go_on(client):
    result = settled(client, client.run(request(RIGHT, REFERENCE, PROBLEM)).run_id, requirements=[HAS_A_PAIR])
    assert (result["verdict"], result["suspect"]) == ("survived", None)


def test_the_word_that_it_is_legal_makes_it_a_counterexample(client):
    report = client.run(request(WRONG, REFERENCE, PROBLEM, runs=5000))
    result = settled(client, report.run_id, is_legal=True)
    assert (result["verdict"], result["counterexample"]["call"]) == ("counterexample", report.suspect.finding.call.text)
    assert "--legal '[[1, 1, 2, 2]]'" in result["repeat"]


def test_only_a_suspect_can_be_declared_legal(client):
    report = client.run(request(REFERENCE, "def f(a):\n    assert a == [5, 2, 5]\n    return 5", PROBLEM))
    with pytest.raises(InvalidInput, match="no suspect"):
        settled(client, report.run_id, is_legal=True)


def test_a_validator_decides(attack):
    validator = File(name="legal.py", content=f"def is_legal(a): return {HAS_A_PAIR}".encode())
    assert "validator finds illegal" in attack.survives(RIGHT, REFERENCE, PROBLEM, validator=validator)["notes"][0]
    broken = File(name="legal.py", content=b"def is_legal(a): return a == [5, 2, 5] or a.size")
    assert "The validator crashed" in attack(RIGHT, REFERENCE, PROBLEM, validator=broken)["notes"][0]
    assert attack.finding(WRONG, REFERENCE, PROBLEM, validator=validator)["args"] == [[1, 1, 2, 2]]
    with pytest.raises(InvalidInput, match=r"does not return True for the example f\(\[5, 2, 5\]\)"):
        attack(RIGHT, REFERENCE, PROBLEM, validator=File(name="legal.py", content=b"def is_legal(a): return not a"))


def test_a_program_that_may_need_pypy_for_an_example_is_not_shrunk_at_the_searchs_cost(attack):
    samples = "".join(f"\nSample Input\n{n}\n\nSample Output\n{n}\n" for n in (2, 10**9))
    problem = f"Time Limit: 0.1 sec\n\nInput\nOne integer n (1 <= n <= 10^9).\n{samples}"
    result = attack("n = int(input())\nfor _ in range(n): pass\nprint(n)", "print(input())", problem, runs=5)
    assert "1000000000" in result["suspect"]["call"]
    assert "shrinking" not in result["stats"]["families"]
