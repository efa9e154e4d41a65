"""A function and its oracle, each in its own jail, given the same calls; and whether their outcomes differ."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from counterexample_orchestrator.jobs.review.calling import Calling, Form, Texts
from counterexample_orchestrator.jobs.review.comparing.results import Comparer, Gap, Outcome
from counterexample_orchestrator.jobs.review.comparing.tolerance import Tolerance
from counterexample_orchestrator.jobs.review.jails import CallLimits, Jail, Result

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_DRAWN_APART = [["?", "random", "the two versions draw random numbers differently"]]
_OF_RANDOM = {"choice", "choices", "getrandbits", "randint", "randrange", "sample", "shuffle", "uniform"}
OF_A_WRONG_TYPE = {"TypeError", "AttributeError"}

Marks = Mapping[str, Any]


class Callee(NamedTuple):
    jail: Jail
    # Another jail of the same version, to show that an outcome is no accident of the first.
    second_jail: Jail
    target: dict[str, Any]
    form: Form
    # The caller's `is_legal` is asked first; and the caller's `check` is given the arguments and the result.
    validator: Form | None = None
    checker: Form | None = None


class CallResults(NamedTuple):
    texts: Texts
    expected: Result
    actual: Result
    # These are what each side's harness added, where the call's limits asked for it.
    marks: tuple[Marks, Marks] = ({}, {})


class Difference(NamedTuple):
    # The expression that shows it, after the call. Empty for the call's own outcome.
    observed: str
    expected: Outcome
    actual: Outcome
    gap: Gap | None = None

    @property
    def signature(self) -> tuple[object, ...]:
        """Shrinking keeps this, so that it stays on one change."""
        return self.observed, self.expected.state, self.actual.state, self.actual.kinds[:1]


@dataclass
class FunctionPair:
    calling: Calling
    oracle: Callee
    function: Callee
    # Or else the oracle was written apart, and only speaks of the results that it returns.
    is_against_old_version: bool = True
    tolerance: Tolerance = field(default_factory=Tolerance)

    def observed(self, texts: Texts) -> list[str]:
        return self.calling.observed(texts) if self.is_against_old_version else []

    @property
    def is_against_itself(self) -> bool:
        return self.oracle.jail is self.function.second_jail

    def call_text(self, texts: Texts) -> str:
        """Returns the function's call, short enough for a message."""
        return self.calling.script(texts, self.function.form, ())[1][:200]

    def submit(
        self, callee: Callee, inputs: Sequence[Texts], limits: CallLimits, *, in_second_jail: bool = False
    ) -> Callable[[], list[Result]]:
        scripts = [(*self.script(callee, texts), *self.observed(texts)) for texts in inputs]
        return (callee.second_jail if in_second_jail else callee.jail).call(callee.target, scripts, limits)

    def script(self, callee: Callee, texts: Texts) -> tuple[str, str]:
        lines, call = self.calling.script(texts, callee.form)
        is_python = self.calling.language == "python"
        if callee.validator:
            is_legal = self.calling.script(texts, callee.validator)[1]
            lines.append(f"assert {is_legal}" if is_python else f'if (!{is_legal}) throw new Error("not legal");')
        if callee.checker:
            given = self.calling.script(texts, callee.checker, ())[1][:-1]
            answer = f"{'answer=' * bool(is_python and any(label for _, label in callee.checker.passed))}{call}"
            call = f"{'bool' if is_python else 'Boolean'}({given}{', ' * (given[-1] != '(')}{answer}))"
        return "\n".join(lines), call

    def run(
        self,
        inputs: Sequence[Texts],
        limits: CallLimits,
        oracle_limits: CallLimits | None = None,
        *,
        in_second_jail: bool = False,
    ) -> list[CallResults]:
        """Makes the calls in order, in one fresh process on each side. The last inputs may not be reached."""
        expected = self.submit(self.oracle, inputs, oracle_limits or limits, in_second_jail=in_second_jail)
        actual = self.submit(self.function, inputs, limits, in_second_jail=in_second_jail)
        return list(map(self._paired, inputs, expected(), actual()))

    def _paired(self, texts: Texts, expected: Result, actual: Result) -> CallResults:
        """One seed gives two versions the same numbers only if they draw them alike."""
        marks = take_marks(expected), take_marks(actual)
        if expected != actual:
            draws = {Outcome.read(result[0]).uses.get("random") for result in (expected, actual)}
            is_otherwise = len(draws) > 1 or not _OF_RANDOM.isdisjoint(self.tolerance.changed_words)
            if is_otherwise and None not in draws and not self.agree(texts, expected, actual):
                actual = _DRAWN_APART
        return CallResults(texts, expected, actual, marks)

    def difference(self, trial: CallResults) -> Difference | None:
        # Equal lists may still hold numbers of other types.
        if repr(trial.expected) == repr(trial.actual):
            return None
        try:
            return self._difference(trial)
        except (TypeError, LookupError, ValueError, AttributeError, RecursionError):  # a reply that is not a harness's
            return None

    def agree(self, texts: Texts, one: Result, other: Result) -> bool:
        """Says whether two runs of one program, or two oracles, gave the same."""
        for first, second in zip(map(Outcome.read, one), map(Outcome.read, other), strict=False):
            if {first.state, second.state} <= {"returned", "raised"} and (
                first.kinds[:1] != second.kinds[:1] or self.comparer(texts).gap(first.value, second.value)
            ):
                return False
        return True

    def comparer(self, texts: Texts) -> Comparer:
        unseen, is_unordered, multiplies, _ = self.tolerance
        largest = max([1.0, *(float(number) for text in texts for number in _NUMBER.findall(text))])
        scale = min(largest * largest if multiplies else largest, 1e300)
        given = re.findall(r"-?[\w.]+", " ".join(texts)) if self.is_against_old_version else ()
        return Comparer(self.calling.language, not self.is_against_old_version, scale, unseen, is_unordered, given)

    def _drops_check(self, refusal: Outcome, actual: Outcome) -> bool:
        """Another refusal is a finding only if the change names its class, since two checks may have changed places."""
        classes, tolerance = {*refusal.kinds[:1], *actual.kinds[:1]}, self.tolerance
        is_named = not classes.isdisjoint(tolerance.changed_words) and classes.isdisjoint(tolerance.unseen)
        is_crash = actual.state == "raised" and not actual.ran_out and (is_named or not actual.is_deliberate)
        is_of_type = not OF_A_WRONG_TYPE.isdisjoint(actual.kinds) and self.calling.is_guessed
        is_other = refusal.kinds[0] not in actual.kinds and "AssertionError" not in actual.kinds
        return actual.state == "returned" or (is_crash and is_other and not is_of_type)

    def _is_of_our_guess(self, *outcomes: Outcome) -> bool:
        """A wrong guess at a type need not raise: a list can be sliced as a string can, and JavaScript coerces."""
        calling, sorts = self.calling, set(map(_sort_of, outcomes))
        if calling.language != "python" and calling.is_guessed_widely:
            return len(sorts) > 1
        return calling.is_guessed and sorts == {"str", "list"}

    def _difference(self, trial: CallResults) -> Difference | None:
        expected, actual = Outcome.read(trial.expected[0]), Outcome.read(trial.actual[0])
        if expected.state == "raised":  # an accident of the old version is nothing to keep
            is_check = self.is_against_old_version and expected.is_deliberate
            return Difference("", expected, actual) if is_check and self._drops_check(expected, actual) else None
        if expected.state != "returned" or actual.state not in ("returned", "raised", "slow", "died"):
            return None
        if actual.state != "returned":
            is_our_guess = self.calling.is_guessed and not OF_A_WRONG_TYPE.isdisjoint(actual.kinds)
            is_refusal = actual.is_deliberate and not self.is_against_old_version
            return None if is_our_guess or is_refusal else Difference("", expected, actual)
        if self._is_of_our_guess(expected, actual):
            return None
        comparer = self.comparer(trial.texts)
        pairs = zip(
            ("", *self.observed(trial.texts)),
            map(Outcome.read, trial.expected),
            map(Outcome.read, trial.actual),
            strict=False,
        )
        for observed, old, new in pairs:
            if old.state == new.state == "returned" and (gap := comparer.gap(old.value, new.value)):
                return Difference(observed, old, new, gap)
            if observed.endswith(")") and (old.state, new.state) == ("returned", "raised"):
                return Difference(observed, old, new)
        return None


def take_marks(result: Result) -> Marks:
    return result.pop() if len(result) > 1 and isinstance(result[-1], dict) else {}


def _sort_of(outcome: Outcome) -> object:
    value = outcome.value
    return value[0] if type(value) is list else "str" if type(value) is str else "number"
