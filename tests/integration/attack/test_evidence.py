"""A pass stands on work that was done, a failure that was seen is kept, and the report's figures are true."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from counterexample.report.text import strength
from counterexample.v1.report_pb2 import Report
from counterexample.v1.strength_pb2 import Strength, UnreachedSize
from tests.support import coins
from tests.support.attacks import Cpp, Java, JavaScript

SUM = "def f(a: list[int]): return sum(a)"


def test_identical_attacks_at_once_each_get_the_verdict_that_one_gets_alone(attack):
    def finding(_):
        return attack.finding(coins.GREEDY, coins.RIGHT, coins.PROBLEM, seconds=1)["call"]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(finding, range(6))) == [coins.FINDING["call"]] * 6


def test_a_search_that_ran_few_inputs_is_no_pass(attack):
    sleepy = "import time\ndef f(a: list[int]):\n    time.sleep(0.04)\n    return sum(a)"
    result = attack(sleepy, SUM, seconds=0.5)
    assert result["verdict"] == "inconclusive"
    assert "a pass needs 100; raise --max-seconds" in result["explanation"]


def test_a_failure_that_needs_earlier_calls_is_confirmed_after_the_budget_has_ended(attack):
    # Each fresh process takes a third of the budget to load, and confirming needs a dozen.
    remembers = """
        import time
        time.sleep(0.2)
        seen = []
        def f(n: int):
            seen.append(n)
            return len(seen)
    """
    result = attack(remembers, "def f(n): return 1", "f(1) -> 1\nf(2) -> 1", seconds=0.5, require=["1 <= n <= 2"])
    assert result["verdict"] == "order_dependent"


def test_the_terminal_says_that_a_maximum_was_not_reached():
    report = Report(strength=Strength(unreached=[UnreachedSize(quantity="len(a)", stated="50000", reached="625")]))
    assert "not reached len(a) up to 625; the stated maximum is 50,000" in str(list(strength.strength(report)))


def test_a_short_budget_is_enough_for_an_ordinary_correct_solution(attack):
    assert attack.survives(SUM, SUM, runs=10**9, seconds=1, skip_mutation=False)["stop_reason"] == "max_seconds"


BY_ACCIDENT = {
    "python": "def f(a: list[int]):\n    return a[0]  # never raise here",
    "python, beside a raise": "def f(a: list[int]):\n    assert a[0] == a[0]\n    return 0",
    "javascript": JavaScript("/** @param {number[]} a */\nfunction f(a) { return a.reduce((x, y) => y); } // no throw"),
    "java": Java("class Solution { int f(int[] a) { return a[0]; } } // cannot throw"),
    "c++": Cpp("int f(vector<int> a) { return a.at(0); } // may throw"),
}
ON_PURPOSE = {
    "python": "def f(a: list[int]):\n    if not a:\n        raise IndexError(\n            'empty')\n    return a[0]",
    "javascript": JavaScript(
        "/** @param {number[]} a */\nfunction f(a) {\n  const error = new TypeError('empty');\n"
        "  if (!a.length) throw error;\n  return 0;\n}"
    ),
    "java": Java(
        "class Solution { int f(int[] a) { if (a.length == 0) throw new\n ArrayStoreException(); return 0; } }"
    ),
    "c++": Cpp('int f(vector<int> a) { if (a.empty()) throw out_of_range("empty"); return 0; }'),
}


@pytest.mark.parametrize("solution", BY_ACCIDENT.values(), ids=BY_ACCIDENT)
def test_a_word_on_the_line_does_not_excuse_a_crash(attack, solution):
    assert attack.finding(solution, skip_families=["guided"])["args"] == [[]]


@pytest.mark.parametrize("solution", ON_PURPOSE.values(), ids=ON_PURPOSE)
def test_an_input_that_the_solution_rejects_is_known_to_be(attack, solution):
    result = attack(solution, runs=2500, skip_families=["guided"])
    assert result["counterexample"] is None
    assert any("on purpose" in note for note in result["notes"])


@pytest.mark.parametrize(
    "solution",
    [
        "def f(n: int):\n    raise ValueError('Exceeds the limit: signed integer overflow')",
        "def f(n: int):\n    raise ValueError(\"No module named 'numpy'\")",
        "def f(n: int):\n    raise NameError(\"name 'SortedList' is not defined\")",
        JavaScript("/** @param {number} n */\nfunction f(n) { throw new RangeError('Maximum call stack'); }"),
    ],
    ids=["overflow", "module", "name", "stack"],
)
def test_a_message_cannot_pass_for_what_the_runtime_says(attack, solution):
    assert attack.finding(solution, "def f(n): return 0", require=["n >= 1000"])["kind"] == "crash"
