"""Kotlin, .NET, and the forms of practice sites in each compiled language. Every case is a compilation of its own."""

from pathlib import Path

import pytest

from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from tests.support.attacks import Source
from tests.support.harness_calls import file_of, line_of, results
from tests.support.sandboxes import Sandbox
from tests.support.site_forms import FORMS, SCRIPTS


@pytest.fixture(scope="module")
def backend():
    with Sandbox() as sandbox:
        yield SandboxBackend(sandbox.address)


@pytest.mark.parametrize(
    ("name", "ending"),
    [(name, ending) for name, form in FORMS.items() for ending in form.sources if ending not in SCRIPTS],
)
def test_each_form_reaches_a_compiled_language(backend, name, ending):
    FORMS[name].check(backend, ending)


def test_a_class_in_kotlin(backend):
    file = file_of(
        "kt",
        """
        class Bag(private val first: Int) {
            private val held = PriorityQueue(listOf(first))
            fun add(rows: Array<IntArray>, head: ListNode?) {
                held += rows.map { max(it.sum(), head!!.`val`) }
            }
            fun all(): List<Int> = held.sorted()
        }""",
    )
    answer, fault = results(backend, file, "Bag", (5, [["add", [[1, 2], [9]], [4]], ["all"]]), (5, [["add", [[]], []]]))
    assert answer == [None, [4, 5, 9]]
    assert (fault.name, fault.line, fault.is_deliberate) == ("NullPointerException", line_of(file, "head!!"), False)


def test_csharp_has_the_newest_syntax_where_there_is_dotnet(backend):
    file = file_of(
        "cs",
        """
        public class Solution {
            public int[] Ends(int[] values) {
                int Last() => values[^1];
                return [Last(), values[0]];
            }
        }""",
    )
    answer, fault = results(backend, file, "Ends", ([1, 2, 3],), ([],))
    assert (answer, fault.name, fault.line) == ([3, 1], "IndexOutOfRangeException", line_of(file, "^1"))


def test_a_kotlin_program_on_stdin_is_broken(attack):
    solution = Source("kt", "fun main() {\n    println(12 / (readln().trim().toInt() - 3))\n}")
    reference = "n = int(input())\nprint(int(12 / (n - 3)) if n != 3 else 0)"
    found = attack.finding(solution, reference, spec='input = "n"\nrequire = ["1 <= n <= 9"]')
    assert (found["stdin"], found["kind"], found["line"]) == ("3\n", "crash", 2)


def test_our_atcoder_library_agrees_with_brute_force(backend):
    source = Path(__file__).with_name("atcoder_checks.cpp").read_text()
    assert results(backend, file_of("cpp", source), "check", (110,)) == [5]
