"""A model's reading of the statement, and its generators. Each part is checked before it is used."""

import json

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement import model_reading as checks
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.models import code, generators, reading

PROBLEM = """
Count the cycles of `p`, which shuffles the numbers from zero upward, leaving none out.
A shuffle may take in up to a million numbers.

    cycles([1, 0, 2]) -> 2
    cycles([0]) -> 1

0 <= p[i] <= 999999
"""
QUOTE = "shuffles the numbers from zero upward"
CYCLES = """
def cycles(p):
    seen, count = set(), 0
    for at in range(len(p)):
        count += at not in seen
        while at not in seen:
            seen.add(at)
            at = p[at]
    return count
"""
SCRIPT = {
    **dict.fromkeys(("oracle", "second_oracle"), code(CYCLES)),
    "understand": reading(("is_permutation(p)", QUOTE)),
    "generators": generators(shuffled={"p": {"kind": "permutation", "length": 6}}),
}


def _check(reply, cited=()):
    submission = Submission(TextFile("s.py", CYCLES), problem=TextFile("p.md", PROBLEM))
    proposed = checks.Reading.model_validate_json(reply)
    checked = checks.check(proposed, submission, understand(submission), PROBLEM, cited)
    return understand(submission, checked.supplement), checked.flaws


def test_a_constraint_in_prose_prevents_a_false_alarm(model, quick_attack):
    model.script(**SCRIPT)
    validating = CYCLES.replace("    seen,", "    [0][sorted(p) != list(range(len(p)))]\n    seen,")
    constraints = quick_attack.survives(validating, None, PROBLEM, runs=100)["spec"]["constraints"]
    assert {"expression": "is_permutation(p)", "source": "model", "quote": QUOTE, "force": "required"} in constraints
    assert quick_attack(validating, None, PROBLEM, no_model=True, runs=1000)["suspect"]["kind"] == "crash"


@pytest.mark.parametrize(
    ("expression", "quote", "flaw"),
    [
        ("len(p) <= 5", "p is short", "its quote is not in the statement"),
        ("len(p) <= 5", "", "its quote is not in the statement"),
        ("is_permutation(p, 1)", QUOTE, "the example cycles([1, 0, 2]) breaks it"),
        ("__import__('os')", QUOTE, "outside the constraint language"),
        ("len(q) > 0", QUOTE, "q is not a parameter"),
    ],
)
def test_a_constraint_that_fails_its_check_is_left_out(expression, quote, flaw):
    spec, [found] = _check(reading((expression, quote), ("len(p) >= 1", f"**{QUOTE.upper()}**")))
    assert flaw in found
    assert [constraint.expression for constraint in spec.allowed.constraints if constraint.source == "model"] == [
        "len(p) >= 1"
    ]


@pytest.mark.parametrize(
    ("expression", "quote", "vouches"),
    [
        ("len(p) <= 10**6", "up to a million numbers", True),
        ("len(p) <= 10**7", "up to a million numbers", False),
        ("len(p) <= 999999", "0 <= p[i] <= 999999", False),
        ("len(p) <= 10**6", "n is at most 10^6", False),
    ],
    ids=["quoted", "made up", "moved from another term", "from a web page"],
)
def test_only_a_quoted_bound_lets_a_timeout_be_claimed(expression, quote, vouches):
    spec, flaws = _check(reading((expression, quote)), [checks.Citation("https://judge.test", "n is at most 10^6")])
    assert (flaws, spec.size_is_allowed(([0] * 1000,))) == ([], vouches)


def test_a_flawed_reading_is_corrected_and_what_stays_flawed_is_noted(model, quick_attack):
    model.script(**SCRIPT | {"understand": ["{", reading(("is_permutation(p)", QUOTE), ("len(p) < 3", QUOTE))]})
    result = quick_attack.survives(CYCLES, None, PROBLEM, runs=30)
    assert "not one JSON object" in model.asked("understand")[1].text
    assert "`len(p) < 3`: the example" in result["notes"][0]
    assert "is_permutation(p)" in [constraint["expression"] for constraint in result["spec"]["constraints"]]


def test_types_and_examples_that_the_parser_cannot_read(model, quick_attack):
    problem = 'Double each letter of the word. So "ab" becomes "aabb".'
    example = {"arguments": ["'ab'"], "answer": "'aabb'", "quote": '"ab" becomes "aabb"'}
    invented = {"arguments": ["'xy'"], "answer": "'q'", "quote": '"ab" becomes "aabb"'}
    right, wrong = (f"def double(zork): return ''.join(c * 2 for c in {text})" for text in ("zork", "zork[:2]"))
    model.script(understand=reading(examples=[example, invented]), oracle=code(right), second_oracle=code(right))
    result = quick_attack(wrong, None, problem)
    assert (result["counterexample"]["call"], result["spec"]["examples"]) == ("double('aaa')", 1)

    model.script(understand=reading(types=[{"parameter": "zork", "type": "str"}]))
    assert quick_attack(wrong, right, problem)["spec"]["parameters"][0]["source"] == "model"
    model.script()
    with pytest.raises(InvalidInput, match="cannot tell the type of the parameter zork"):
        quick_attack("def double(zork): return zork", None, problem)


def test_a_generator_reaches_what_no_other_family_does_and_bad_ones_are_dropped(model, quick_attack):
    families = [
        {"name": "one cycle", "args": {"p": {"kind": "permutation", "length": 3000, "shape": "cycle"}}},
        {"name": "identity", "args": {"p": {"kind": "permutation", "length": 9, "shape": "identity"}}},
        {"name": "reversed", "args": {"p": {"kind": "permutation", "length": 9, "shape": "reversed"}}},
        {"name": "illegal", "args": {"p": "[1, 1]"}},
        {"name": "code", "args": {"p": {"kind": "python", "source": "print(1)"}}},
    ]
    validator = code("def is_legal(p): return sorted(p) == list(range(len(p)))\nNEAR_MISSES = {1: [[[1]]]}")
    model.script(**SCRIPT | {"generators": json.dumps({"generators": families}), "validator": validator})
    result = quick_attack(CYCLES.replace("return count", "return count + (len(p) > 2500)"), None, PROBLEM, runs=3000)
    assert (result["verdict"], result["stats"]["families"]["designed"] > 0) == ("counterexample", True)
    assert "'illegal' was dropped: it made cycles([1, 1]), which breaks `is_permutation(p)`" in result["notes"][0]
    assert "number 5 was dropped: args.p" in result["notes"][1]


def test_what_the_examples_share_by_chance_is_not_assumed_once_an_oracle_checks_the_input(model, quick_attack):
    problem = "The first.\n\nfirst([1, 2, 5, 9, 11]) -> 1\nfirst([3, 4, 7, 8]) -> 3"
    right, wrong = "def first(a): return a[0] if a else 0", "def first(a): return min(a, default=0)"
    model.script(oracle=code(right), second_oracle=code(right), understand=reading(coincidences=["is_sorted(a)"]))
    assert quick_attack.finding(wrong, None, problem)["call"] == "first([0, -1])"
    assert "is_sorted(a)" in quick_attack(wrong, right, problem, runs=2000)["suspect"]["sentences"][0]
