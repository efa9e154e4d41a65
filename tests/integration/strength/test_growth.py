"""Worst cases, at the size that the statement allows."""

from tests.support.attacks import JavaScript
from tests.support.families import only

LIST = "f([3, 1, 2]) -> 3\nConstraints:\n- 1 <= len(a) <= 20000\n- 0 <= a[i] <= 10^9"
COUNT = "def f(a): return len(set(a))"


def test_quadratic_time_is_reported_with_its_growth_and_a_short_form(attack):
    slow = "def f(a): return sum(all(x != y for y in a[:i]) for i, x in enumerate(a))"
    result = attack(slow, COUNT, LIST, runs=20_000, time_limit_seconds=0.2, **only("growth"))
    found, growth = result["counterexample"], result["growth"]
    assert (found["kind"], found["call"]) == ("timeout", "f(list(range(1, 20001)))")
    assert (found["args"], found["actual"]) == ([list(range(1, 20001))], "still running after 0.3 s of CPU time")
    sizes = [point["size"] for point in growth["measurements"]]
    assert (growth["size_of"], sizes, sizes[-1]) == ("len(a)", sorted(sizes), 20000)
    assert growth["summary"].startswith("about n^")


def test_exponential_time_in_a_number_beside_a_float(attack):
    slow = "def f(n: int, p: float): return n if n < 2 else f(n - 1, p) + f(n - 2, p)"
    growth = attack(slow, require=["0 <= n <= 60", "0 <= p <= 1"], time_limit_seconds=0.1, **only("growth"))["growth"]
    assert (growth["summary"], growth["size_of"]) == ("exponential", "n")


def test_a_hang_is_shrunk_and_has_no_growth(attack):
    hangs = "def f(a):\n    while len(a) > 40: pass\n    return len(set(a))"
    result = attack(hangs, COUNT, LIST.replace("20000", "42"), time_limit_seconds=0.05, **only("growth"))
    assert (result["counterexample"]["kind"], result["growth"]) == ("timeout", None)


def test_a_call_that_only_just_breaks_the_limit_is_a_note(attack):
    close = """
        import time
        def f(a):
            end = time.process_time() + (0.5 if len(a) == 500 else 0)
            while time.process_time() < end: pass
            return len(set(a))
    """
    [note] = attack.survives(
        close, COUNT, LIST.replace("20000", "500"), runs=48, time_limit_seconds=0.4, **only("growth")
    )["notes"]
    assert "needs a clear margin" in note


def test_recursion_down_a_chain_is_claimed_though_the_brute_force_is_too_slow_to_say(attack):
    deep = """
        def f(n, edges):
            children = {}
            for u, v in edges: children.setdefault(u, []).append(v)
            def count(node): return 1 + sum(count(child) for child in children.get(node, ()))
            return count(0) and n
    """
    slow = "def f(n, edges):\n    while n > 400: pass\n    return n"
    bounds = ["1 <= n <= 1100", "len(edges) == n - 1", "all(0 <= u < v < n for u, v in edges)", "is_tree(n, edges)"]
    found = attack.finding(deep, slow, "f(2, [[0, 1]]) -> 2", require=bounds, time_limit_seconds=0.05, **only("growth"))
    assert found["actual"].startswith("RecursionError")
    assert "for i in range(" in found["call"]


def test_too_many_arguments(attack):
    spreads = JavaScript("function f(a) { return Math.max(...a) }")
    found = attack.finding(spreads, "def f(a): return max(a)", LIST.replace("20000", "2 * 10^5"), **only("growth"))
    assert "Maximum call stack" in found["actual"]


def test_the_seed_fixes_what_growth_and_feedback_try(attack):
    branchy = "def f(a): return len(set(a)) if a[0] % 7 != 3 or len(a) > 40 else len({*a})"
    first, again = (attack.survives(branchy, COUNT, LIST.replace("20000", "3000"), seed=1, runs=4500) for _ in range(2))
    assert first["stats"]["families"] == again["stats"]["families"]
    assert {"growth", "guided", "constants"} <= set(first["stats"]["families"])


def test_an_exponential_timeout_is_shrunk(attack):
    slow = "def f(s: str): return s[:1] == 'a' and (f(s[1:]) or f(s[2:]))"
    options = {"require": ["len(s) <= 400", "all(c in 'ab' for c in s)"], "time_limit_seconds": 0.2, **only("growth")}
    found = attack.finding(slow, **options)
    assert (found["kind"], len(found["args"][0]) < 70) == ("timeout", True)
