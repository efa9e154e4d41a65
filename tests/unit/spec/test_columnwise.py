"""A claim that is checked a column at a time holds exactly when Python's own loop says so."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample_orchestrator.spec import columnwise
from counterexample_orchestrator.spec.expressions import Expression, parse

CLAIMS = [
    "all(0 <= x[0] <= x[1] + n for x in rows)",
    "all(1 <= x[1] <= n for x in rows if x[0] == 1 if x[1] != 2)",
    "all(u != v for u, v in rows)",
    "all(abs(u - v) % n < 3 for u, v in rows if u in [0, 1])",
    "all(x[0] > 5 < 1 // n for x in rows)",
    "all(rows[i][0] <= rows[i + 1][0] for i in range(len(rows) - 1))",
    "all(len(x) == 2 for x in rows)",
    "all(y <= n for x in rows for y in x)",
]
CELL = st.integers(0, 3)
ROW = st.lists(CELL, min_size=2, max_size=2)


@given(
    st.sampled_from(CLAIMS),
    st.tuples(ROW, st.integers(0, 12), st.lists(ROW | st.lists(CELL | st.just("a"), max_size=8), max_size=2)),
    st.integers(0, 4),
)
def test_the_verdict_is_that_of_a_loop(claim, made, n):
    usual, times, others = made
    variables = {"rows": [usual] * times + others, "n": n}
    try:
        expected = eval(claim, {**variables, "all": lambda claims: all(list(claims))})
    except (ArithmeticError, LookupError, TypeError, ValueError):
        expected = False
    assert Expression(parse(claim), variables).holds(variables) == expected


def claim_of(text):
    generator = ast.parse(text, mode="eval").body.args[0]
    return columnwise.Claim(
        generator.elt, generator.generators[0], lambda node: lambda scope: eval(ast.unparse(node), scope)
    )


@pytest.mark.parametrize(("claim", "holds"), list(zip(CLAIMS[:4], (True, True, False, True), strict=True)))
def test_the_usual_claims_about_rows_need_no_loop(claim, holds):
    assert claim_of(claim).holds({"n": 3}, [[1, 1], [2, 3]]) == holds


def test_a_product_is_left_to_the_loop_which_counts_its_steps():
    with pytest.raises(columnwise.NotColumnwise):
        claim_of("all(x * n for x in rows)")
