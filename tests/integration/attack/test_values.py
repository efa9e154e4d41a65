"""Values cross languages exactly, and answers compare as the docs say."""

import pytest

from tests.support.attacks import Attacker, JavaScript
from tests.support.judge0 import Judge0
from tests.support.models import services_with


def test_integers_past_2_to_the_53_compare_by_their_digits(attack):
    exact = "def f(n: int): return 3 ** n"
    inexact = JavaScript("function f(n) { let x = 1; while (n--) x *= 3; return x; }")
    found = attack.finding(inexact, exact, require=["0 <= n <= 60"])
    assert (found["args"], found["expected"]) == ([34], str(3**34))
    attack.survives(JavaScript("const f = (n) => 3n ** BigInt(n);"), exact, require=["0 <= n <= 60"])


def test_a_python_float_does_not_pass_for_a_large_integer(attack):
    found = attack.finding("def f(n: int): return int(n / 1)", "def f(n): return n", require=["0 <= n <= 10**18"])
    assert found["args"][0] > 2**53


def test_floats_compare_within_the_tolerance(attack):
    reference, bounds = "def f(x: float): return x", ["0 <= x <= 100"]
    near = "def f(x): return x + 1e-8"
    assert attack.survives(near, reference, require=bounds)["spec"]["tolerance"] == 1e-6
    attack.finding("def f(x): return x + 1e-3", reference, require=bounds)
    attack.finding(near, reference, require=bounds, spec="tolerance = 1e-12")


@pytest.mark.parametrize(
    ("python", "javascript"),
    [
        ("[float('nan'), float('inf'), -float('inf'), -0.0]", "[NaN, Infinity, -Infinity, -0]"),
        ("{1, 2, 3}", "new Set([3, 2, 1])"),
        ("{1: 'a', (2, 3): None}", "new Map([[[2, 3], null], [1, 'a']])"),
        ("{1: 2, 'b': [True]}", "({ b: [true], 1: 2 })"),
        ("'é\\U0001f600\\ud800\\n\\u2028'", "'é\\u{1f600}\\ud800\\n\\u2028'"),
        ("None", "undefined"),
        ("-7 ** 20000", "-(7n ** 20000n)"),
        ("list(range(20000))", "Array.from({ length: 20000 }, (_, i) => i)"),
    ],
    ids=lambda text: text[:20],
)
def test_the_same_answer_in_both_languages(attack, python, javascript):
    reference, one_input = f"def f(n: int): return {python}", ["n == 0"]
    result = attack.survives(JavaScript(f"const f = (n) => {javascript};"), reference, require=one_input)
    assert result["stats"]["answers_compared"] == 1
    attack.finding(JavaScript(f"const f = (n) => [{javascript}];"), reference, require=one_input)


@pytest.mark.parametrize(
    "hint", ["str", "list[tuple[int, str]]", "set[int]", "dict[str, list[float]]", "dict[int, bool]", "int | None"]
)
def test_arguments_come_back_from_javascript_as_they_went(attack, hint):
    result = attack.survives(JavaScript("const f = (x) => x;"), f"def f(x: {hint}): return x", runs=700)
    assert result["stats"]["answers_compared"] == result["stats"]["inputs"] > 100


def test_an_answer_of_30_mb_is_compared(attack):
    pair = JavaScript("const f = (n) => 'ab'.repeat(15_000_000);"), "def f(n: int): return 'ab' * 15_000_000"
    assert attack.survives(*pair, require=["n == 0"], time_limit_seconds=5)["stats"]["answers_compared"] == 1


@pytest.fixture(scope="module")
def cramped_attack(tmp_path_factory):
    """On a back end that sends back 256 KB at most, so that an answer is cheaply too large."""
    with Judge0(languages=["python"], MAX_MAX_FILE_SIZE=256) as server:
        settings = {"COUNTEREXAMPLE_BACKEND": "judge0", "COUNTEREXAMPLE_JUDGE0_URL": server.url}
        with services_with(tmp_path_factory.mktemp("cramped"), **settings) as client:
            yield Attacker(client)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("'ab' * 150_000", "survived"),
        ("'ab' * 149_999 + 'aa'", "counterexample"),
        ("'ab' * 150_001", "counterexample"),
        ("'ab'", "counterexample"),
        ("5", "counterexample"),
    ],
)
def test_answers_too_large_to_send_back_are_still_compared(cramped_attack, answer, verdict):
    result = cramped_attack(f"def f(n): return {answer}", "def f(n: int): return 'ab' * 150_000", require=["n == 0"])
    assert result["verdict"] == verdict


def test_a_long_answer_shows_where_it_first_differs(attack):
    found = attack.finding(
        "def f(n): return [i + (i == 70) for i in range(100)]", "def f(n: int): return list(range(100))"
    )
    assert found["difference"] == "[70]: expected 70, got 71"


def test_a_cyclic_answer_is_a_wrong_answer(attack):
    found = attack.finding("def f(n):\n    a = []\n    a.append(a)\n    return a", "def f(n: int): return []")
    assert "cyclic" in found["actual"]


def test_functions_that_return_nothing_are_flagged_as_weak_evidence(attack):
    (note,) = attack.survives("def f(a): print(a)", "def f(a: int): print(-a)")["notes"]
    assert "Return the result" in note
