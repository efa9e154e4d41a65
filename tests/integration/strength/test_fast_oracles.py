"""A model's fast oracle checks what the brute force cannot, and is never trusted alone."""

from tests.support.families import only
from tests.support.models import code, generators

PROBLEM = """
    Return the sum of `a`.
    f([3, 1, 2]) -> 6
    Constraints:
    - 1 <= len(a) <= 1200
    - 0 <= a[i] <= 1000
"""
BRUTE = "def f(a):\n    if len(a) > 500: spend(99)\n    return sum(a)"
RIGHT = "def f(a): return sum(a)"
WRONG_WHEN_LARGE = "def f(a): return sum(a) + (len(a) * len(a) > 999_999)"
GENERATORS = generators(one={"a": "[7]"})


def _attack(model, quick_attack, solution, first, second, problem=PROBLEM, **options):
    model.script(generators=GENERATORS, fast_oracle=[code(source) for source in first], second_fast_oracle=code(second))
    options = options or {"runs": 200, "time_limit_seconds": 0.05, **only("growth")}
    return quick_attack(solution, BRUTE, problem, **options)


def test_two_fast_oracles_convict_where_the_brute_force_gives_out(model, quick_attack):
    oracles, problem = ["def f(a): return sum(a[:3])", RIGHT], PROBLEM.replace("1200", "3000")
    result = _attack(model, quick_attack, WRONG_WHEN_LARGE, oracles, RIGHT, problem, runs=7000, time_limit_seconds=0.1)
    assert result["counterexample"]["call"] == "f([0] * 1000)"
    assert "two fast oracles" in result["notes"][-1]
    assert set(result["proposals"]) == {"fast_oracle", "second_fast_oracle"}
    _, correction = model.asked("fast_oracle")
    assert "should be" in correction.text
    assert not any("999_999" in request.text for request in model.requests if "oracle" in request.step)


def test_one_that_is_wrong_only_on_large_inputs_raises_no_alarm(model, quick_attack):
    result = _attack(model, quick_attack, RIGHT, [WRONG_WHEN_LARGE], RIGHT)
    assert result["verdict"] == "survived"
    assert any("no second fast oracle agrees" in note for note in result["notes"])


def test_one_that_never_agrees_with_the_brute_force_is_not_used(model, quick_attack):
    result = _attack(model, quick_attack, RIGHT, ["def f(a): return max(a)"], RIGHT)
    assert (result["verdict"], result["proposals"], model.asked("second_fast_oracle")) == ("survived", {}, [])
    assert any("too large for the brute force could not be checked" in note for note in result["notes"])
