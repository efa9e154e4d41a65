"""Bugs that random inputs miss are found by the family that is meant for them, and not without it."""

import re

import pytest

from tests.support.attacks import Cpp, Java, JavaScript
from tests.support.families import only

WIDE = ["-10**9 <= a <= 10**9", "-10**9 <= b <= 10**9"]
ZERO = "def f(a: int, b: int): return 0"
# No constant is the answer, so only the comparisons' operands lead there.
DERIVED = {
    "python": "def f(a: int, b: int): return int(7 * a + 3 == 86419749 and a - 5 * b == 11111108)",
    "javascript": JavaScript("function f(a, b) { return 7 * a + 3 === 86419749 && a - 5 * b === 11111108 ? 1 : 0 }"),
    # A constant that is declared but never defined has no address to trace it by.
    "cpp": Cpp("""
        struct Key { static const int FIRST = 86419749; };
        int f(int a, int b) { if (7LL * a + 3 == Key::FIRST && a - 5LL * b == 11111108) return 1; return 0; }
    """),
    "java": Java(
        "class Solution { int f(int a, int b) { return 7L * a + 3 == 86419749 && a - 5L * b == 11111108 ? 1 : 0; } }"
    ),
}


@pytest.mark.parametrize("language", DERIVED)
def test_operands_lead_to_a_derived_value(attack, language):
    result = attack(DERIVED[language], ZERO, require=WIDE, runs=10_000)
    assert (result["counterexample"]["args"], result["stats"]["found_by"]) == ([12345678, 246914], "guided")


def test_without_feedback_it_survives(attack):
    result = attack.survives(DERIVED["python"], ZERO, require=WIDE, runs=5000, skip_families=["guided"])
    assert "guided" not in result["stats"]["families"]
    assert result["repeat"].count("--skip-family guided") == 1


def test_a_branch_of_the_reference_guides_too(attack):
    assert attack.finding(ZERO, DERIVED["python"], require=WIDE)["args"] == [12345678, 246914]


def test_a_program_on_stdin_is_guided(attack):
    problem = "Input\nOne integer n (1 <= n <= 10^9).\n\nOutput\nPrint n.\n\nExample\nInput\n5\nOutput\n5\n"
    wrong = "n = int(input())\nif 3 * n - 11 == 370370356:\n    n = 0\nprint(n)"
    assert attack.finding(wrong, "print(int(input()))", problem, **only("random", "guided"))["stdin"] == "123456789\n"


def test_a_word_is_spelled_out_one_comparison_at_a_time(attack):
    wrong = """
        def f(s: str):
            if len(s) > 4 and s[0] == "q" and s[1] == "u" and s[2] == "i" and s[3] == "r" and s[4] == "k":
                return -1
            return len(s)
    """
    assert attack.finding(wrong, "def f(s): return len(s)", require=["len(s) <= 50"])["args"] == ["quirk"]


def test_a_sum_is_spread_over_members_that_cannot_reach_it_alone(attack):
    wrong = "def f(a: list[int]): return sum(a) - (sum(a) + 17 == 3400)"
    found = attack.finding(wrong, "def f(a): return sum(a)", require=["len(a) <= 20", "0 <= a[i] <= 1000"])
    assert sum(found["args"][0]) == 3383


def test_a_constant_becomes_a_length(attack):
    wrong = "def f(a: list[int]): return sum(a[:1500])"
    result = attack(wrong, "def f(a): return sum(a)", require=["len(a) <= 5000"], runs=20_000, **only("constants"))
    assert (len(result["counterexample"]["args"][0]), result["stats"]["found_by"]) == (1501, "constants")


@pytest.mark.parametrize(
    ("wrong", "right", "statement", "call"),
    [
        (
            JavaScript("function f(words) { const seen = {}; return words.filter((w) => seen[w]).length }"),
            "def f(words): return 0",
            'f(["ab", "cd"]) -> 0',
            r'f\(\["(constructor|__proto__|toString|valueOf|hasOwnProperty)"\]\)',
        ),
        (
            "def f(n): return int(n ** 0.5)",
            "import math\ndef f(n): return math.isqrt(n)",
            "f(10) -> 3\nConstraints:\n- 0 <= n <= 10^16",
            None,
        ),
        (
            JavaScript("function f(s) { return s.length }"),
            "def f(s): return len(s)",
            'Count the code points of `s`, which may hold any Unicode characters.\nf("ab") -> 2',
            r'f\("😀"\)',
        ),
    ],
    ids=["inherited key", "square root", "outside the BMP"],
)
def test_a_hazard_of_the_language_or_of_a_call(attack, wrong, right, statement, call):
    found = attack.finding(wrong, right, statement)
    assert found["kind"] == "wrong_answer"
    assert re.fullmatch(call, found["call"]) if call else found["args"][0] > 2**51
