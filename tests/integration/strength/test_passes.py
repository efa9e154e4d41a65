"""What a pass is said to be worth."""

from itertools import product

import pytest

from counterexample.report.text import report_lines
from tests.support.attacks import Cpp, Java, JavaScript, TypeScript, request
from tests.support.families import only

BOUNDS = ["1 <= len(a) <= 30", "0 <= a[i] <= 100"]
RIGHT = "def f(a: list[int]): return max(a)"
# In each, line 5 cannot be reached, and `>=` on line 6 would make no difference.
PYTHON = """
    def f(a: list[int]):
        best = 0
        for x in a:
            if x < 0:
                return -1
            if x > best:
                best = x
        return best

    def unused():
        return 7
"""
_BODY = """{
      %s best = 0;
      for (%s) {
        if (x < 0)
          return -1;
        if (x > best) best = x;
      }
      return best;
    }"""
SOURCES = {
    "python": PYTHON,
    "javascript": JavaScript("function f(a) " + _BODY % ("let", "const x of a")),
    "typescript": TypeScript(
        "function f(a: number[]): number " + _BODY % ("let", "const x of a") + " enum Unused { A }"
    ),
    "cpp": Cpp("int f(vector<int>& a) " + _BODY % ("int", "int x : a")),
    "java": Java("class Solution { int f(int[] a) " + _BODY % ("int", "int x : a") + "}"),
}


@pytest.mark.parametrize("language", SOURCES)
def test_coverage_and_mutants(attack, language):
    strength = attack.survives(SOURCES[language], RIGHT, require=BOUNDS, skip_mutation=False)["strength"]
    coverage, mutation = strength["coverage"], strength["mutation"]
    assert (coverage["branches_taken"], coverage["branches"]) == (4, 5)
    assert [place["line"] for place in coverage["never_reached"]] == [5]
    assert coverage["one_sided"] == [{"line": 4, "text": "x < 0", "remark": "never true"}]
    survivors = {mutant["line"]: mutant["after"] for mutant in mutation["survivors"]}
    assert (set(survivors), mutation["caught"], mutation["mutants"]) == ({5, 6}, 3, 5)
    assert "x >= best" in survivors[6]


def test_every_input_in_the_exhaustive_range_was_run(attack):
    [note] = [attack.survives(RIGHT, RIGHT, require=BOUNDS, runs=1500)["strength"]["exhaustive"]]
    longest, highest = (int(part.split()[-1]) for part in note["range"].split("; "))
    box = [list(a) for size in range(1, longest + 1) for a in product(range(highest + 1), repeat=size)]
    assert note["inputs"] == len(box) > 10
    # A solution that is wrong on the last of them alone is caught by the same search.
    wrong = f"def f(a: list[int]): return max(a) + (repr(a) == repr([{highest}] * {longest}))"
    assert attack.finding(wrong, RIGHT, require=BOUNDS, runs=1500)["args"] == [box[-1]]


def test_a_space_that_was_tried_whole_says_so(attack):
    strength = attack.survives(RIGHT, RIGHT, require=["1 <= len(a) <= 2", "0 <= a[i] <= 2"])["strength"]
    assert (strength["exhaustive"], strength["largest"]["size"]) == (
        {"range": "all that the constraints allow", "inputs": 12},
        2,
    )


def test_with_no_oracle_there_is_coverage_and_no_mutation_score(attack):
    strength = attack.survives(PYTHON, require=BOUNDS, skip_mutation=False)["strength"]
    assert (strength["coverage"]["branches"], strength["mutation"]) == (5, None)


def test_a_source_that_breaks_when_rewritten_still_gets_its_verdict(attack):
    meddles = "import builtins\nassert not hasattr(builtins, 'counterexample_hit')\n" + RIGHT
    strength = attack.survives(meddles, RIGHT, require=BOUNDS, runs=3000)["strength"]
    assert (strength["coverage"], strength["caveats"]) == (
        None,
        ["The solution's coverage was not measured: its traced copy does not build."],
    )


def test_a_cache_that_the_search_filled_hides_no_line(attack):
    cached = """
        from functools import cache
        @cache
        def f(n: int):
            if n < 0: return -1
            return f(n - 1) + 1 if n else 0
    """
    coverage = attack.survives(cached, require=["0 <= n <= 100"])["strength"]["coverage"]
    assert coverage["never_reached"] == [{"line": 4, "text": "return -1"}]
    assert [place["text"] for place in coverage["one_sided"]] == ["n < 0"]


def test_an_input_on_which_the_solution_is_slow_catches_no_harmless_slip(attack):
    slow = """
        import time
        def f(n: int):
            end = time.process_time_ns().__add__(200_000_000 if n in {1000} else int())
            while end.__gt__(time.process_time_ns()): pass
            return n if n > 5 else n
    """
    options = {"require": ["0 <= n <= 1000"], "runs": 2, "skip_mutation": False, **only("growth")}
    strength = attack.survives(slow, "def f(n): return n", **options)["strength"]
    assert (strength["largest"]["call"], strength["mutation"]["caught"], strength["mutation"]["mutants"]) == (
        "f(1000)",
        0,
        2,
    )


def test_it_says_where_answers_stopped_being_checked(attack):
    options = {"require": BOUNDS, "reference_requirements": ["len(a) <= 5"], **only("random")}
    strength = attack.survives(RIGHT, RIGHT, runs=1500, **options)["strength"]
    assert strength["largest"]["size"] > 10
    assert strength["caveats"][0].startswith("The oracle answered up to size 5;")


def test_the_terminal_shows_it(client):
    report = client.run(request(PYTHON, RIGHT, require=BOUNDS, skip_mutation=False))
    text = "\n".join("".join(span if type(span) is str else span[0] for span in line) for line in report_lines(report))
    for wanted in (
        "4 of 5 taken",
        "line 5, never reached: return -1",
        "catch 3 of 5",
        "line 6, not caught: if x >= best:",
    ):
        assert wanted in text


def test_a_pass_with_no_budget_of_its_own_stops_once_nothing_new_is_reached(attack):
    solution = "def f(a: int, b: int): return a if a > b else b"
    options = {"require": ["0 <= a <= 10**6", "0 <= b <= 10**6"], "runs": None, "seconds": None}
    result = attack.survives(solution, "def f(a, b): return max(a, b)", **options)
    assert (result["stop_reason"], result["stats"]["answers_compared"] >= 100_000) == ("saturated", True)
