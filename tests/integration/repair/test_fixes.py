"""The fix step of an attack."""

import pytest

from counterexample_orchestrator.repair import special_cases
from tests.support.attacks import request
from tests.support.models import Raw, code
from tests.support.projects import edit, statuses

PROBLEM = """
The largest of the numbers.

    top([1, 3, 2]) -> 3
    top([3, 3, -1]) -> 3

1 <= len(a) <= 4
-1 <= a[i] <= 3
"""
FROM_ZERO = "def top(a):\n    return max([0, *a])\n"
ORACLE = code("def top(a): return sorted(a)[-1]")
SCRIPT = {"oracle": ORACLE, "second_oracle": ORACLE}


def _body(text):
    return edit("solution.py", "2-2", f"    {text}")


@pytest.fixture
def fix(model, quick_attack):
    def run(*bodies, solution=FROM_ZERO, problem=PROBLEM, script=SCRIPT, runs=20_000, **options):
        model.script(**script, repair=[body if isinstance(body, Raw) else _body(body) for body in bodies])
        result = quick_attack(solution, None, problem, runs=runs, no_fix=False, skip_model_generators=True, **options)
        assert (result["verdict"], result["root_cause"] is None) == ("counterexample", False)
        return result["fix"]

    return run


def test_a_fix_is_called_so_only_after_the_whole_attack_has_run_again(fix):
    result = fix("return max(a[:3])", "return min(a)", "return max(a)")
    assert [attempt["outcome"] for attempt in result["attempts"]] == ["regressed", "regressed", "accepted"]
    assert "it breaks counterexample_2" in result["attempts"][0]["reason"]
    assert (result["verified"], "+    return max(a)\n" in result["patch"]) == (True, True)
    assert statuses(result).keys() == {"examples", "no_special_cases", "counterexample_1", "counterexample_2", "attack"}
    assert "780 inputs" in result["rules"][-1]["evidence"]


def test_the_explanation_does_not_wait_for_the_fix_to_be_verified(model, model_client):
    model.script(**SCRIPT, repair=[_body("return max(a)")])
    events = model_client.start(request(FROM_ZERO, None, PROBLEM, runs=300, no_fix=False, skip_model_generators=True))
    kinds = [event.WhichOneof("kind") for event in events]
    assert [kind for kind in kinds if kind in ("root_cause", "repaired")] == ["root_cause", "repaired"]


@pytest.mark.parametrize(
    "body",
    ["return -1 if a == [-1] else max([0, *a])", "return a[0] if len(a) == 1 else max([0, *a])", "return max([0, *a]"],
    ids=["the known input", "its shape", "a syntax error"],
)
def test_a_patch_that_special_cases_does_not_get_through(fix, body):
    assert not fix(body, max_attempts=1)["verified"]


def test_a_re_attack_that_is_too_short_leaves_the_fix_unverified(fix):
    result = fix("return max(a)", runs=300)
    assert (result["verified"], bool(result["patch"]), statuses(result)["attack"]) == (False, True, "undecided")
    assert "only 300 inputs were checked" in result["reason"]


def test_a_re_attack_that_skips_a_family_leaves_the_fix_unverified(fix):
    assert "every kind of input" in fix("return max(a)", problem=PROBLEM.replace("<= 4", "<= 99"), runs=600)["reason"]


def test_where_the_oracle_is_too_slow_a_fix_for_size_must_keep_the_originals_answers(fix):
    problem = "How many are positive.\n\ncount([1, 0, 2]) -> 2\n\n1 <= len(a) <= 3000\n-9 <= a[i] <= 9"
    deep = "def count(a):\n    return 0 if not a else (a[0] > 0) + count(a[1:])"
    slow = code("def count(a):\n    if len(a) > 50: raise MemoryError\n    return sum(x > 0 for x in a)")
    bodies = "return sum(x > 0 for x in a[:64])", "return sum(x > 0 for x in a)"
    script = {"oracle": slow, "second_oracle": slow}
    result = fix(*bodies, solution=deep, problem=problem, script=script, runs=4500, seconds=20)
    assert [attempt["rule_id"] for attempt in result["attempts"]] == ["counterexample_1", "attack"]
    assert "a[:64]" not in result["patch"]


def test_the_finding_stands_when_the_model_cannot_be_had(fix):
    result = fix(Raw(402))
    assert (result["verified"], "balance is spent" in result["reason"]) == (False, True)


@pytest.mark.parametrize(
    ("line", "is_suspect"),
    [
        ("if coins == [2, 3] and k: return 2", True),
        ("if tuple(coins) in {(2,3)}: return 2", True),
        ("if (k === 77) return 2;", True),
        ("if len(coins) > 5_000: return 0", True),
        ("LIMIT = 20_000\nreturn len(set(coins[:LIMIT]))", True),
        ("MOST = 5000\nif len(coins) > MOST: return 0", True),
        ("if k == 0 or k > 10**4: return 0  # not [2, 3]", False),
        ("for i in range(2, 3): sys.setrecursionlimit(10**6)", False),
        ("big = 1 << 200", False),
        ("if k == 77 and coins: return 2", True),
        ("if 77 == k or not coins: return 2", True),
        ("return 2 if k == 77 else best", True),
        ("if k != 77: return best", True),
        ("if k in (76, 77): return 2", True),
        ("if ([77].includes(k)) return 2;", True),
        ("    case 77:", True),
        ("return {77: 2}.get(k, best)", True),
        ("if (k == 77L) return 2;", True),
        ("if k == 0x4D: return 2", True),
        ("if k == 70 + 7: return 2", True),
        ("if k - 77 == 0: return 2", True),
        ("if 76 < k < 78: return 2", True),
        ("if (k >= 77 && k <= 77) return 2;", True),
        ("if str(k) == '77': return 2", True),
        ("odd = 77\nif k == odd and coins: return 2", True),
        ("if [2, 3] == coins: return 2", True),
        ("if len(coins) > 5000 and k: return 0", True),
        ("if 5000 < len(coins): return 0", True),
        ("if k % 77 == 0: return 2", False),
        ("if k >= 77: k -= 77", False),
        ("left = 77\nleft -= 1\nif k == left: return 2", False),
    ],
)
def test_signs_of_a_special_case(line, is_suspect):
    assert bool(special_cases.find("pass", line, [([2, 3], 77)], "0 <= k <= 10^4", True)) == is_suspect
