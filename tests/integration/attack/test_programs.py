"""Whole attacks on programs that read stdin, with the users' own generators, validators, checkers and interactors."""

import pytest

from counterexample.errors import InvalidInput
from tests.support.attacks import source_file

PAGE = """
    <div class="problem-statement"><div class="time-limit"><div>time limit per test</div>1 second</div>
    <div class="memory-limit"><div>memory limit per test</div>128 megabytes</div>
    <p>Print the second largest value of an array.</p>
    <div class="section-title">Input</div>
    <p>The first line contains one integer $$$t$$$ ($$$1 \\le t \\le 4$$$) &mdash; the number of test cases.</p>
    <p>The first line of each test case contains an integer $$$n$$$ ($$$2 \\le n \\le 6$$$).</p>
    <p>The second line contains $$$n$$$ integers $$$a_1, a_2, \\ldots, a_n$$$ ($$$1 \\le a_i \\le 10^9$$$).</p>
    <div class="section-title">Output</div><p>For each test case, print the answer.</p>
    <div class="section-title">Example</div>
    <div class="title">Input</div><pre>2<br>3<br>5 1 7<br>2<br>4 9</pre><div class="title">Output</div><pre>5<br>4</pre>
"""
CASES = "for _ in range(int(input())):\n    n, a = int(input()), list(map(int, input().split()))\n    {}\n"
RIGHT = CASES.format("print(sorted(a)[-2])")
SKIPS_TIES = CASES.format("print(sorted({0, *a})[-2])")

NO_FORMAT = "Add up the numbers that are in brackets."
BRACKETS = "import re, sys\nprint(sum(map(int, re.findall(r'\\[({})\\]', sys.stdin.read()))))"
MAKES_BRACKETS = (
    "import random, sys\nrandom.seed(sys.argv[1])\nprint(*(f'[{random.randint(1, 30)}]' for _ in range(4)))"
)

HIDDEN_NUMBER = 'input = "n secret"\nrequire = ["1 <= secret <= n <= 100"]'
INTERACTOR = """
    import sys
    n, secret = map(int, open(sys.argv[1]).read().split())
    print(n, flush=True)
    for line in sys.stdin:
        kind, guess = line.split()
        if kind == "!":
            sys.exit(0 if int(guess) == secret else f"the number was {secret}")
        print("<" if secret < int(guess) else ">=", flush=True)
    sys.exit(1)
"""
SEARCH = """
    low, high = 1, int(input())
    while low {}< high:
        middle = (low + high + 1) // 2
        print("?", middle, flush=True)
        low, high = (low, middle - 1) if input() == "<" else (middle, high)
    print("!", low)
"""


def tool(name, source):
    return {name: source_file(name, source)}


def test_a_pasted_page_is_enough_and_the_cases_shrink_to_one(attack):
    result = attack(SKIPS_TIES, RIGHT, PAGE)
    found = result["counterexample"]
    assert (found["stdin"], found["expected"], found["actual"]) == ("1\n2\n1 1\n", "1", "0")
    assert "args" not in found
    assert (result["spec"]["time_limit_seconds"], result["spec"]["memory_limit_mib"]) == (1, 128)


def test_state_left_from_one_case_needs_two(attack):
    keeps_values = "seen = []\n" + CASES.format("seen += a; print(sorted(seen)[-2])")
    assert attack.finding(keeps_values, RIGHT, PAGE)["stdin"].startswith("2\n2\n")


def test_output_compares_by_tokens(attack):
    attack.survives(CASES.format("a.remove(max(a)); print(' ', max(a), end='\\r\\n\\n')"), RIGHT, PAGE, runs=30)


def test_a_brute_force_is_asked_only_within_its_own_bounds(attack):
    brute = CASES.format("print(min(a) if n == 2 else 'too many')")
    result = attack.survives(RIGHT, brute, PAGE, reference_requirements=["n <= 2"], runs=120)
    assert 10 < result["stats"]["answers_compared"] < 120
    assert any("5 1 7" in note and "beyond its bounds" in note for note in result["notes"])


def test_a_validator_rules_out_what_the_statement_did_not(attack):
    no_ties = CASES.format("assert len(set(a)) == n")
    attack.survives(SKIPS_TIES, RIGHT, PAGE, runs=50, **tool("validator", no_ties))
    with pytest.raises(InvalidInput, match="rejects a sample"):
        attack(SKIPS_TIES, RIGHT, PAGE, **tool("validator", CASES.format("assert n == 2")))


def test_a_generator_alone_is_enough_and_a_validator_lets_its_text_shrink(attack):
    files = BRACKETS.format("\\d"), BRACKETS.format("\\d+"), NO_FORMAT
    assert attack.finding(*files, **tool("generator", MAKES_BRACKETS))["stdin"].count("[") == 4
    validator = "import re\nassert all(re.fullmatch(r'\\[\\d+\\]', word) for word in input().split())"
    found = attack.finding(*files, **tool("generator", MAKES_BRACKETS), **tool("validator", validator))
    assert found["stdin"].count("[") == 1


@pytest.mark.parametrize(
    "checker",
    [
        "import sys\ngiven, output, _ = (open(name).read().split() for name in sys.argv[1:])\n"
        "sys.exit(sum(map(int, output)) != int(given[0]))",
        "def check(stdin, output): return sum(map(int, output.split())) == int(stdin)",
    ],
    ids=["program", "function"],
)
def test_a_checker_accepts_other_right_answers(attack, checker):
    terms = {"spec": 'input = "n"\nrequire = ["0 <= n <= 20"]', **tool("checker", checker)}
    attack.survives("print(0, input())", "print(input(), 0)", **terms)
    assert attack.finding("n = int(input())\nprint(n // 2, n // 2)", "print(input(), 0)", **terms)["stdin"] == "1\n"


def test_an_interactive_solution_is_judged_by_its_interactor(attack):
    terms = {"spec": HIDDEN_NUMBER, **tool("interactor", INTERACTOR)}
    assert attack.survives(SEARCH.format(""), runs=12, max_queries=7, **terms)["answers_checked"]
    found = attack.finding(SEARCH.format("+ 1 "), **terms)
    assert (found["kind"], found["stdin"], found["transcript"].split("\n")[:2]) == (
        "wrong_answer",
        "2 2\n",
        ["< 2", "> ! 1"],
    )


def test_a_broken_interactor_is_never_the_solutions_fault(attack):
    result = attack(SEARCH.format(""), spec=HIDDEN_NUMBER, runs=6, **tool("interactor", "print(1 // 0)"))
    assert result["verdict"] == "oracle_unreliable"
    assert "ZeroDivisionError" in result["explanation"]


def test_a_reference_that_crashes_on_most_inputs_does_not_hold_up_the_rest(attack):
    solution, picky = "print(int(input()))", "n = int(input())\nassert n % 5 == 0\nprint(n)"
    result = attack.survives(solution, picky, spec='input = "n"\nrequire = ["1 <= n <= 200"]')
    assert (result["stop_reason"], result["stats"]["answers_compared"]) == ("exhausted", 40)
