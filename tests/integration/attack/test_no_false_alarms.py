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


@pytest.mark.parametrize("solution", ODD_BUT_RIGHT.values(), ids=ODD_BUT_RIGHT)
def test_a_right_solution_survives(attack, solution):
    result = attack.survives(solution, SORTED, runs=100)
    assert (result["stats"]["answers_compared"], result["notes"]) == (100, [])


def test_deep_recursion_is_fine_once_the_solution_raises_its_limit(attack):
    solution = "import sys\nsys.setrecursionlimit(10**6)\ndef f(n: int): return n and 1 + f(n - 1)"
    result = attack.survives(solution, "def f(n): return n", require=["n in (0, 1, 100000)"])
    assert (result["stats"]["inputs"], result["notes"]) == (3, [])


def test_a_solution_cannot_see_the_reference_or_its_answers(attack):
    snoop = """
        import glob, os
        def f(n: int):
            here = set(os.listdir())
            return len(here - {'solution.py', 'python_harness.py'}) + len(glob.glob('../*/solution.py'))
    """
    assert attack.survives(snoop, "def f(n): return 0", runs=20)["stats"]["answers_compared"] == 20


def test_javascript_loses_digits_only_at_a_stated_size(attack):
    pair = JavaScript("function f(a, b) { return a + b; }"), "def f(a, b): return a + b", "f(1, 2) -> 3"
    assert "no stated bound" in attack.survives(*pair, runs=6000)["notes"][0]
    assert attack.finding(*pair, require=["0 <= a < 2**53", "0 <= b < 2**53"])["kind"] == "wrong_answer"


def test_an_unknown_kind_of_node_is_refused_and_not_passed_an_array(attack):
    with pytest.raises(InvalidInput, match="this kind of node cannot be generated"):
        attack(JavaScript("/** @param {_Node} head */\nfunction f(head) { return head.val; }"), None, "f([1]) -> 1")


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


@pytest.mark.parametrize(("mebibytes", "verdict"), [(400, "survived"), (1000, "counterexample")])
def test_our_default_memory_limit_is_broken_only_by_a_wide_margin(attack, mebibytes, verdict):
    hungry = f"def f(n: int):\n    return n + (b'\\0' * (({mebibytes} << 20) * (n > 1) + 1))[0]"
    assert attack(hungry, "def f(n: int): return n", require=["n in (1, 100000)"])["verdict"] == verdict
