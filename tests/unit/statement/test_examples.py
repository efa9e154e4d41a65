"""Examples as people write them, and what is learned from them."""

import pytest

from counterexample.errors import InvalidInput
from tests.support.specs import spec_of

WRITINGS = [
    ">>> f([1, 2], 'a')\n3",
    "f([1, 2], 'a') -> 3",
    "f([1, 2], 'a') => 3",
    "f([1, 2], 'a') == 3",
    "f([1, 2], 'a') ➞ 3",
    "f([1, 2], 'a') returns 3.",
    "f([1, 2], 'a') should return 3",
    "f([1, 2], 'a')  # 3",
    "assert f([1, 2], 'a') == 3",
    "- `f([1, 2], 'a')` → `3`",
    "f([1, 2], “a”) -> 3",
    "f(s='a', a=[1, 2]) -> 3",
    'Input: a = [1,2], s = "a"\nOutput: 3',
]


@pytest.mark.parametrize("text", WRITINGS)
def test_an_example_is_read(text):
    [example] = spec_of("a, s", text).examples
    assert (example.args, example.expected) == (([1, 2], "a"), 3)


def test_types_come_from_the_values_where_hints_are_missing():
    space = spec_of("a, s", "f([], 'x') -> 0\nf([1.5], 'y') -> 1").allowed
    assert space.contains(([2.5], "z"))
    assert not space.contains((["z"], "z"))
    assert not space.contains(([2.5], 1))


SHAPES = {
    "order": ("a", "f([1, 2, 5]) -> 1\nf([3, 4, 8, 9]) -> 1", ([2, 7],), ([7, 2],)),
    "alphabet": ("s", "f('0110') -> 1\nf('100') -> 1", ("01",), ("0a",)),
    "equal lengths": ("a, b", "f([1, 5], [4, 4]) -> 1\nf([7, 7, 2], [3, 9, 1]) -> 1", ([1], [2]), ([1], [2, 3])),
}


@pytest.mark.parametrize(("parameters", "problem", "alike", "unlike"), SHAPES.values(), ids=SHAPES)
def test_structure_of_the_examples_is_assumed_but_not_required(parameters, problem, alike, unlike):
    spec = spec_of(parameters, problem)
    assert spec.claimable.contains(alike)
    assert not spec.claimable.contains(unlike)
    assert spec.allowed.contains(unlike)


@pytest.mark.parametrize("wider", [[], [0], [-3]])
def test_zero_negative_and_empty_are_fair_but_come_later(wider):
    spec = spec_of("a", "f([4, 1, 4]) -> 1\nf([9, 2, 3]) -> 1")
    assert spec.claimable.contains((wider,))
    assert not spec.example_like.contains((wider,))


@pytest.mark.parametrize("ruled_out", [[], [0], [-3]])
def test_prose_can_rule_them_out(ruled_out):
    spec = spec_of("a: list[int]", "You are given a non-empty list of positive integers.")
    assert spec.claimable.contains(([1],))
    assert not spec.claimable.contains((ruled_out,))


@pytest.mark.parametrize(
    "text",
    [
        'require = ["0 <= k"]\ntolerance = 0.01\n[parameters]\nk = "int"\n[[examples]]\nargs = [2]\nexpected = 4',
        '{"require": ["0 <= k"], "tolerance": 0.01, "parameters": {"k": "int"},'
        ' "examples": [{"args": [2], "expected": 4}]}',
    ],
    ids=["toml", "json"],
)
def test_a_spec_file(text):
    spec = spec_of("k", spec=text)
    assert [(example.args, example.expected) for example in spec.examples] == [((2,), 4)]
    assert (spec.allowed.contains((0,)), spec.allowed.contains((-1,)), spec.comparison.tolerance) == (True, False, 0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("requires = []", "the keys are"),
        ("version = 2", "version"),
        ("require = [", "not valid TOML"),
        ('{"require": ', "not valid JSON"),
        ('[parameters]\nj = "int"', "j"),
        ("[[examples]]\nargs = [1, 2]", "needs 1 args"),
    ],
)
def test_a_bad_spec_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        spec_of("k", spec=text)
