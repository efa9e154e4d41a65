"""Whether two answers are the same, by the spec's comparison."""

from collections.abc import Callable, Sized

from counterexample_orchestrator.spec.example import Example
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Oversized, Value, layers

# Given an input, a candidate and a right answer, it says whether the checkers take the candidate for right too.
Allows = Callable[[Args, Value, Value], bool]


def differ(spec: Spec, expected: Value, actual: Value) -> bool:
    if isinstance(expected, Oversized) or isinstance(actual, Oversized):
        return _oversized_differ(spec, expected, actual)
    return not spec.comparison.same(expected, actual)


def same_in_any_order(spec: Spec, expected: Value, actual: Value) -> bool:
    return spec.comparison._replace(any_order=True).same(expected, actual)


def reproduces(spec: Spec, example: Example, answer: Value, allows: Allows) -> bool:
    """Says whether an oracle's answer is the example's. A statement may show the string "101" without its quotes."""
    if matches_example(spec, example.expected, answer) or answer == spec.value_text(example.expected):
        return True
    return allows(example.args, answer, example.expected)


def matches_example(spec: Spec, stated: Value, actual: Value) -> bool:
    """An example's 0.33 stands for anything that could be printed so."""
    usual = spec.comparison
    if usual.by_tokens:
        return usual.same(stated, actual)
    floats = [repr(part) for layer in layers(stated) for part in layer if type(part) is float]
    decimals = max((len(number.partition(".")[2]) for number in floats if "e" not in number), default=0)
    return usual._replace(tolerance=max(usual.tolerance, 10**-decimals if decimals > 1 else 0)).same(stated, actual)


def _oversized_differ(spec: Spec, *answers: Value) -> bool:
    """Two encodings of one value can differ, as a list's and a tuple's do, so a digest settles only text."""
    lengths = set(map(_length, answers))
    assert spec.reference
    one_language = spec.reference.file.language == spec.solution.file.language
    both_text = all(isinstance(answer, Oversized) and answer.kind == "text" for answer in answers)
    return len(lengths) > 1 or (one_language and both_text and answers[0] != answers[1])


def _length(answer: Value) -> int | None:
    if isinstance(answer, Oversized):
        return answer.length
    return len(answer) if isinstance(answer, Sized) else None
