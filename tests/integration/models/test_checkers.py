"""Problems with several right answers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample_orchestrator.search.corruptions import corruptions
from tests.support.attacks import source_file
from tests.support.in_process import attack
from tests.support.models import Raw, code, generators, reading

PROBLEM = """
Return an index of the largest number in `a`. If there are several, return any of them.

    top([1, 9, 2]) -> 1
    top([5, 5, 1]) -> 1

1 <= len(a) <= 20
0 <= a[i] <= 9
"""
UNFLAGGED = PROBLEM.replace("If there are several, return any of them.", "Ties are broken as you like.")
FIRST = "def top(a): return a.index(max(a))"
LAST = "def top(a): return max(range(len(a)), key=lambda i: (a[i], i))"
SKIPS_THE_END = "def top(a): return a.index(max(a[:3]))"
CHECKER = code("def check(a, candidate, known): return candidate in range(len(a)) and a[candidate] == max(a)")
SCRIPT = {
    **dict.fromkeys(("oracle", "second_oracle"), code(FIRST)),
    **dict.fromkeys(("checker", "second_checker"), CHECKER),
    "generators": generators(ties={"a": "[3, 3]"}),
}


@pytest.mark.parametrize(
    ("problem", "sign"),
    [
        (PROBLEM, {}),
        (UNFLAGGED, {"understand": reading(several_answers="Ties are broken as you like")}),
        (UNFLAGGED, {"oracle": code(f"SEVERAL_ANSWERS = True\n{FIRST}")}),
    ],
    ids=["the statement", "the reading", "the oracle"],
)
def test_another_right_answer_passes_whoever_sees_that_there_are_several(model, quick_attack, problem, sign):
    model.script(**SCRIPT | sign)
    assert set(quick_attack.survives(LAST, None, problem, runs=300)["proposals"]) == {"oracle", "checker"}


@pytest.mark.parametrize("reference", [None, FIRST], ids=["a model's oracle", "a reference"])
def test_a_wrong_answer_needs_both_checkers(model, model_attack, reference):
    model.script(**SCRIPT)
    result = model_attack(SKIPS_THE_END, reference, PROBLEM, runs=5000)
    assert (result["counterexample"]["call"], "second_checker" in result["proposals"]) == ("top([0, 0, 0, 1])", True)


def test_a_checker_that_is_too_strict_is_outvoted(model, quick_attack):
    strict = code("def check(a, c, known): return c in range(min(len(a), 3)) and a[c] == max(a) or c == known")
    model.script(**SCRIPT | {"checker": strict})
    assert "second_checker" in quick_attack.survives(LAST, None, PROBLEM, runs=400)["proposals"]


@pytest.mark.parametrize(
    ("body", "why"),
    [("isinstance(c, int)", "fails to reject"), ("False", "does not accept"), ("1 / 0", "does not accept")],
)
def test_a_checker_is_tested_on_the_examples_and_on_corrupted_answers(model, quick_attack, body, why):
    model.script(**SCRIPT | {"checker": code(f"def check(a, c, known): return {body}")})
    result = quick_attack(FIRST, None, PROBLEM, runs=50)
    assert (result["verdict"], why in result["explanation"]) == ("oracle_unreliable", True)
    assert len(model.asked("checker")) == 3


def test_with_no_checker_a_reference_that_differs_convicts_nobody(model, quick_attack):
    model.script(**SCRIPT | {"checker": Raw(402)})
    result = quick_attack(FIRST, LAST, PROBLEM, runs=100)
    assert (result["verdict"], "several answers" in result["suspect"]["reason"]) == ("inconclusive", True)


@given(st.recursive(st.integers() | st.text(max_size=4) | st.booleans(), st.lists, max_leaves=8))
def test_every_answer_has_corruptions_of_its_own_type(answer):
    spoiled = corruptions(answer)
    assert spoiled
    assert all(wrong != answer and type(wrong) is type(answer) for wrong in spoiled)


@pytest.mark.parametrize(
    ("reference", "problem"), [(LAST, PROBLEM), (f"SEVERAL_ANSWERS = True\n{LAST}", UNFLAGGED)], ids=["said", "marked"]
)
def test_with_no_model_several_answers_need_the_users_checker(reference, problem):
    assert "--checker" in attack(FIRST, reference, problem, runs=100)["explanation"]
    checker = source_file("check", "def check(a, at): return a[at] == max(a)")
    attack.survives(FIRST, reference, problem, runs=100, checker=checker)
    assert attack.finding(SKIPS_THE_END, reference, problem, checker=checker)["call"] == "top([0, 0, 0, 1])"
