"""How much a search runs, and what it counts."""

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator.engine.programs.passed_sample import Largest
from counterexample_orchestrator.runs.budget import OutOfTime
from counterexample_orchestrator.search.lanes import Batch, Lane
from counterexample_orchestrator.search.plan import Plan
from tests.support.in_process import attack

SUM = "def f(a: list[int]): return sum(a)"


@pytest.mark.parametrize("runs", [1, 7, 2500])
def test_max_runs_is_met_exactly(runs):
    result = attack.survives(SUM, SUM, runs=runs)
    assert result["stop_reason"] == "max_runs"
    assert result["stats"]["inputs"] == sum(result["stats"]["families"].values()) == runs


def test_shrinking_counts_against_max_runs():
    result = attack("def f(a): return sum(a[:3])", SUM, "f([5, 9, 200, 3]) -> 217", runs=3)
    assert (result["verdict"], result["stats"]["inputs"]) == ("counterexample", 3)
    assert "cut shrinking short" in result["notes"][0]


def test_a_small_space_is_tried_whole_and_each_input_once():
    result = attack.survives(SUM, SUM, require=["len(a) <= 3", "0 <= a[i] <= 2"])
    assert (result["stop_reason"], result["stats"]["inputs"]) == ("exhausted", 1 + 3 + 9 + 27)


@pytest.mark.parametrize("budget", [{"seconds": 0}, {"seconds": 1e9}, {"seconds": float("nan")}, {"runs": 0}])
def test_a_budget_out_of_range_is_refused(budget):
    with pytest.raises(InvalidInput, match="--max-"):
        attack(SUM, SUM, **budget)


@pytest.mark.parametrize(
    ("inputs", "largest"),
    [
        ([(5,), (8,), (7,)], (8,)),
        ([([10**9],), ([1, 2],)], ([1, 2],)),
        ([([1, None, None, 2],), ([1, 2, 3],)], ([1, 2, 3],)),
        ([("ab", [1]), ("a", [1, 2, 3])], ("a", [1, 2, 3])),
    ],
)
def test_the_largest_input_is_chosen_by_size_and_not_by_the_length_of_its_text(inputs, largest):
    measured = Largest()
    measured.measure(inputs)
    assert measured.args == largest


@pytest.mark.parametrize(
    ("kind", "constraints", "limit"),
    [
        ("list[int]", ["10^8 <= len(a) <= 10^9"], "at least 100,000,000 in a; the limit is 1,000,000"),
        ("list[list[int]]", ["len(a) == 10^4", "len(a[i]) == 10^4"], "100,000,000 members; the limit is 4,000,000"),
        ("int", ["1 <= a <= 10^50000"], "50,001 digits; the limit is 4,000"),
        ("int", ["1 <= a <= " + "7" * 5000], "5,000 digits; the limit is 4,000"),
    ],
    ids=["length", "grid", "power", "digits"],
)
def test_a_problem_that_is_too_large_is_refused_with_the_limit(kind, constraints, limit):
    problem = "## Constraints\n\n" + "".join(f"- {line}\n" for line in constraints)
    with pytest.raises(InvalidInput, match=limit):
        attack(f"def f(a: {kind}): return 0", None, problem)


def test_the_stated_maximum_is_tried_within_the_first_inputs():
    result = attack.survives(SUM, SUM, require=["len(a) <= 50000"], runs=1000)
    assert (result["strength"]["largest"]["size"], result["strength"]["unreached"]) == (50_000, [])


def test_a_small_counterexample_is_preferred_to_the_early_large_one():
    wrong = "def f(a: list[int]): return sum(a[:12])"
    result = attack(wrong, SUM, require=["len(a) <= 50000"], runs=20_000)
    assert result["stats"]["found_by"] == "random"


def test_a_maximum_that_was_not_reached_is_named():
    (size,) = attack.survives(SUM, SUM, require=["len(a) <= 50000"], runs=120)["strength"]["unreached"]
    assert (size["quantity"], size["stated"]) == ("len(a)", 50_000)
    assert 0 < size["reached"] < 100


def test_every_family_that_needs_no_tracing_runs():
    families = attack.survives(SUM, SUM, "f([3, 1, 2]) -> 6", runs=3000)["stats"]["families"]
    assert set(families) == {"examples", "boundaries", "exhaustive", "mutants", "random", "hazards", "growth"}


def test_results_in_hand_still_count_when_the_time_ends_while_the_next_input_is_made(monkeypatch):
    def one_batch(plan):
        yield Batch(Lane("random", None, 1, iter(())), 0, [([5, 9, 200, 3],)])
        raise OutOfTime

    monkeypatch.setattr(Plan, "__iter__", one_batch)
    assert attack("def f(a: list[int]): return sum(a[:3])", SUM)["verdict"] == "counterexample"
