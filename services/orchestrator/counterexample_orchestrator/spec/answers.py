"""When two answers are the same."""

import math
import re
from typing import NamedTuple

from counterexample_orchestrator.spec.values import Language, Value, hashable, members, render

DEFAULT_TOLERANCE = 1e-6
_ROUNDING_ERROR = 1e-12
_DECIMAL = re.compile(r"[-+]?(?:\d{1,300}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?")


class Comparison(NamedTuple):
    """Lists equal tuples, 2 equals 2.0, True equals 1, NaN equals NaN; sets and maps have no order."""

    tolerance: float = DEFAULT_TOLERANCE
    # The problem's answers are real numbers, even where one happens to be whole.
    real_valued: bool = False
    # A JavaScript object can only have strings for keys, so {"1": 2} there is Python's {1: 2}.
    keys_as_text: bool = False
    # At every depth, since "in any order" does not say whether it means the groups or their members too.
    any_order: bool = False
    # The answers hold nodes, and no node at all is the empty list or tree.
    none_is_empty: bool = False
    # The answers are what programs print, and only their tokens count.
    by_tokens: bool = False
    any_case: bool = False
    # A number must be printed just as it is expected, so that 0.5 is not 0.500.
    exact_numbers: bool = False
    # With `any_order`: the members' own order still counts, as for permutations.
    keeps_inner_order: bool = False

    def same(self, expected: Value, actual: Value) -> bool:
        if self.by_tokens and isinstance(expected, str) and isinstance(actual, str):
            if self.any_order and _have_the_same_rows(expected, actual):
                expected, actual = (
                    _with_sorted_lines(text.lower() if self.any_case else text) for text in (expected, actual)
                )
                return self._replace(any_order=False).same(expected, actual)
            wanted, given = self._tokens(expected), self._tokens(actual)
            return len(wanted) == len(given) and (wanted == given or all(map(self._same_token, wanted, given)))
        if self.none_is_empty and expected in (None, []) and actual in (None, []):
            return True
        if self.any_order:
            return self._replace(any_order=False).same(
                *(_tidied(answer, not self.keeps_inner_order) for answer in (expected, actual))
            )
        if isinstance(expected, int | float) and isinstance(actual, int | float):
            return self._same_number(expected, actual)
        if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
            return len(expected) == len(actual) and (expected == actual or all(map(self.same, expected, actual)))
        if isinstance(expected, set) and isinstance(actual, set):
            return expected == actual or self.same(_in_order(expected), _in_order(actual))
        if isinstance(expected, dict) and isinstance(actual, dict):
            if self.keys_as_text:
                expected, actual = _with_text_keys(expected), _with_text_keys(actual)
            return expected.keys() == actual.keys() and all(self.same(expected[key], actual[key]) for key in expected)
        return bool(expected == actual)

    def first_difference(self, expected: Value, actual: Value, language: Language) -> str:
        """Where two answers that are not the same first differ; empty when they differ as wholes."""
        if self.any_order:
            return ""
        if self.by_tokens and isinstance(expected, str) and isinstance(actual, str):
            return self._first_different_token(expected, actual)
        place = ""
        while any(isinstance(expected, kind) and isinstance(actual, kind) for kind in (str, list | tuple)):
            index = next(
                (i for i, pair in enumerate(zip(expected, actual, strict=False)) if not self.same(*pair)), None
            )
            if index is None:
                return f"length{place and f' of {place}'}: expected {len(expected)}, got {len(actual)}"
            place, inside_text = f"{place}[{index}]", isinstance(expected, str)
            expected, actual = expected[index], actual[index]
            if inside_text:
                break
        return place and f"{place}: expected {render(expected, language)}, got {render(actual, language)}"

    def _tokens(self, text: str) -> list[str]:
        tokens = (text.lower() if self.any_case else text).split()
        return sorted(tokens) if self.any_order else tokens

    def _same_token(self, expected: str, actual: str) -> bool:
        """As a judge has it, `3.0` is not `3`, unless the answers are real numbers."""
        if expected == actual or self.exact_numbers or not all(map(_DECIMAL.fullmatch, (expected, actual))):
            return expected == actual
        is_real = self.real_valued or not expected.lstrip("-").isdigit()
        return is_real and math.isclose(float(expected), float(actual), rel_tol=self.tolerance, abs_tol=self.tolerance)

    def _first_different_token(self, expected: str, actual: str) -> str:
        lines = [number for number, line in enumerate(expected.split("\n"), 1) for _ in line.split()]
        wanted, given = self._tokens(expected), self._tokens(actual)
        for line, one, other in zip(lines, wanted, given, strict=False):
            if not self._same_token(one, other):
                return f"line {line}: expected {one[:60]}, got {other[:60]}"
        return f"the end: expected {len(wanted):,} tokens, got {len(given):,}"

    def _same_number(self, expected: float, actual: float) -> bool:
        if expected == actual or (expected != expected and actual != actual):
            return True
        whole = isinstance(expected, int) and (isinstance(actual, int) or actual.is_integer())
        if whole and not self.real_valued:
            return False  # by their digits: a tolerance would hide every loss of precision past 2^53
        # Or 1000000.5, from `/` in place of `//`, would pass for 1000000.
        is_counted = not self.real_valued and (isinstance(expected, int) or isinstance(actual, int))
        relative = min(self.tolerance, _ROUNDING_ERROR) if is_counted else self.tolerance
        try:
            return math.isclose(expected, actual, rel_tol=relative, abs_tol=self.tolerance)
        except OverflowError:
            return False


def _have_the_same_rows(*outputs: str) -> bool:
    """Then it is the lines whose order is free, and a value may not move from one to another."""
    one, other = (sorted(len(line.split()) for line in output.splitlines() if line.strip()) for output in outputs)
    return one == other and sum(width > 1 for width in one) > 1


def _with_sorted_lines(output: str) -> str:
    return "\n".join(sorted(" ".join(sorted(line.split())) for line in output.splitlines()))


def _in_order(values: set[Value]) -> list[Value]:
    try:
        return sorted(values)
    except TypeError:
        return list(members(values))


def has_rearranged_members(answer: Value) -> bool:
    rows = [member for member in answer if type(member) in (list, tuple)] if type(answer) in (list, tuple) else []
    return len({hashable(_tidied(row)) for row in rows}) < len(set(map(hashable, rows)))


def _tidied(value: Value, deeply: bool = True) -> Value:
    if isinstance(value, dict):
        return {key: _tidied(member) for key, member in value.items()}
    if not isinstance(value, list | tuple | set):
        return value
    contents = list(map(_tidied, value) if deeply else value)
    try:
        return sorted(contents)
    except TypeError:
        return sorted(contents, key=repr)


def _with_text_keys(mapping: dict[Value, Value]) -> dict[Value, Value]:
    return {key if type(key) is str else render(hashable(key), "javascript"): member for key, member in mapping.items()}
