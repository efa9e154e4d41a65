"""When the reference is trusted, and when it is not."""

import pytest

from tests.support.attacks import JavaScript

DOUBLE = "def f(n: int): return 2 * n"


def test_a_reference_that_fails_half_the_examples_is_unreliable(attack):
    result = attack(DOUBLE, "def f(n): return n * n", "f(2) -> 4\nf(3) -> 6")
    assert (result["verdict"], result["counterexample"]) == ("oracle_unreliable", None)
    assert "f(3) should be 6, but the reference gives 9" in result["explanation"]


def test_the_reference_outranks_one_odd_example(attack):
    (note,) = attack.survives(DOUBLE, DOUBLE, "f(2) -> 4\nf(3) -> 6\nf(4) -> 9")["notes"]
    assert note.startswith("An example was dropped: f(4) should be 9")


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("import random\ndef f(n): return 2 * n + random.randrange(1000)", "randomness"),
        ("calls = []\ndef f(n):\n    calls.append(n)\n    return 2 * n + len(calls) - 1", "state between calls"),
        ("def f(n): return undefined_name", "answered none"),
        ("def f(n):\n    while True: pass", "answered none"),
    ],
    ids=["random", "stateful", "always crashes", "always hangs"],
)
def test_a_reference_that_cannot_be_trusted_never_convicts(attack, reference, cause):
    result = attack(DOUBLE, reference, time_limit_seconds=0.05, runs=12)
    assert (result["verdict"], result["counterexample"]) == ("oracle_unreliable", None)
    assert cause in result["explanation"]


def test_a_reference_that_answers_few_inputs_is_said_to(attack):
    result = attack(DOUBLE, "def f(n):\n    assert 0 <= n < 5\n    return 2 * n")
    assert result["verdict"] == "inconclusive"
    assert "only 5 inputs were checked" in result["explanation"]
    assert "say nothing about answers" in result["notes"][0]


def test_a_pair_in_parentheses_is_its_last_value_only_if_both_programs_say_so(attack):
    problem, reference = "f(1) == (1, 2)", JavaScript("const f = (n) => (n, n + 1);")
    result = attack(JavaScript("const f = (n) => (n, 2 * n);"), reference, problem)
    assert result["counterexample"]["args"] == [2]
    assert "only the last value" in result["notes"][0]
    assert attack(JavaScript("const f = (n) => [n, n + 1];"), reference, problem)["verdict"] == "oracle_unreliable"
