"""A failure that may not be claimed is a suspect, a note or nothing."""

from tests.support.crates import HAS_A_PAIR, PROBLEM, REFERENCE, UNREAD, WRONG
from tests.support.in_process import attack

BINARY_SEARCH = """
    from bisect import bisect_left
    def f(a, x):
        at = bisect_left(a, x)
        return at < len(a) and a[at] == x
"""
MEMBERSHIP = "def f(a, x): return x in a"
SORTED_EXAMPLES = "f([1, 3, 5, 8], 3) -> True\nf([2, 4, 6, 9, 11], 5) -> False"


def test_a_failure_that_breaks_the_examples_order_is_a_suspect():
    suspect = attack(BINARY_SEARCH, MEMBERSHIP, SORTED_EXAMPLES, runs=8000)["suspect"]
    assert suspect["sentences"] == ["assumed from the examples: is_sorted(a)"]


def test_the_same_failure_is_claimed_once_an_example_is_unsorted():
    assert (
        attack.finding(BINARY_SEARCH, MEMBERSHIP, f"{SORTED_EXAMPLES}\nf([1, 7, 3], 1) -> True")["expected"] == "True"
    )


def test_empty_and_negative_values_are_fair_unless_ruled_out():
    solution, reference = "def f(a): return max([0, *a])", "def f(a): return max(a, default=0)"
    example = "f([3, 1, 2]) -> 3"
    assert attack.finding(solution, reference, example)["args"] == [[-1]]
    attack.survives(
        solution, reference, f"Given a list of positive integers, return the largest.\n{example}", runs=3000
    )


def test_an_input_that_the_reference_rejects_says_nothing():
    reference = "def f(n: int):\n    assert n >= 0\n    return n"
    assert attack.survives("def f(n): return abs(n)", reference)["stats"]["oracle_silent"] > 0


def test_with_no_reference_a_deliberate_rejection_is_a_note():
    solution = "def f(n: int):\n    if n < 0: raise ValueError('negative')\n    return n"
    (note,) = attack.survives(solution, problem="f(3) -> 3")["notes"]
    assert "on purpose" in note


def test_an_answer_may_come_in_any_order_only_if_the_statement_says_so():
    solution, reference = "def f(a: list[int]): return [a[::-1], [1]]", "def f(a): return [[1], a]"
    assert attack.survives(solution, reference, "You can return the answer in any order.")["spec"]["any_order"]
    assert attack.finding(solution, reference, "The input is in any order. Return it.")
    assert attack.finding("def f(a: list[int]): return [[1], [*{*a}]]", reference, "Return it in any order.")


def test_a_failed_example_is_a_counterexample_and_is_not_shrunk_to_a_suspect():
    assert attack.finding("def f(a): return 0", REFERENCE, PROBLEM)["args"] == [[5, 2, 5]]


def test_the_users_generator_vouches_for_its_inputs():
    spec = '[[generators]]\nname = "two pairs"\nargs = { a = "[3, 4, 4, 3]" }'
    assert attack.finding(WRONG, REFERENCE, PROBLEM, spec=spec)["args"] == [[3, 4, 4, 3]]


def test_a_sentence_can_be_waived_once_it_is_restated():
    assert attack.finding(WRONG, REFERENCE, PROBLEM, require=[HAS_A_PAIR], waived=[UNREAD])["args"] == [[1, 1, 2, 2]]


def test_an_example_that_both_programs_fail_is_no_pass():
    double = "def f(n: int): return 2 * n"
    suspect = attack(double, double, "f(2) -> 4\nf(3) -> 6\nf(4) -> 9")["suspect"]
    assert (suspect["call"], suspect["expected"], suspect["actual"]) == ("f(4)", "9", "8")
