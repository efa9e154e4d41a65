"""Constraint lines, judged by the inputs that they let through."""

import pytest

from counterexample.errors import InvalidInput
from tests.support.specs import spec_of

LIST, LIST_K, TEXT = "a: list[int]", "a: list[int], k: int", "s: str"

# The line, the parameters, inputs that it allows, and inputs that it forbids.
LINES = [
    ("1 <= len(a) <= 10^5", LIST, [([0],), ([0] * 10**5,)], [([],), ([0] * (10**5 + 1),)]),
    ("1 <= a.length <= 3", LIST, [([1, 2, 3],)], [([],), ([1, 2, 3, 4],)]),
    ("1 ≤ |s| ≤ 2", TEXT, [("ab",)], [("",), ("abc",)]),
    ("0 ≤ a[i], k ≤ 100", LIST_K, [([0, 100], 100)], [([101], 0), ([0], -1)]),
    ("-2^31 <= k <= 2^31 - 1", "k: int", [(-(2**31),), (2**31 - 1,)], [(2**31,), (-(2**31) - 1,)]),
    ("`1 <= k <= 2 * 10^4`", "k: int", [(20_000,)], [(20_001,)]),
    ("1 ≤ k ≤ 2·10⁵", "k: int", [(200_000,)], [(200_001,)]),
    (r"$1 \le k \le 10^{9}$", "k: int", [(10**9,)], [(0,), (10**9 + 1,)]),
    ("1 <= k <= 10<sup>3</sup>", "k: int", [(1000,)], [(1001,)]),
    ("1 <= k <= 100,000", "k: int", [(100_000,)], [(100_001,)]),
    ("1 <= k <= 1e3", "k: int", [(1000,)], [(1001,)]),
    ("0 <= k < a.length", LIST_K, [([5], 0)], [([5], 1), ([], 0)]),
    ("a.length == b.length", "a: list[int], b: list[int]", [([1], [2])], [([1], [])]),
    ("1 <= g[i][j] <= 9", "g: list[list[int]]", [([[1, 9]],)], [([[1], [0]],)]),
    ("1 <= w[i].length <= 2", "w: list[str]", [(["ab"],)], [([""],), (["abc"],)]),
    ("a is sorted in non-decreasing order.", LIST, [([1, 1, 2],)], [([2, 1],)]),
    ("a is sorted in strictly increasing order.", LIST, [([1, 2],)], [([1, 1],)]),
    ("a is sorted in descending order", LIST, [([2, 1],)], [([1, 2],)]),
    ("All the integers of a are unique.", LIST, [([1, 2],)], [([1, 1],)]),
    ("The values in `a` are distinct.", LIST, [([2, 1],)], [([2, 1, 2],)]),
    ("s consists of lowercase English letters.", TEXT, [("az",)], [("A",), ("a b",), ("é",)]),
    ("s consists of only digits.", TEXT, [("09",)], [("a",)]),
    ("s[i] is either '0' or '1'.", TEXT, [("0110",)], [("2",)]),
    ("a[i] is 0 or 1", LIST, [([0, 1],)], [([2],)]),
    ("s consists of parentheses only '()[]{}'.", TEXT, [("(]{",)], [("a",)]),
    ("g[i][j] is '0' or '1'.", "g: list[list[str]]", [([["0", "1"]],)], [([["2"]],), ([["01"]],), ([[""]],)]),
    ("The sum of a is at most 100", LIST, [([200, -100],)], [([1, 100],)]),
    ("a has at most 2 distinct values", LIST, [([1, 1, 2],)], [([1, 2, 3],)]),
    ("a contains at least one positive number", LIST, [([-1, 1],)], [([0, -1],)]),
    ("a.length is even", LIST, [([1, 2],)], [([1],)]),
    ("1 <= k <= 100 and k is odd", "k: int", [(99,)], [(2,), (101,)]),
    ("1 <= N <= 2, where N is the length of a", LIST, [([9],)], [([],), ([1, 2, 3],)]),
    ("k != 0", "k: int", [(1,), (-1,)], [(0,)]),
]


@pytest.mark.parametrize(("line", "parameters", "allowed", "forbidden"), LINES, ids=[line for line, *_ in LINES])
def test_a_constraint_line(line, parameters, allowed, forbidden):
    spec = spec_of(parameters, f"Constraints:\n- {line}")
    assert not spec.statement.unread
    assert [spec.allowed.contains(args) for args in allowed + forbidden] == [True] * len(allowed) + [False] * len(
        forbidden
    )


@pytest.mark.parametrize("heading", ["Constraints:", "## CONSTRAINTS", "**constraints**", "### Constraints:", ""])
@pytest.mark.parametrize("bullet", ["- ", "* ", "• ", "1. ", "\t", "+ ", ""])
def test_any_heading_and_bullet(heading, bullet):
    spec = spec_of("k: int", f"Double it.\n\n{heading}\n{bullet}3 <= k <= 5\n")
    assert [k for k in range(10) if spec.allowed.contains((k,))] == [3, 4, 5]


def test_a_named_length_carries_its_bounds():
    spec = spec_of(LIST_K, "Constraints:\n- n == a.length\n- 1 <= k <= n <= 3")
    assert spec.allowed.contains(([1, 2, 3], 3))
    assert not spec.allowed.contains(([1, 2], 3))
    assert not spec.allowed.contains(([1, 2, 3, 4], 1))


def test_a_line_that_is_not_understood_is_listed_and_changes_nothing():
    spec = spec_of(LIST, "Constraints:\n- a describes a valid tournament.\n- 1 <= len(a)")
    assert spec.statement.unread == ["a describes a valid tournament."]
    assert spec.allowed.contains(([7, -7],))


def test_the_unread_half_of_a_line_and_an_unread_promise_are_listed():
    line, promise = "s consists of digits and is a valid date.", "You may assume that an answer exists."
    spec = spec_of(TEXT, f"Parse it. {promise} You may assume that s is not empty.\n\nConstraints:\n- {line}")
    assert spec.statement.unread == [promise, line]
    assert [spec.allowed.contains((s,)) for s in ("7", "a", "")] == [True, False, False]


def test_a_bound_on_a_list_is_on_its_members():
    space = spec_of(LIST, require=["a > 1"]).allowed
    assert (space.contains(([2],)), space.contains(([2, 1],))) == (True, False)


def test_each_constraint_keeps_its_source():
    spec = spec_of(LIST_K, "Constraints:\n- 1 <= a.length", ["k > 0"], 'require = ["k < 9"]')
    sources = {rule.expression: rule.source for rule in spec.allowed.constraints}
    assert sources == {"1 <= len(a)": "statement", "k < 9": "spec_file", "k > 0": "flag"}


@pytest.mark.parametrize(
    "expression",
    ["__import__('os')", "k.__class__", "open('x')", "(lambda: 1)()", "missing > 0", "k >", "(j := k)", "f'{k}'"],
)
def test_a_requirement_outside_the_language_is_refused(expression):
    with pytest.raises(InvalidInput):
        spec_of("k: int", require=[expression])


@pytest.mark.parametrize("costly", ["9 ** 9 ** k > 0", "len([0] * 10 ** k) > 0", "sum(range(10 ** k)) > 0"])
def test_a_costly_requirement_meets_the_step_limit(costly):
    assert not spec_of("k: int", require=[costly]).allowed.contains((12,))
