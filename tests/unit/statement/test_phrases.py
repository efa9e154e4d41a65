"""Constraints as sites word them, judged by the inputs that they let through."""

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.statement.text import phrases, reader
from tests.support.specs import spec_of

LIST, PAIR, TEXT = "a: list[int]", "a: list[int], b: list[int]", "s: str"
GRID, GRAPH, TREE = "g: list[list[int]]", "n: int, edges: list[list[int]]", "root: TreeNode"
EDGE = "edges[i] == [ui, vi]\n"

# Lines, parameters, an input that they allow, and inputs that they forbid.
CASES = [
    ("m == g.length\nn == g[i].length\n1 <= m, n <= 2", GRID, ([[1, 2]],), [([[1], [2, 3]],), ([[1, 2, 3]],), ([],)]),
    ("1 <= n == g.length == g[i].length <= 2", GRID, ([[1]],), [([[1, 2]],), ([[0] * 3] * 3,)]),
    ("n == g.length\n0 <= g[i][j] < n2", GRID, ([[3], [0]],), [([[4], [0]],)]),
    ("1 <= g[0].length <= 2", GRID, ([[1], [2]],), [([[1], []],)]),
    ("g[i][j] == 0 or 1", GRID, ([[0, 1]],), [([[2]],)]),
    ("g[i][j] == g[j][i]\ng[i][i] == 1", GRID, ([[1, 5], [5, 1]],), [([[1, 5], [4, 1]],), ([[0]],)]),
    ("There is exactly one 2 in the grid.", GRID, ([[2], [0]],), [([[2], [2]],), ([[0]],)]),
    ("All elements in the matrix are distinct.", GRID, ([[1], [2]],), [([[1, 2], [2, 3]],)]),
    ("All the values of g[u] are unique.", GRID, ([[1], [1]],), [([[1, 1]],)]),
    (EDGE + "0 <= ui, vi < n\nui != vi", GRAPH, (2, [[0, 1]]), [(2, [[0, 2]]), (2, [[1, 1]]), (2, [[0, 1, 1]])]),
    (EDGE + "1 <= ui, vi <= n\nedges represents a valid tree.", GRAPH, (2, [[1, 2]]), [(3, [[1, 2], [2, 1]])]),
    (EDGE + "There are no self-loops or repeated edges.", GRAPH, (2, [[0, 1]]), [(2, [[0, 1], [1, 0]]), (1, [[0, 0]])]),
    (EDGE + "All pairs (ui, vi) are distinct.", GRAPH, (2, [[0, 1], [1, 0]]), [(2, [[0, 1], [0, 1]])]),
    ("The graph is directed and acyclic.", GRAPH, (2, [[0, 1]]), [(2, [[0, 1], [1, 0]])]),
    ("The given graph is connected.", GRAPH, (2, [[0, 1]]), [(3, [[0, 1]])]),
    ("edges.length == n - 1\n2 <= n <= 3", "edges: list[list[int]]", ([[0, 1]],), [([],), ([[0, 1]] * 3,)]),
    ("a[0] == -1\n0 <= a[i] < a.length for i != 0", LIST, ([-1, 0],), [([0, 0],), ([-1, -1],)]),
    ("a represents a valid tree.", LIST, ([-1, 2, 0],), [([-1, 2, 1],)]),
    ("a[i] != i\na[i] != a[i + 1] for all valid i.", LIST, ([1, 0],), [([0, 2],), ([5, 5],)]),
    ("1 <= a[i] < a[i + 1] <= 9", LIST, ([1, 9],), [([2, 2],), ([1, 10],), ([0, 1],)]),
    ("1 <= a[i] <= b[i] <= 9", PAIR, ([1, 5], [1, 6]), [([1, 7], [9, 6])]),
    ("a is a permutation of [0, 1, ..., a.length - 1].", LIST, ([1, 0],), [([1, 2],)]),
    ("All the integers of a also appear in b.", PAIR, ([1], [2, 1]), [([3], [2, 1])]),
    ("Both a and b are non-increasing.", PAIR, ([2, 2], [3, 1]), [([2, 2], [1, 3])]),
    ("a is an ascending array that is possibly rotated.", LIST, ([3, 1, 2],), [([3, 2, 1],)]),
    ("s consists of only digits and does not contain leading zeros.", TEXT, ("10",), [("01",), ("a",)]),
    ("s consists of the letters 'a' and 'b'.", TEXT, ("ab",), [("c",)]),
    ("s consists of lowercase letters, digits 2-9, and '$'.", TEXT, ("a2$",), [("1",), ("A",)]),
    ("S is a string of length between 1 and 2, inclusive, consisting of `#` and `.`.", TEXT, ("#.",), [("",), ("a",)]),
    ("The first two characters of s are ID.", TEXT, ("ID-07",), [("I07",)]),
    ("No value appears more than twice in a.", LIST, ([1, 1, 2],), [([1, 1, 1],)]),
    ("x has at most two decimal digits.", "x: float", (0.25,), [(0.125,)]),
    ('w[i] is either "up" or "down".', "w: list[str]", (["up"],), [(["u"],)]),
    ("1 <= sum(w[i].length) <= 3", "w: list[str]", (["ab", "c"],), [(["ab", "cd"],)]),
    ("The number of nodes in the tree is in the range [1,100].\n0 <= Node.val", TREE, ([1],), [([],), ([1, -1],)]),
    ("root is a binary search tree.", TREE, ([2, 1, 3],), [([1, 2],), ([1, 1],)]),
    ("-231 <= k <= 231 - 1", "k: int", (2**31 - 1,), [(2**31,)]),
    ("100 <= k <= 2 * 104", "k: int", (20_000,), [(20_001,), (99,)]),
    ("1 <= k <= 104\n1 <= j <= 10^5", "k: int, j: int", (104, 1), [(105, 1)]),
    (r"0 \le k \le \frac{j(j-1)}{2} \le 100\,000", "k: int, j: int", (3, 3), [(4, 3), (0, 1000)]),
]


@pytest.mark.parametrize(("lines", "parameters", "allowed", "forbidden"), CASES, ids=[case[0] for case in CASES])
def test_lines_are_enforced(lines, parameters, allowed, forbidden):
    spec = spec_of(parameters, f"Constraints:\n{lines}")
    assert not spec.statement.unread
    assert spec.allowed.contains(allowed)
    assert not [args for args in forbidden if spec.allowed.contains(args)]


@pytest.mark.parametrize(
    "line",
    [
        "a is sorted except for two elements.",
        "a[i] is unique and lucky.",
        "1 <= a[i] <= 9 for all even i",
        "a[i] < a[j]",
        "a is not sorted.",
        "k is positive or a is empty.",
        "1 <= k <= 2n",
        "The answer is unique.",
        "Each move a -> b is legal.",
    ],
)
def test_a_line_is_not_understood_by_halves(line):
    assert spec_of("a: list[int], k: int", f"Constraints:\nn == a.length\n{line}").statement.unread == [line]


def test_a_half_read_promise_is_listed_and_its_half_is_kept():
    promise = "It is guaranteed that a is sorted and has a saddle."
    spec = spec_of(LIST, promise)
    assert spec.statement.unread == [promise]
    assert not spec.allowed.contains(([2, 1],))


def test_the_statements_names_go_by_position():
    text = "Input: nums = [4], k = 1\nOutput: 4\n\nConstraints:\nn == nums.length\n1 <= k <= n\n0 <= nums[i] <= 9"
    space = spec_of("x: list[int], n: int", text).allowed
    assert [space.contains(args) for args in (([1, 2], 1), ([1], 2), ([10], 1))] == [True, False, False]


def test_a_guess_that_an_example_contradicts_does_not_cost_the_example():
    spec = spec_of(LIST, "f([]) -> 0\n\nConstraints:\n1 <= nodes.length <= 2")
    assert spec.statement.unread == ["1 <= nodes.length <= 2"]
    assert (spec.allowed.contains(([],)), spec.allowed.contains(([1, 2, 3],))) == (True, False)


def test_what_is_said_of_the_answer_does_not_narrow_the_input():
    spec = spec_of(LIST, "A good part consists of increasing elements.\n\nConstraints:\n1 <= a.length")
    assert spec.allowed.contains(([2, 1],))


def test_a_search_tree_in_the_prose_may_allow_duplicates():
    strict, loose = (
        spec_of(TREE, f"Given the root of a binary search tree{ending}.") for ending in ("", " with duplicates")
    )
    assert [spec.allowed.contains(([1, 1],)) for spec in (strict, loose)] == [False, True]
    assert not loose.allowed.contains(([1, 2],))


def test_a_contest_statement():
    text = r"""Input
The first line has t (1≤t≤104), the number of test cases. Each has n (2 ≤ n ≤ 2⋅105).
Then come n distinct integers a1,a2,…,an ($1 \le a_{i} \le 109$).
Each next line has u and v (1 ≤ u, v ≤ n, u ≠ v). It is guaranteed that the given edges form a tree.
The last has s (1 ≤ |s| ≤ n; s is lucky)."""
    numbers = domains.Sequences(domains.Integers())
    types = {"n": domains.Integers(), "a": numbers, "edges": domains.Sequences(numbers), "s": domains.TEXT}
    reading = reader.read(text, reader.Names(types, rows={"edges": ["u", "v"]}, first_indices={}), lambda _: True)
    space = Space(types, reading.constraints)
    assert space.contains((2, [10**9, 1], [[1, 2]], "ab"))
    for args in (
        (2, [1, 1], [[1, 2]], "a"),
        (2, [1, 2], [[0, 1]], "a"),
        (3, [1], [[1, 2]], "a"),
        (2, [1], [[1, 2]], ""),
    ):
        assert not space.contains(args)
    assert reading.unread[1:] == ["The last has s (1 ≤ |s| ≤ n; s is lucky)."]
    assert "105 as 10^5, 109 as 10^9" in reading.remarks[0]


def test_calls_are_counted():
    types = {"calls": domains.Sequences(domains.Integers())}
    names = reader.Names(types, {"put": [], "get": []})
    reading = reader.read("Constraints:\nAt most 3 * 104 calls will be made to put and get.", names, lambda _: True)
    assert [rule.expression for rule in reading.constraints] == ["len(calls) <= 3 * 10**4"]


def test_a_statement_with_too_many_lines_is_refused():
    with pytest.raises(InvalidInput, match="5,000 lines"):
        spec_of(LIST, "More.\n" * 5001)


@pytest.mark.parametrize(
    ("example", "line", "allowed", "forbidden"),
    [
        ("T&!(T|F)", "s is a well-formed rule.", "!!(F)", ["T&", "()", "TF", "t"]),
        ("1&(0|1)", "s is a valid boolean expression.", "0|1", ["01", "1|"]),
        ("2*(3+4)", "s is a valid formula.", "12+3", ["1+", "01"]),
        ("3[a]", "All the integers in s are in the range [1, 300].", "300[b]", ["301[a]", "0[a]", "300.5", "[-3]"]),
        ("10+2", "No integer in s has leading zeros.", "0+100", ["1+02"]),
    ],
)
def test_what_is_said_of_an_expression_is_enforced(example, line, allowed, forbidden):
    spec = spec_of(TEXT, f"f({example!r}) -> 1\n\nConstraints:\n{line}")
    assert (spec.statement.unread, spec.allowed.contains((allowed,))) == ([], True)
    assert not [text for text in forbidden if spec.allowed.contains((text,))]


@pytest.mark.parametrize("examples", ["", "f('&(t,f)') -> 1", "f('1 2 +') -> 3", "f('T') -> 1\nf('(T&F)') -> 0"])
def test_a_well_formed_rule_is_unread_unless_the_examples_show_a_known_syntax(examples):
    line = "s is a well-formed rule."
    assert spec_of(TEXT, f"{examples}\n\nConstraints:\n{line}").statement.unread == [line]


@pytest.mark.parametrize(
    ("pattern", "keyword"),
    [
        (r"(?:is )?divisible by $a", "divisible"),
        (r"primes?", "prime"),
        (r"${sorted}by\b [(|]x", "by"),
        (r"(?:a|b) even|odd", ""),
        (r"$only \(inclusive\)", "inclusive"),
    ],
)
def test_a_phrase_is_tried_only_on_text_with_a_word_that_it_needs(pattern, keyword):
    assert phrases.Phrase(pattern).keyword == keyword
