"""What is assumed from the examples of a statement that lists its constraints."""

import pytest

from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.specs import spec_of

PAGE = """{}
Input: a = [1,2,3,4,5,6,7,8,9,10,11,12]
Output: 3

Constraints:
1 <= a.length <= 105
"""


@pytest.mark.parametrize(
    ("words", "assumed"),
    [
        ("Count the peaks.", []),
        ("The songs are sorted by length.", ["is_sorted(a)"]),
        ("Each song is played once.", ["is_distinct(a)"]),
    ],
)
def test_a_habit_of_examples_counts_only_if_an_unread_sentence_hints_at_it(words, assumed):
    spec = spec_of("a: list[int]", PAGE.format(words))
    assert [rule.expression for rule in spec.claimable.constraints if rule.source == "examples"][:1] == assumed


def test_what_a_page_has_below_its_problem_is_not_read():
    footer = "Seen this question in a real interview before?\n1/5\nYes\nNo"
    assert spec_of("a: list[int]", PAGE.format("Count the peaks.") + footer).statement.unread == []


@pytest.mark.parametrize("name", ["board", "seats"])
def test_a_grid_whose_cells_are_all_one_character_is_assumed_to_stay_so(name):
    spec = spec_of(
        f"{name}: list[list[str]]", f'Count.\nInput: {name} = [["x","o","x","x"],["o","o","x","o"]]\nOutput: 3'
    )
    assert spec.claimable.contains(([["x", "o"]],))
    assert not spec.claimable.contains(([["xx", "oo"]],))


def program(picture, constraints, sample, source="print(input())"):
    page = f"Count.\n\nConstraints\n{constraints}\n\nInput\nThe input is given in this format:\n\n{picture}\n\n"
    page += f"Sample Input\n{sample}\n\nSample Output\n1"
    return understand(Submission(TextFile("solution.py", source), problem=TextFile("problem.txt", page)))


def test_a_field_that_is_bounded_for_each_kind_of_row_is_not_bounded_by_the_samples():
    constraints = "1 <= H, W, M <= 100\n1 <= T_i <= 2\n"
    constraints += "1 <= A_i <= H for each i such that T_i = 1\n1 <= A_i <= W for each i such that T_i = 2"
    spec = program("H W M\nT_1 A_1\n:\nT_M A_M", constraints, "3 4 2\n1 2\n2 2")
    assert spec.claimable.contains((1, 9, 1, [[2, 9]]))


def test_a_script_that_gives_input_another_name_is_a_program():
    for source in ("read = input\nprint(read())", "if True:\n    read = input\ndef f(): print(read())\nf()"):
        assert program("N", "1 <= N <= 9", "3", source=source).calling.stdin


@pytest.mark.parametrize(
    ("order", "example", "is_a_tie_claimed"),
    [("increasing", "[0, 4]", False), ("increasing", "[4, 4]", True), ("non-decreasing", "[0, 4]", True)],
)
def test_an_increasing_order_may_forbid_ties_unless_an_example_has_one(order, example, is_a_tie_claimed):
    spec = spec_of("a: list[int]", f"f({example}) -> 1\n\nConstraints:\na is sorted in {order} order.")
    assert (spec.allowed.contains(([2, 2],)), spec.claimable.contains(([2, 2],))) == (True, is_a_tie_claimed)
