"""A program's quick form starts every run from a fresh state, and nothing that fails there is believed."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

from counterexample_orchestrator.execution import stdin_program
from tests.integration.programs.support import harness, run
from tests.support.attacks import Cpp

LEAVES_STATE = """
    #include <csignal>
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <iostream>
    #include <thread>
    #include <sys/mman.h>
    #include <unistd.h>
    int zeroed[20000000], given = 7, first = [] { int n; std::cin >> n; return n; }();
    thread_local int own = 1;
    int depth(int n) { volatile char kept[100] = {1}; return n ? depth(n - 1) + kept[0] : 0; }
    int main() {
        static int runs;
        int* heap = new int[1000];
        std::cout << ++runs << ++given << ++own << ++zeroed[15000000] << heap[500]++ << " " << 10 << " " << rand();
        std::cout << " " << (signal(SIGUSR1, SIG_IGN) == SIG_DFL) << dup(1) << std::hex;
        if (first == 1) std::memset(mmap(0, 30 << 20, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, 30 << 20);
        if (first == 2) std::thread([] { given = depth(1000); }).join();
        if (first == 3) given = depth(200000);
        if (first == 4) abort();
        if (first == 5) for (long at = 0;; at++) zeroed[-at] = -1;
        if (first == 6) close(0), exit(0);
    }
"""


def test_a_restored_program_keeps_nothing_from_its_last_run(backend):
    code = harness("a.cpp", LEAVES_STATE, memory=128).quick
    outcomes = run(backend, code, ["0", *"1" * 8, *"2233660", "4", "0", "5", "0"])
    *answers, aborted, after, stray, last = outcomes
    assert {*answers, after, last} == {"18210 10 1804289383 13"}
    assert (aborted.name, stray.name.startswith("killed by")) == ("killed by SIGABRT", True)


@pytest.mark.parametrize(
    "source",
    [
        "try: runs += 1\nexcept NameError: runs = 1\nprint(runs)",
        "import math\nprint(int(math.pi) - 2)\nalias = math\nalias.pi = 9",
        "from collections import Counter\nprint(1 + hasattr(Counter, 'seen'))\nCounter.seen = 1",
        "import io, sys\nprint(input())\nsys.stdin = io.StringIO('2')",
        "import sys\nprint(1, flush=True)\nsys.stdout = open(2, 'w')",
        "out = open(1, 'w')\nout.write(open(0).read())",
        "import atexit\natexit.register(print, 1)\nexit()",
        "import sys\nf = lambda n: n and f(n - 1)\ntry: f(2000)\nexcept RecursionError: print(1)\n"
        "sys.setrecursionlimit(9000)",
        "import random\nprint(1 + (random.random() == random.Random(5).random()))\nrandom.seed(5)",
        "import decimal\nprint(decimal.getcontext().prec - 27)\ndecimal.getcontext().prec = 5",
        "import sys as s\nprint(1 + ('x' in s.path))\ns.path.append('x')",
        "import sys\nprint(len(sys.argv))\nsys.argv.append('x')",
    ],
    ids=range(12),
)
def test_a_rerun_python_program_keeps_nothing_from_its_last_run(backend, source):
    assert run(backend, harness("a.py", source).quick, ["1\n"] * 3) == ["1"] * 3


def test_tables_that_come_before_the_input_are_built_once_and_stay_as_they_were(backend):
    source = """
        import random, sys
        read = sys.stdin.readline
        built = random.random()
        table = [n * n for n in range(600_000)]
        n = int(read())
        table[n] += 1
        print(table[2], table[3], built)
    """
    outcomes = [answer.split() for answer in run(backend, harness("a.py", source).quick, ["2\n", "2\n", "3\n", "2\n"])]
    assert [outcome[:2] for outcome in outcomes] == [["5", "9"], ["5", "9"], ["4", "10"], ["5", "9"]]
    assert len({built for *_, built in outcomes[1:]}) == 1


def test_the_size_of_the_input_is_not_fixed_along_with_the_tables(backend):
    source = "import os\ntable = [n * n for n in range(600_000)]\nsize = os.fstat(0).st_size\nprint(size)"
    assert run(backend, harness("a.py", source).quick, ["a", "a", "abc"]) == ["1", "1", "3"]


@pytest.mark.parametrize(
    ("source", "is_plain"),
    [
        ("import sys\nfrom heapq import *\ninput = sys.stdin.readline\nif __name__ == '__main__': print(1)", True),
        ("def f():\n    import threading", False),
        ("import sys\nsys.settrace(print)", False),
        ("from os import chdir", False),
        ("import re\nre._cache", False),
        ("().__class__.__base__", False),
        ("exec(input())", False),
    ],
)
def test_only_a_plain_python_program_shares_an_interpreter(monkeypatch, source, is_plain):
    monkeypatch.syspath_prepend(Path(stdin_program.__file__).with_name("harnesses"))
    assert import_module("console_rerunner").is_plain(ast.parse(source).body) == is_plain


def test_a_crash_in_a_shared_interpreter_does_not_spoil_the_next_run(backend):
    fault, after = run(backend, harness("a.py", "print(6 // int(input()))").quick, ["0", "3"])
    assert (fault.name, fault.line, after) == ("ZeroDivisionError", 1, "2")


def test_a_references_undefined_behaviour_on_the_quick_build_convicts_nobody(attack):
    """Sums above 900 overflow, and without the sanitizers give a wrong answer in place of none."""
    overflows = Cpp(
        '#include <cstdio>\nint main() { int a, b; scanf("%d %d", &a, &b); volatile int c = a + b + 2147482747; '
        'printf("%lld", c - 2147482747LL); }'
    )
    spec = 'input = "a b"\nrequire = ["0 <= a <= 500", "0 <= b <= 500"]'
    options = {"spec": spec, "runs": 1500, "skip_families": ["guided"]}
    result = attack.survives("print(sum(map(int, input().split())))", overflows, **options)
    assert result["stats"]["inputs"] == 1500


def test_java_has_a_quick_form_whose_static_fields_are_fresh(backend):
    source = "class Main { static int runs; public static void main(String[] a) { System.out.println(++runs); } }"
    assert run(backend, harness("Main.java", source).quick, ["", "", ""]) == ["1"] * 3
