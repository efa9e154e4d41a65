import pytest

from counterexample.errors import InvalidInput

SUM = "def f(a: list[int]): return sum(a)"


@pytest.mark.parametrize("runs", [1, 7, 2500])
def test_max_runs_is_met_exactly(attack, runs):
    result = attack.survives(SUM, SUM, runs=runs)
    assert result["stop_reason"] == "max_runs"
    assert result["stats"]["inputs"] == sum(result["stats"]["families"].values()) == runs


def test_shrinking_counts_against_max_runs(attack):
    result = attack("def f(a): return sum(a[:3])", SUM, "f([5, 9, 200, 3]) -> 217", runs=3)
    assert (result["verdict"], result["stats"]["inputs"]) == ("counterexample", 3)
    assert "cut shrinking short" in result["notes"][0]


def test_a_search_that_uses_up_its_time_has_survived(attack):
    result = attack.survives(SUM, SUM, runs=10**12, seconds=0.5)
    assert result["stop_reason"] == "max_seconds"


def test_every_family_runs(attack):
    families = attack.survives(SUM, SUM, "f([3, 1, 2]) -> 6", runs=3000)["stats"]["families"]
    assert set(families) == {"examples", "boundaries", "exhaustive", "mutants", "random", "hazards", "growth", "guided"}


def test_a_small_space_is_tried_whole_and_each_input_once(attack):
    result = attack.survives(SUM, SUM, require=["len(a) <= 3", "0 <= a[i] <= 2"])
    assert (result["stop_reason"], result["stats"]["inputs"]) == ("exhausted", 1 + 3 + 9 + 27)


@pytest.mark.parametrize("budget", [{"seconds": 0}, {"seconds": 1e9}, {"seconds": float("nan")}, {"runs": 0}])
def test_a_budget_out_of_range_is_refused(attack, budget):
    with pytest.raises(InvalidInput, match="--max-"):
        attack(SUM, SUM, **budget)
