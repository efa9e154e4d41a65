"""A model's validator, and what is kept of a model's work."""

import pytest

from tests.support.crates import HAS_A_PAIR, PROBLEM, REFERENCE, RIGHT, UNREAD, WRONG
from tests.support.models import Raw, code, generators, reading

DESIGNS = generators(pair={"a": "[7, 7]"})


def validator(claim=HAS_A_PAIR, near_misses="{1: [[[1, 2]]]}"):
    return code(f"def is_legal(a):\n    return {claim}\nNEAR_MISSES = {near_misses}")


def test_a_validator_clears_a_right_solution_and_convicts_a_wrong_one(model, model_attack):
    model.script(validator=validator(), generators=DESIGNS)
    assert "finds illegal" in model_attack.survives(RIGHT, REFERENCE, PROBLEM)["notes"][0]
    assert f"1. {UNREAD}" in model.asked("validator")[0].text
    assert model_attack.finding(WRONG, REFERENCE, PROBLEM)["args"] == [[1, 1, 2, 2]]


def test_no_validator_is_written_until_something_fails(model, quick_attack):
    model.script(validator=validator(), generators=DESIGNS)
    quick_attack.survives(REFERENCE, REFERENCE, PROBLEM, runs=150)
    assert not model.asked("validator")


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (validator("len(a) > 0"), "does not return False for [[1, 2]]"),
        (validator("len(a) > 3"), "does not return True for the example"),
        (validator(near_misses="{}"), "no list for sentence 1"),
        (validator(near_misses="{1: [[7]]}"), "wrong type"),
        (Raw(402), "402"),
    ],
    ids=["too loose", "too strict", "a sentence left out", "a miss that tests nothing", "the model is down"],
)
def test_without_a_validator_that_passes_there_is_only_a_suspect(model, quick_attack, reply, why):
    model.script(validator=reply, generators=DESIGNS)
    result = quick_attack(RIGHT, REFERENCE, PROBLEM, no_fix=False, runs=150)
    assert (result["verdict"], result["suspect"]["call"], result["root_cause"]) == ("inconclusive", "f([1, 2])", None)
    assert why in " ".join(result["notes"])
    assert not model.asked("explain") + model.asked("repair")


def test_a_model_may_retract_a_reading(model, quick_attack):
    problem = "Given an integer n less than 7, double it.\nf(3) -> 6\n\n1 <= n <= 10^6"
    right, wrong = "def f(n: int): return 2 * n", "def f(n: int): return 2 * n if n < 50 else 0"
    accepts_all = code("def is_legal(n):\n    return n >= 1\nNEAR_MISSES = {1: []}")
    model.script(understand=reading(retractions=["n < 7"]), validator=accepts_all, generators=Raw(402))
    quick_attack.survives(wrong, right, problem, no_model=True)
    assert quick_attack.finding(wrong, right, problem)["call"] == "f(50)"


def test_a_second_attack_costs_nothing_until_there_is_a_bug_to_explain(model, quick_attack):
    problem = f"A problem of its own, so that nothing is kept for it yet.\n{PROBLEM}"
    model.script(validator=validator(), generators=DESIGNS)
    assert quick_attack.survives(RIGHT, REFERENCE, problem, afresh=False)["stats"]["nano_usd"]

    model.script()
    again = quick_attack.survives(RIGHT, REFERENCE, problem, afresh=False)
    assert (model.requests, again["stats"]["nano_usd"]) == ([], 0)
    assert {(call["was_kept"], call["nano_usd"]) for call in again["model_calls"]} == {(True, 0)}

    quick_attack.finding(WRONG, REFERENCE, problem, afresh=False)
    assert [request.step for request in model.requests] == ["explain"]


def test_a_call_that_has_nothing_to_add_is_skipped(model, quick_attack):
    problem = "Say whether n is even.\nf(4) -> True\n\nConstraints:\n- 1 <= n <= 200"
    model.script()
    quick_attack.survives("def f(n: int): return n % 2 == 0", "def f(n): return not n & 1", problem)
    assert model.requests == []
