"""When the reference is trusted, and when it is not."""

DOUBLE = "def f(n: int): return 2 * n"


def test_a_reference_that_fails_half_the_examples_is_unreliable(attack):
    result = attack(DOUBLE, "def f(n): return n * n", "f(2) -> 4\nf(3) -> 6")
    assert (result["verdict"], result["counterexample"]) == ("oracle_unreliable", None)
    assert "f(3) should be 6, but the reference gives 9" in result["explanation"]
