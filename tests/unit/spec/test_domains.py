"""A column of values passes its check exactly when each of them does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.domains import Characters, Fixed, Floats, Integers, Sequences

NUMBER, WORD = Integers(0, 3), Sequences(Characters("ab"), str, 1, 2)
NUMBERS = st.integers(0, 3) | st.sampled_from([-1, 4, True, 1.0])
WORDS = st.text("ab", min_size=1, max_size=2) | st.sampled_from(["", "abc", "c", ["a"]])
NEARLY_MEMBERS = {
    NUMBER: NUMBERS,
    Floats(0, 1): st.floats(0, 1) | st.sampled_from([float("nan"), float("inf"), 1, 1.5]),
    Floats(0, 1, ("nan",)): st.floats(0, 1) | st.sampled_from([float("nan"), float("inf")]),
    WORD: WORDS,
    Sequences(WORD, max_length=2): st.lists(WORDS, max_size=3) | st.just("a"),
    Sequences(NUMBER, distinct=True): st.lists(NUMBERS, max_size=3),
    Sequences(Sequences(NUMBER, min_length=1)): st.lists(st.lists(NUMBERS, max_size=2), max_size=2),
    Fixed((NUMBER, WORD)): st.tuples(NUMBERS, WORDS) | st.sampled_from([(1,), [1, "a"]]),
}


@pytest.mark.parametrize("domain", NEARLY_MEMBERS, ids=domains.describe)
@given(data=st.data())
def test_a_column_is_checked_as_its_values_are(domain, data):
    values = data.draw(st.lists(NEARLY_MEMBERS[domain], min_size=1, max_size=3))
    assert domains.column_checker(domain)(values) == all(map(domains.checker(domain), values))
