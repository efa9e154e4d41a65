SUM = "def f(a: list[int]): return sum(a)"


def test_a_search_that_uses_up_its_time_has_survived(attack):
    result = attack.survives(SUM, SUM, runs=10**12, seconds=0.5)
    assert result["stop_reason"] == "max_seconds"


def test_every_family_runs(attack):
    families = attack.survives(SUM, SUM, "f([3, 1, 2]) -> 6", runs=3000)["stats"]["families"]
    assert set(families) == {"examples", "boundaries", "exhaustive", "mutants", "random", "hazards", "growth", "guided"}
