from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample_orchestrator.search.order import rank
from counterexample_orchestrator.search.shrinking.shrinker import shrink
from tests.support.specs import spec_of

LIST, LIST_K = "a: list[int]", "a: list[int], k: int"

# The parameters, their requirement, what fails, where shrinking starts, and where it must end.
# The minimums are too far from zero for the enumeration of tiny inputs to stumble on.
CASES = {
    "one element matters": (LIST, "", lambda a: any(x > 900 for x in a), ([*range(200), 5000, 7],), ([901],)),
    "parallel lists": (
        "a: list[int], b: list[int]",
        "len(a) == len(b)",
        lambda a, b: (70, 90) in zip(a, b, strict=True),
        ([1, 2, 70, 4], [5, 6, 90, 8]),
        ([70], [90]),
    ),
    "an index follows its element": (
        LIST_K,
        "0 <= k < len(a)",
        lambda a, k: a[k] == 700,
        ([3, 9, 4, 700, 2], 3),
        ([700], 0),
    ),
    "a length moves with its list": (LIST_K, "k == len(a)", lambda a, _: 700 in a, ([3, 9, 700, 2], 4), ([700], 1)),
    "a square grid": (
        "g: list[list[int]]",
        "all(len(row) == len(g) for row in g)",
        lambda g: any(700 in row for row in g),
        ([[1, 2, 3], [4, 5, 700], [7, 8, 9]],),
        ([[700]],),
    ),
    "a target in its list": (LIST_K, "k in a", lambda _, k: k >= 500, ([4, 81234, 9], 81234), ([500], 500)),
    "neighbours": ("x: int, y: int", "", lambda x, y: y == x + 1 > 500, (123456, 123457), (500, 501)),
    "a sum": (LIST, "", lambda a: sum(a) >= 1000, ([400, 350, 300],), ([1000],)),
    "a palindrome": ("s: str", "", lambda s: s == s[::-1] and "QQ" in s, ("abcQQcba",), ("QQ",)),
    "order": (LIST, "", lambda a: {500, 600} <= set(a), ([600, 3, 500],), ([500, 600],)),
    "a list that must stay long": (LIST, "", lambda a: len(a) >= 300, (list(range(1000)),), ([0] * 300,)),
    "a lower bound": ("k: int", "k >= 1234", lambda _: True, (99999,), (1234,)),
    "a float": ("x: float", "", lambda x: x > 700.5, (81234.56789,), (701.0,)),
    "rows that join": ("g: list[str]", "", lambda g: "".join(g).count("Q") > 2, (["Q", "xQ", "Q"],), (["QQQ"],)),
    "a sum that wraps": (
        LIST,
        "all(-128 <= x <= 127 for x in a)",
        lambda a: sum(a) % 256 == 128,
        ([28, 100],),
        ([-128],),
    ),
    "a map": ("d: dict[str, int]", "", lambda d: 700 in d.values(), ({"ab": 1, "cd": 700},), ({"": 700},)),
}


def _trail(parameters, requirement, fails, start, tried=None):
    space = spec_of(parameters, require=[requirement] if requirement else []).allowed

    def first_failing(candidates):
        if tried is not None:
            tried.extend(candidates)
        return next((args for args in candidates if fails(*args)), None)

    return [start, *shrink(start, space, first_failing)]


@pytest.mark.parametrize(("parameters", "requirement", "fails", "start", "minimum"), CASES.values(), ids=CASES)
def test_shrinking_reaches_the_minimum(parameters, requirement, fails, start, minimum):
    assert _trail(parameters, requirement, fails, start)[-1] == minimum


@settings(max_examples=25)
@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=12, unique=True), st.integers(2, 7))
def test_every_candidate_is_valid_and_every_step_simpler(values, modulus):
    start, tried = (sorted(values), len(values) - 1), []
    requirement = "is_sorted(a) and is_distinct(a) and 0 < k < len(a) and min(a) >= 1"
    trail = _trail(LIST_K, requirement, lambda a, _: (sum(a) - sum(values)) % modulus == 0, start, tried)
    assert all(a == sorted(set(a)) and 0 < k < len(a) and a[0] >= 1 for a, k in tried)
    assert all(rank(later) < rank(earlier) for earlier, later in pairwise(trail))


def test_a_number_beside_a_count_is_not_lowered_one_at_a_time():
    space, calls = spec_of("n: int, a: list[int]", require=["n == len(a) == 1"]).allowed, []

    def first_failing(candidates):
        calls.extend(candidates)
        return next((args for args in candidates if args[1][0] >= 10**8), None)

    *_, smallest = shrink((1, [987_654_321]), space, first_failing)
    assert (smallest, len(calls) < 1000) == ((1, [10**8]), True)
