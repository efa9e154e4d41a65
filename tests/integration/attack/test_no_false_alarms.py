"""Right solutions survive however they behave, and what may not be claimed is only a note."""

import pytest

from counterexample.errors import InvalidInput
from tests.support.attacks import JavaScript

SORTED = "def f(a: list[int]): return sorted(a)"
ODD_BUT_RIGHT = {
    "prints": "import sys\ndef f(a):\n    print('=[]' * 999); print('!', file=sys.stderr)\n    return sorted(a)",
    "closes stdout": "import os\nos.close(1)\ndef f(a): return sorted(a)",
    "reads stdin": "import sys\ndef f(a):\n    sys.stdin.read()\n    return sorted(a)",
    "has a driver": "def f(a): return sorted(a)\nn = int(input())\nprint(f(list(map(int, input().split()))))",
    "has a guarded driver": "def f(a): return sorted(a)\nif __name__ == '__main__':\n    raise SystemExit(1)",
    "mutates its arguments": "def f(a):\n    a.sort()\n    result = a[:]\n    a.clear()\n    return result",
    "is a generator": "def f(a):\n    yield from sorted(a)",
    "returns a tuple": "def f(a): return tuple(sorted(a))",
    "returns a deque": "from collections import deque\ndef f(a): return deque(sorted(a))",
    "is async": "async def f(a): return sorted(a)",
    "caches": "from functools import cache\n@cache\ndef g(t): return sorted(t)\ndef f(a): return g(tuple(a))",
    "uses a thread": """
        from concurrent.futures import ThreadPoolExecutor
        def f(a):
            with ThreadPoolExecutor(1) as pool:
                return pool.submit(sorted, a).result()
    """,
    "replaces json": "import json\njson.dumps = json.loads = None\ndef f(a): return sorted(a)",
    "js prints": JavaScript("function f(a) { console.log('=[]'); return a.sort((x, y) => x - y); }"),
    "js has a driver": JavaScript("""
        const lines = require("fs").readFileSync(0, "utf8").split("\\n");
        function f(a) { return a.sort((x, y) => x - y); }
        console.log(f(JSON.parse(lines[0])));
    """),
    "js generator": JavaScript("function* f(a) { yield* a.sort((x, y) => x - y); }"),
    "js async": JavaScript("const f = async (a) => a.sort((x, y) => x - y);"),
    "js module": JavaScript("import assert from 'node:assert';\nexport const f = (a) => a.sort((x, y) => x - y);"),
    "js default export": JavaScript("export default function (a) { return a.sort((x, y) => x - y); }"),
    "js commonjs export": JavaScript("module.exports = { f(a) { return a.sort((x, y) => x - y); } };"),
}
BINARY_SEARCH = """
    from bisect import bisect_left
    def f(a, x):
        at = bisect_left(a, x)
        return at < len(a) and a[at] == x
"""
MEMBERSHIP = "def f(a, x): return x in a"
SORTED_EXAMPLES = "f([1, 3, 5, 8], 3) -> True\nf([2, 4, 6, 9, 11], 5) -> False"


@pytest.mark.parametrize("solution", ODD_BUT_RIGHT.values(), ids=ODD_BUT_RIGHT)
def test_a_right_solution_survives(attack, solution):
    result = attack.survives(solution, SORTED, runs=100)
    assert (result["stats"]["answers_compared"], result["notes"]) == (100, [])


def test_deep_recursion_is_fine_once_the_solution_raises_its_limit(attack):
    solution = "import sys\nsys.setrecursionlimit(10**6)\ndef f(n: int): return n and 1 + f(n - 1)"
    result = attack.survives(solution, "def f(n): return n", require=["n in (0, 1, 100000)"])
    assert (result["stats"]["inputs"], result["notes"]) == (3, [])


def test_a_failure_that_breaks_the_examples_order_is_a_suspect(attack):
    suspect = attack(BINARY_SEARCH, MEMBERSHIP, SORTED_EXAMPLES, runs=8000)["suspect"]
    assert suspect["sentences"] == ["assumed from the examples: is_sorted(a)"]


def test_the_same_failure_is_claimed_once_an_example_is_unsorted(attack):
    assert (
        attack.finding(BINARY_SEARCH, MEMBERSHIP, f"{SORTED_EXAMPLES}\nf([1, 7, 3], 1) -> True")["expected"] == "True"
    )


def test_empty_and_negative_values_are_fair_unless_ruled_out(attack):
    solution, reference = "def f(a): return max([0, *a])", "def f(a): return max(a, default=0)"
    example = "f([3, 1, 2]) -> 3"
    assert attack.finding(solution, reference, example)["args"] == [[-1]]
    attack.survives(
        solution, reference, f"Given a list of positive integers, return the largest.\n{example}", runs=3000
    )


def test_an_input_that_the_reference_rejects_says_nothing(attack):
    reference = "def f(n: int):\n    assert n >= 0\n    return n"
    assert attack.survives("def f(n): return abs(n)", reference)["stats"]["oracle_silent"] > 0


def test_a_timeout_at_a_size_that_nothing_allows_is_a_note(attack):
    slow = "def f(n: int): return n if n < 2 else f(n - 1) + f(n - 2)"
    fast = "def f(n):\n    a, b = 0, 1\n    for _ in range(min(n, 500)): a, b = b, a + b\n    return a"
    result = attack(slow, fast, "f(5) -> 5", require=["n >= 0"], time_limit_seconds=0.05, runs=60)
    assert result["verdict"] == "inconclusive"
    assert "state the bound on their size" in result["explanation"]
    assert any("no stated bound" in note for note in result["notes"])


def test_a_slow_reference_is_no_fault_of_the_solution(attack):
    slow = "def f(n: int):\n    while n > 5: pass\n    return n"
    result = attack.survives("def f(n): return n", slow, require=["0 <= n <= 8"], time_limit_seconds=0.1)
    assert result["stats"]["oracle_silent"] == 3


def test_a_call_that_overruns_the_probe_but_not_the_limit_passes(attack):
    solution = """
        import time
        def f(n: int):
            start = time.process_time()
            while n == 2 and time.process_time() - start < 0.15: pass
            return n
    """
    assert attack.survives(solution, "def f(n): return n", require=["0 <= n <= 3"])["notes"] == []


def test_a_wrong_answer_behind_a_slow_call_is_still_found(attack):
    solution = """
        import time
        def f(n: int):
            start = time.process_time()
            while n == 2 and time.process_time() - start < 0.15: pass
            return n + (n == 2)
    """
    assert attack.finding(solution, "def f(n): return n", require=["0 <= n <= 3"])["actual"] == "3"


def test_with_no_reference_a_deliberate_rejection_is_a_note(attack):
    solution = "def f(n: int):\n    if n < 0: raise ValueError('negative')\n    return n"
    (note,) = attack.survives(solution, problem="f(3) -> 3")["notes"]
    assert "on purpose" in note


def test_a_solution_cannot_see_the_reference_or_its_answers(attack):
    snoop = """
        import glob, os
        def f(n: int):
            here = set(os.listdir())
            return len(here - {'solution.py', 'python_harness.py'}) + len(glob.glob('../*/solution.py'))
    """
    assert attack.survives(snoop, "def f(n): return 0", runs=20)["stats"]["answers_compared"] == 20


def test_an_answer_may_come_in_any_order_only_if_the_statement_says_so(attack):
    solution, reference = "def f(a: list[int]): return [a[::-1], [1]]", "def f(a): return [[1], a]"
    assert attack.survives(solution, reference, "You can return the answer in any order.")["spec"]["any_order"]
    assert attack.finding(solution, reference, "The input is in any order. Return it.")
    assert attack.finding("def f(a: list[int]): return [[1], [*{*a}]]", reference, "Return it in any order.")


def test_javascript_loses_digits_only_at_a_stated_size(attack):
    pair = JavaScript("function f(a, b) { return a + b; }"), "def f(a, b): return a + b", "f(1, 2) -> 3"
    assert "no stated bound" in attack.survives(*pair, runs=6000)["notes"][0]
    assert attack.finding(*pair, require=["0 <= a < 2**53", "0 <= b < 2**53"])["kind"] == "wrong_answer"


def test_an_unknown_kind_of_node_is_refused_and_not_passed_an_array(attack):
    with pytest.raises(InvalidInput, match="only ListNode and TreeNode"):
        attack(JavaScript("/** @param {_Node} head */\nfunction f(head) { return head.val; }"), None, "f([1]) -> 1")


def test_a_default_time_limit_that_the_reference_breaks_too_gets_a_margin(attack):
    """Asleep, a call gets twice the limit of 2 s."""
    slow = "import time\ndef f(n: int):\n    if n > 99: time.sleep(4.5)\n    return n"
    attack.survives(slow, slow, require=["n in (1, 100)"])


def test_where_both_give_out_a_promise_that_was_not_read_may_be_why(attack):
    hungry = "def f(n: int):\n    return len(bytearray(1 << 40 if n > 50 else n))"
    problem = """
        Input: n = 2
        Output: 2

        Constraints:
        - 1 <= n <= 60
        - The test cases are generated such that there are fewer than 150 combinations.
    """
    (sentence,) = attack(hungry, hungry, problem)["suspect"]["sentences"]
    assert attack.finding(hungry, hungry, problem, waived=[sentence])["kind"] == "memory"
