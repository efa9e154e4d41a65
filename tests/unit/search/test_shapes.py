"""Shapes are valid at every size and reach the largest, and a short form builds the very value that it stands for."""

import json
import subprocess
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample_orchestrator.search.families.growth import Growth
from counterexample_orchestrator.search.growth_patterns import Patterned
from counterexample_orchestrator.search.stretching import size_of
from counterexample_orchestrator.spec.expressions import Expression, parse
from counterexample_orchestrator.spec.values import render
from tests.support.specs import spec_of

# Each requirement is also plain Python. The last figure is the largest size that it allows.
SPACES = [
    ("a: list[int], k: int", "0 <= k < len(a) <= 900 and all(-5 <= x <= 10**9 for x in a)", 900),
    ("p: list[int]", "len(p) <= 700 and len(set(p)) == len(p) and all(0 <= x < len(p) for x in p)", 700),
    ("s: str, t: str", "len(t) <= len(s) <= 800 and all(c in '()' for c in s)", 800),
    ("g: list[list[int]]", "1 <= len(g) <= 30 and all(len(row) == len(g) for row in g)", 900),
    (
        "g: list[str]",
        "1 <= len(g) <= 900 and all(5 <= len(w) <= 900 for w in g) and sum(len(w) for w in g) <= 2500",
        2500,
    ),
    ("n: int, e: list[tuple[int, int]]", "1 <= n <= 600 and len(e) <= 599 and all(0 <= u < n for u, v in e)", 599),
    ("d: dict[int, int]", "len(d) <= 500", 500),
    ("n: int", "1 <= n <= 10**12", 10**12),
]


@pytest.mark.parametrize(("parameters", "requirement", "largest"), SPACES)
def test_the_largest_size_is_reached(parameters, requirement, largest):
    space = spec_of(parameters, require=[requirement]).claimable
    growth = Growth([space], tuple, tuple, 10**6)
    assert max(map(size_of, filter(None, islice(growth.classics(growth.top, 0), 12)))) == largest


@pytest.mark.parametrize(("parameters", "requirement", "_"), SPACES)
@settings(max_examples=25)
@given(seed=st.text(max_size=3), size=st.integers(0, 120))
def test_any_shape_is_valid_and_repeatable(parameters, requirement, _, seed, size):
    space = spec_of(parameters, require=[requirement]).claimable
    args = Patterned(space, seed).at(size)
    assert args == Patterned(space, seed).at(size)
    assert args is None or eval(requirement, dict(zip(space.names, args, strict=True)))


SMALL = st.integers(-3, 3)
PIECES = st.one_of(
    st.builds(lambda unit, times: unit * times, st.lists(SMALL, min_size=1, max_size=3), st.integers(1, 60)),
    st.builds(lambda start, step, count: [start + step * at for at in range(count)], SMALL, SMALL, st.integers(1, 60)),
)
NUMBERS = st.lists(PIECES, min_size=1, max_size=3).map(lambda pieces: [number for piece in pieces for number in piece])
LONG = st.one_of(
    NUMBERS,
    NUMBERS.map(lambda values: [[value, 2 * value + 1] for value in values]),
    NUMBERS.map(lambda values: "".join("abcdefg"[value % 7] for value in values) * 3),
    NUMBERS.map(lambda values: [values] * 9),
)


@settings(max_examples=15)
@given(st.lists(LONG, min_size=15, max_size=15))
def test_a_short_form_is_exact(values):
    shown = [value for value in values if "…" not in render(value)]
    assert [eval(render(value)) for value in shown] == shown
    script = f"console.log(JSON.stringify([{', '.join(render(value, 'javascript') for value in shown)}]))"
    assert (
        json.loads(subprocess.run(["node"], input=script, capture_output=True, text=True, check=True).stdout) == shown
    )


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ([0] * 100000, "[0] * 100000"),
        ("ab" * 500 + "c", "'ab' * 500 + 'c'"),
        (list(range(99, 0, -1)), "list(range(99, 0, -1))"),
        ([[i, i + 1] for i in range(99)], "[[i, i + 1] for i in range(99)]"),
        ([[0] * 50] * 50, "[[0] * 50 for _ in range(50)]"),
    ],
    ids=lambda text: text if len(text) < 40 else "",
)
def test_short_forms(value, form):
    assert render(value) == form


@given(st.lists(st.tuples(SMALL, SMALL).map(list), min_size=5, max_size=9), SMALL, SMALL)
def test_a_bound_checked_by_its_extremes_means_the_same(rows, low, high):
    for text in ("all(low <= x[1] < high for x in rows)", "all(low < y for x in rows for y in x * 3)"):
        variables = {"rows": rows, "low": low, "high": high}
        assert Expression(parse(text), variables).holds(variables) == eval(text, dict(variables))


def test_one_classic_has_everything_at_its_maximum():
    space = spec_of(
        "a: list[int], k: int", require=["1 <= k <= len(a) <= 500", "all(0 <= x <= 9 for x in a)"]
    ).claimable
    assert ([9] * 500, 500) in islice(Growth([space], list, list, 500).classics(500, 0), 12)


@pytest.mark.parametrize(("kind", "sorted_forms"), [("anagrams", 1), ("random", 100)])
def test_words_are_distinct_and_share_their_letters_or_do_not(kind, sorted_forms):
    space = spec_of("a: list[str]", require=["len(a) <= 100", "all(len(w) <= 10 for w in a)"]).claimable
    [words] = Patterned(space, "", {"words": kind, "aspect": "square"}).at(1000)
    assert (len(set(words)), len({tuple(sorted(word)) for word in words})) == (100, sorted_forms)
