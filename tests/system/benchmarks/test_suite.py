"""The suite is what it says it is: each wrong solution fails on a legal input that the right ones answer."""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.suite.problems import SUITE, load

PROBLEMS = load()
each_problem = pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.name)

# These fail only by taking too long, so they are not run on their witnesses.
SLOW = {
    SUITE / "build_order/wrong/revisits_finished_modules.js",
    SUITE / "count_networks/wrong/unbalanced_union.py",
    SUITE / "count_occurrences/wrong/compares_at_every_position.js",
    SUITE / "kth_smallest/wrong/first_pivot.py",
}

# Each prints a list with one outcome for each input: [answer], or [] if the call raised.
PYTHON = """
import json, runpy, sys
function = runpy.run_path(sys.argv[1])[sys.argv[2]]
def outcome(args):
    try:
        return [function(*args)]
    except Exception:
        return []
print(json.dumps([outcome(args) for args in json.load(sys.stdin)]))
"""
JAVASCRIPT = """
const read = (file) => require("fs").readFileSync(file, "utf8");
const solution = new Function(`${read(process.argv[1])}\nreturn ${process.argv[2]};`)();
const outcome = (args) => { try { return [solution(...args)]; } catch { return []; } };
console.log(JSON.stringify(JSON.parse(read(0)).map(outcome)));
"""
COMMANDS = {".py": [sys.executable, "-I", "-c", PYTHON], ".js": ["node", "-e", JAVASCRIPT]}


def passes(problem, solution, inputs):
    command = [*COMMANDS[solution.path.suffix], solution.path, problem.function]
    done = subprocess.run(command, input=json.dumps(inputs), stdout=subprocess.PIPE, text=True, check=True, timeout=120)
    outcomes = zip(inputs, json.loads(done.stdout), strict=True)
    return [bool(outcome) and problem.is_right(args, *outcome) for args, outcome in outcomes]


def of_tier(problem, *tiers):
    return [solution for solution in problem.solutions if solution.tier in tiers]


def test_the_counts():
    solutions = [solution for problem in PROBLEMS for solution in problem.solutions]
    assert len(PROBLEMS) == 16
    assert [problem.name for problem in PROBLEMS] == sorted(problem.name for problem in PROBLEMS)
    assert Counter(solution.tier for solution in solutions) == {"right": 32, "base": 36, "hard": 12}
    assert Counter(solution.path.suffix for solution in solutions) == {".py": 42, ".js": 38}
    assert {solution.path for solution in solutions if solution.tier == "hard"} >= SLOW


def test_every_solution_on_disk_is_listed():
    on_disk = [*SUITE.glob("*/*/*.py"), *SUITE.glob("*/*/*.js")]
    assert sorted(solution.path for problem in PROBLEMS for solution in problem.solutions) == sorted(on_disk)


@pytest.mark.parametrize("file", ["problem.md", "wrong/greedy.py"])
def test_coin_change_is_the_demo(file):
    demo = SUITE.parents[2] / "examples" / "coin_change" / Path(file).name
    assert (SUITE / "coin_change" / file).read_bytes() == demo.read_bytes()


@each_problem
def test_witnesses_are_legal_and_the_right_solutions_answer_them(problem):
    witnesses = [eval(solution.witness, {}) for solution in of_tier(problem, "base", "hard")]
    assert all(type(args) is tuple and problem.is_legal(args) for args in witnesses)
    assert of_tier(problem, "right")
    for solution in of_tier(problem, "right"):
        assert all(passes(problem, solution, witnesses)), solution.path


@each_problem
def test_wrong_solutions_fail_on_their_witnesses(problem):
    for solution in of_tier(problem, "base", "hard"):
        if solution.path not in SLOW:
            assert passes(problem, solution, [eval(solution.witness, {})]) == [False], solution.path
