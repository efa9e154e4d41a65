"""What cannot be attacked is refused with one message that names the cause."""

import pytest

from counterexample.errors import InvalidInput
from tests.support.attacks import JavaScript
from tests.support.families import only

GOOD = "def f(n: int): return n"
REFUSALS = {
    "syntax error": ({"solution": "def f(n):\n    return n +"}, r"solution\.py, line 2"),
    "js syntax error": ({"solution": JavaScript("function f(n) {\n return n +; }")}, r"solution\.js, line 2"),
    "syntax error in the reference": ({"solution": GOOD, "reference": "def f(:"}, r"reference\.py, line 1"),
    "empty": ({"solution": " \n\t\n"}, r"solution\.py is empty"),
    "no function": ({"solution": "x = 1"}, "defines no function"),
    "missing function": ({"solution": GOOD, "function": "g"}, r"\bg\b.*\bf\b"),
    "ambiguous function": ({"solution": f"{GOOD}\ndef g(n: int): return n"}, "--function"),
    "other arity": ({"solution": GOOD, "reference": "def f(a, b): return a"}, "parameter|argument"),
    "contradiction": ({"solution": GOOD, "require": ["n > 5", "n < 3"]}, "contradict.*n > 5; n < 3"),
    "hidden contradiction": (
        {"solution": GOOD, "require": ["n % 2 == 0", "n % 4 == 1"], **only("boundaries")},
        "contradict",
    ),
    "unknown name": ({"solution": GOOD, "require": ["m > 0"]}, r"requirement 'm > 0'"),
    "code as a requirement": ({"solution": GOOD, "require": ["__import__('os').getpid() > n"]}, "requirement"),
    "fails as it loads": ({"solution": f"{GOOD}\nx = 1 / 0"}, r"line 2 fails as it loads: ZeroDivisionError"),
    "missing package": ({"solution": f"import no_such_package\n{GOOD}"}, "imports no_such_package"),
    "missing package, late": ({"solution": "def f(n: int):\n    import no_such_package"}, "imports no_such_package"),
    "global from stdin": ({"solution": "k = int(input())\ndef f(n: int): return n + k"}, "k is set only by"),
    "bad spec file": ({"solution": GOOD, "spec": "requires = []"}, "spec.toml: requires"),
    "too large": ({"solution": GOOD + "#" * 2**20}, "1 MiB"),
    "time limit": ({"solution": GOOD, "time_limit_seconds": 1000}, "time limit must be between"),
}


@pytest.mark.parametrize(("given", "message"), REFUSALS.values(), ids=REFUSALS)
def test_refusal(attack, given, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        attack(**given)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("solution", "problem", "said"),
    [
        ("print(input())", "This is an interactive problem.", "--interactor"),
        ("def f(n): return isBad(n)", "You are given an API bool isBad(version).\nf(1) -> 1", "isBad is supplied"),
        (JavaScript("function f(n) { return new AvlTree(); }"), "f(1) -> 1", "binary-search-tree"),
    ],
)
def test_what_only_the_site_has_is_asked_for(attack, solution, problem, said):
    with pytest.raises(InvalidInput, match=said):
        attack(solution, None, problem)
