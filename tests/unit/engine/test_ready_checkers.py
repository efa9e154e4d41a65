"""With several right answers and no checker: what is surely wrong, what is surely right, and what stays open."""

import pytest

from counterexample_orchestrator.oracles.ready_checkers import ReadyChecker
from counterexample_orchestrator.spec.answers import Comparison
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.in_process import attack
from tests.support.specs import spec_of

RIGHT, WRONG, OPEN = "right", "wrong", "open"
ANY = "If there are several, print any of them."


def ruling(spec, args, answer, known):
    is_accepted, complaint = ReadyChecker(spec).ruling(args, answer, known)
    return RIGHT if is_accepted else WRONG if complaint else OPEN


def program(story, picture, output, *samples):
    shown = "".join(f"Sample Input\n{given}\n\nSample Output\n{answer}\n\n" for given, answer in samples)
    text = f"{story}\n\nInput\nThe input is given in this format:\n\n{picture}\n\nOutput\n{output}\n{ANY}\n\n{shown}"
    return understand(Submission(TextFile("solution.py", "print(input())"), problem=TextFile("problem.txt", text)))


LIST, GRAPH = "N\nA_1 ... A_N", "N M\nu_1 v_1\n:\nu_M v_M"
SPLIT = (
    "Pick some crates.",
    LIST,
    "If no choice works, print No. Otherwise, print Yes and then your choice in this format:\n\nK\nB_1 ... B_K\n",
    ("3\n4 5 6", "Yes\n2\n1 3"),
    ("1\n9", "No"),
)
FEWEST = ("Cover the shelf.", LIST, "Print the minimum number of boards, and then the boards.", ("2\n4 5", "2\n1 2"))
AT_MOST = ("You need not minimize the moves.", LIST, "Print the minimum number or more.", ("2\n4 5", "2\n1 2"))
MINUS_ONE = ("Pick a crate.", LIST, "If there is no such crate, print -1.", ("2\n4 5", "2"), ("1\n3", "-1"))
ROUTE = (
    "The roads are two-way. Find a shortest route from town 1 to town N.",
    GRAPH,
    "Print how many towns it has, and then the towns.",
    ("3 2\n1 2\n2 3", "3\n1 2 3"),
)
COURSES = ("Course u must come before course v. Find an order for all.", GRAPH, "Print it.", ("3 2\n3 1\n1 2", "3 1 2"))
SWAPS = (
    "You may repeat this at most 2N times:\n\n- Choose l and r (1 <= l < r <= N), and swap two crates.",
    LIST,
    "Print the swaps in this format:\n\nM\nl_1 r_1\n:\nl_M r_M\n",
    ("3\n4 6 5", "1\n2 3"),
)
HEIGHTS = (
    "Find heights that meet all of these conditions:\n\n- 1 <= B_i <= A_i for all i.\n- If N is odd, B_i < 5.",
    LIST,
    "Print them in this format:\n\nB_1 ... B_N\n",
    ("3\n4 6 5", "1 2 3"),
)
EITHER = (HEIGHTS[0].replace("all of these", "one of the following"), *HEIGHTS[1:])
MOST = (*SWAPS[:2], f"{SWAPS[2]}\nHere, M is the maximum number of swaps.", SWAPS[3])
PAINTING = ("Paint a grid.", "N", "Print it as:\n\nc_11 ... c_1N\n:\nc_N1 ... c_NN\n", ("2", "#.\n.#"))
LABELLED = ("Name a crate with a string.", "N", "Print the name and its place.", ("2", "ab\n1"), ("3", "c\n2"))
MESSAGE = (
    "The towns are numbered from 1 to N. Your town is 1 and mine is N.",
    GRAPH,
    "First print k: the minimum number of towns on a valid route. After this, print an example of such a route.",
    ROUTE[3],
)
TOUR = ("The towns are numbered from 1 to N. Find a long route.", *ROUTE[1:])
PRIMES = ("Split N.", "N", "The first line holds one integer k - maximum possible number of parts.", ("5", "2\n2 3"))
SHARED = ("Find one longest string that is a subsequence of both s and t.", "s\nt", "Print it.", ("axb\nab", "ab"))
DOTTED = ("Draw it.", "N", "If you cannot, print -1. Else print rows like these:\n\n...\n", ("2", "..\n.."))
CHANGED = ("Change the list.", LIST, "If you cannot, print -1. Else print:\n\nA_1 ... A_N\n", ("2\n4 5", "5 4"))
SQUARE = "4 4\n1 2\n2 4\n1 3\n3 4"


@pytest.mark.parametrize(
    ("problem", "given", "answer", "known", "expected"),
    [
        (SPLIT, "2\n1 1", "No", "Yes\n1\n1", WRONG),
        (SPLIT, "2\n1 1", "Yes\n1\n1", "No", WRONG),
        (SPLIT, "2\n1 1", "Yes0", "Yes\n0", WRONG),
        (SPLIT, "2\n1 1", "Yes\n2\n1", "Yes\n1\n1", WRONG),
        (SPLIT, "2\n1 1", "Yes\n2\n[1, 2]", "Yes\n1\n1", WRONG),
        (SPLIT, "2\n1 1", "Yes\n2\n1\n2", "Yes\n1\n1", OPEN),
        (FEWEST, "2\n1 1", "2\n1 2", "1\n2", WRONG),
        (FEWEST, "2\n1 1", "1\n1", "1\n2", OPEN),
        (FEWEST, "2\n1 1", "", "1\n2", WRONG),
        (AT_MOST, "2\n1 1", "2\n1 2", "1\n2", OPEN),
        (MINUS_ONE, "2\n1 1", "-1", "2", WRONG),
        (MINUS_ONE, "2\n1 1", "1", "2", OPEN),
        (SWAPS, "2\n2 1", "1\n2 1", "1\n1 2", WRONG),
        (SWAPS, "2\n2 1", "5" + "\n1 2" * 5, "1\n1 2", WRONG),
        (SWAPS, "2\n2 1", "3" + "\n1 2" * 3, "1\n1 2", OPEN),
        (SWAPS, "2\n2 1", "0", "1\n1 2", OPEN),
        (MOST, "2\n2 1", "0", "1\n1 2", WRONG),
        (HEIGHTS, "2\n9 2", "1 3", "1 2", WRONG),
        (HEIGHTS, "2\n9 2", "9 2", "1 2", OPEN),
        (HEIGHTS, "2\n9 2", "1 3", "1 4", OPEN),
        (EITHER, "2\n9 2", "1 3", "1 2", OPEN),
        (PAINTING, "3", "###\n..\n###", "###\n...\n###", WRONG),
        (PAINTING, "3", "# # #\n.#.\n###", "###\n...\n###", OPEN),
        (CHANGED, "2\n1 2", "-1", "2 1", WRONG),
        (DOTTED, "3", "-1", "...", WRONG),
        (LABELLED, "4", "1\nab", "ab\n1", WRONG),
        (LABELLED, "4", "7\n2", "ab\n1", OPEN),
        (ROUTE, SQUARE, "3\n1 3 4", "3\n1 2 4", RIGHT),
        (ROUTE, SQUARE, "2\n1 4", "3\n1 2 4", WRONG),
        (ROUTE, SQUARE, "5\n1 2 1 3 4", "3\n1 2 4", WRONG),
        (ROUTE, SQUARE, "3\n4 3 1", "3\n1 2 4", WRONG),
        (ROUTE, SQUARE, "9\n1 3 4", "3\n1 2 4", OPEN),
        (MESSAGE, SQUARE, "3\n1 3 4", "3\n1 2 4", RIGHT),
        (MESSAGE, SQUARE, "3\n4 3 1", "3\n1 2 4", WRONG),
        (TOUR, SQUARE, "3\n4 3 1", "3\n1 2 4", OPEN),
        (PRIMES, "9", "3\n3 3 3", "4\n2 2 2 3", WRONG),
        (SHARED, "ab\nba", "b", "a", RIGHT),
        (SHARED, "ab\nab", "ba", "ab", WRONG),
        (COURSES, SQUARE, "1 3 2 4", "1 2 3 4", RIGHT),
        (COURSES, SQUARE, "1 2 4 3", "1 2 3 4", WRONG),
        (COURSES, SQUARE, "1 2 4", "1 2 3 4", WRONG),
    ],
)
def test_a_programs_output(problem, given, answer, known, expected):
    spec = program(*problem)
    assert ruling(spec, spec.calling.stdin.parse(given), answer, known) == expected


PALINDROME = "s: str", "Return the longest palindromic substring in s. Return any of them.\nf('xaba') -> 'aba'"
LUCKY = "s: str", "Return the longest palindromic substring that is lucky. Return any of them.\nf('xaba') -> 'aba'"
COMMON = "a: str, b: str", "Return any longest common subsequence of a and b. Return any one.\nf('abc', 'cac') -> 'ac'"
PAIR, LOOSE_PAIR, APART, IN_ORDER = (
    (
        "a: list[int], k: int",
        f"Find two {which} that add up to k. {more} Return any one.\nf([1, 5, 3], 4) -> [0, 2]",
    )
    for which, more in [
        ("different numbers", ""),
        ("numbers", ""),
        ("different numbers", "They must not be adjacent."),
        ("different numbers", "Give the smaller place first."),
    ]
)
ZIGZAG = "a: list[int]", "Return any rearrangement of a that zigzags.\nf([1, 2, 3]) -> [1, 3, 2]"
CHAIN = "a: list[int]", "Return any such chain. If it is impossible, return an empty array.\nf([1, 2]) -> [2]"


@pytest.mark.parametrize(
    ("problem", "args", "answer", "known", "expected"),
    [
        (PALINDROME, ("abab",), "bab", "aba", RIGHT),
        (PALINDROME, ("abab",), "b", "aba", WRONG),
        (PALINDROME, ("abab",), "bbb", "aba", WRONG),
        (PALINDROME, ("abab",), None, "aba", WRONG),
        (LUCKY, ("abab",), "bab", "aba", OPEN),
        (COMMON, ("ab", "ba"), "a", "b", RIGHT),
        (COMMON, ("ab", "bc"), "a", "b", WRONG),
        (PAIR, ([2, 2, 2], 4), [2, 1], [0, 1], RIGHT),
        (PAIR, ([2, 2, 2], 4), [1, 1], [0, 1], WRONG),
        (LOOSE_PAIR, ([2, 2, 2], 4), [1, 1], [0, 1], OPEN),
        (LOOSE_PAIR, ([2, 2, 2], 4), [1, 2], [0, 1], RIGHT),
        (APART, ([2, 2, 2], 4), [0, 1], [0, 2], OPEN),
        (APART, ([2, 3, 2], 4), [0, 1], [0, 2], WRONG),
        (IN_ORDER, ([2, 2, 2], 4), [2, 0], [0, 2], OPEN),
        (PAIR, ([2, 2, 2], 4), [0, -1], [0, 1], WRONG),
        (ZIGZAG, ([4, 7, 9],), [7, 9, 4], [4, 9, 7], OPEN),
        (ZIGZAG, ([4, 7, 9],), [7, 9, 7], [4, 9, 7], WRONG),
        (ZIGZAG, ([4, 7, 9],), [7, 9, 7], [1, 1], OPEN),
        (CHAIN, ([4],), [], [4], WRONG),
    ],
)
def test_a_functions_answer(problem, args, answer, known, expected):
    assert ruling(spec_of(*problem), args, answer, known) == expected


@pytest.mark.parametrize(
    ("actual", "is_same"), [("3 4\n1 2", True), ("2 1\n3 4", True), ("4 1 3 2", True), ("1 3\n2 4", False)]
)
def test_lines_in_any_order_keep_their_own_values(actual, is_same):
    assert Comparison(any_order=True, by_tokens=True).same("1 2\n3 4", actual) == is_same


def longest_palindrome(order, least=1):
    return f"""
    def f(s: str):
        parts = [s[i:j] for i in range(len(s)) for j in range(i + {least}, len(s) + 1)][::{order}]
        return max((part for part in parts if part == part[::-1]), key=len, default="")
    """


def test_an_attack_passes_another_right_answer_and_says_why_a_wrong_one_is_wrong():
    terms = {"problem": PALINDROME[1], "require": ["1 <= len(s) <= 5"]}
    attack.survives(longest_palindrome(-1), longest_palindrome(1), **terms)
    result = attack(longest_palindrome(-1, least=2), longest_palindrome(1), **terms)
    assert result["verdict"] == "counterexample"
    assert any("does not have the best length" in note for note in result["notes"])
