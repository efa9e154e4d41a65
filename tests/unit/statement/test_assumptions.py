"""What is assumed from the examples of a statement that lists its constraints."""

import pytest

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
