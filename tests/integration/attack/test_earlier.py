"""An edited solution meets its problem's earlier counterexamples first."""

import pytest

REFERENCE = "def f(n: int): return n"


@pytest.fixture
def edit(attack, request):
    problem = f"f(1) -> 1\n\nReturn n, for {request.node.name}."
    return lambda body, **options: attack(
        f"def f(n: int): return {body}", REFERENCE, problem, **{"afresh": False, "runs": 1000} | options
    )


def test_they_go_first(edit):
    assert edit("n - (n >= 4321)", require=["0 <= n <= 5000"])["counterexample"]["args"] == [4321]
    assert edit("n - (n == 4321)", runs=1)["counterexample"]["args"] == [4321]
    assert edit("n - (n == 4321) + 0", runs=1, afresh=True)["verdict"] == "survived"
    assert edit("n")["stats"]["families"]["earlier"] == 1


def test_one_that_is_no_longer_legal_is_left_out(edit):
    edit("n - (n >= 7)")
    assert edit("n - (n == 7)", require=["n < 7"])["verdict"] == "survived"


def test_an_unchanged_solution_ends_as_it_did(edit):
    first = edit("n - (n >= 5) - (n <= -9)")
    assert edit("n - (n <= -9)")["counterexample"]["args"] == [-9]
    again = edit("n - (n >= 5) - (n <= -9)")
    assert (again["counterexample"], again["stats"]["families"]) == (
        first["counterexample"],
        first["stats"]["families"],
    )
