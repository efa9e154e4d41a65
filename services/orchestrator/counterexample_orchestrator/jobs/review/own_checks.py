"""What new code is held to with no oracle: that it returns, keeps its assertions, and gives what its hint says."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile

from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, words_in
from counterexample_orchestrator.jobs.review.comparing.function_pair import (
    Callee,
    CallResults,
    FunctionPair,
    Marks,
    take_marks,
)
from counterexample_orchestrator.jobs.review.comparing.results import Described, Outcome
from counterexample_orchestrator.jobs.review.jails import CallLimits, NotLoaded, Result
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.spec.type_hints import Description

LABEL = "own checks"
A_RESULT, OF_ITS_TYPE = "a result", "a value of its declared type"

# These are wrong whatever the input was.
_SLIPS = {"NameError", "ReferenceError"}
# These are wrong on an input like the tests'. Others, such as ValueError, are the usual ways to refuse one.
_CRASHES = {"IndexError", "ZeroDivisionError", "StopIteration", "RecursionError"}
_OF_NOTHING = re.compile(r"NoneType|of (?:undefined|null)|empty array|call stack")
_SORTS = {"none": {"none"}, "int": {"int"}, "bool": {"int"}, "str": {"str"}}
_SORTS |= {"float": {"int", "float"}, "number": {"int", "float"}, "many": {"str"}}
_SORTS |= {kind: {"int", "float", "str"} for kind in ("call", "record", "map", "tuple")}


@dataclass(kw_only=True)
class OwnChecks(FunctionPair):
    """Only the function runs. What it did is taken as what was expected, unless that breaks one of its own checks."""

    definition: Definition
    returns: Description
    assertions: Sequence[tuple[str, int, int]]
    # The docstring or a test names these, so the function is meant to raise them.
    expected_errors: set[str]
    is_recorded: bool
    # This is the project as it was. A caller that crashed there too owes nothing to the new function.
    before: Callee | None = None

    def run(
        self,
        inputs: Sequence[Texts],
        limits: CallLimits,
        oracle_limits: CallLimits | None = None,
        *,
        in_second_jail: bool = False,
    ) -> list[CallResults]:
        whole = self.definition.path, self.definition.first, self.definition.last
        marked = limits._replace(spans=[*limits.spans, whole, *self.assertions])
        results = self.submit(self.function, inputs, marked, in_second_jail=in_second_jail)()
        trials = [
            self._checked(texts, result, len(limits.spans)) for texts, result in zip(inputs, results, strict=False)
        ]
        as_before = self._crashed_before(
            [trial for trial in trials if trial.expected[0][0] != trial.actual[0][0]], limits
        )
        return [trial._replace(expected=trial.actual) if trial.texts in as_before else trial for trial in trials]

    def _crashed_before(self, crashes: Sequence[CallResults], limits: CallLimits) -> set[Texts]:
        with suppress(NotLoaded):
            if self.before and crashes:
                earlier = self.submit(self.before, [trial.texts for trial in crashes], limits._replace(spans=()))()
                pairs = zip(crashes, earlier, strict=False)
                return {now.texts for now, old in pairs if _error_of(old) == _error_of(now.actual) != ((), "")}
        return set()

    def _checked(self, texts: Texts, result: Result, whole_at: int) -> CallResults:
        marks, outcome, due = take_marks(result), Outcome.read(result[0]), ""
        own_call = rf"[\w.$]*\b{re.escape(self.definition.own_name)}\("
        is_own_call = not self.is_recorded or re.match(own_call, texts[-1])
        if outcome.state == "returned" and is_own_call and not _fits(outcome.value, self.returns):
            due = OF_ITS_TYPE
        elif (outcome.state == "raised" and self._is_crash(outcome, marks, whole_at)) or (
            outcome.state == "slow" and self.is_recorded and is_own_call
        ):
            due = A_RESULT
        return CallResults(texts, [["=", ["written", due, due]]] if due else result, result, ({}, marks))

    def _is_crash(self, outcome: Outcome, marks: Marks, whole_at: int) -> bool:
        places = marks.get("raised_in", ())
        if outcome.is_deliberate or whole_at not in places or outcome.kinds[0] in self.expected_errors:
            return False
        if "AssertionError" in outcome.kinds:
            return bool(max(places) > whole_at)
        is_crash = not _CRASHES.isdisjoint(outcome.kinds) or bool(_OF_NOTHING.search(outcome.message))
        return not _SLIPS.isdisjoint(outcome.kinds) or (self.is_recorded and is_crash)


def _error_of(result: Result) -> tuple[tuple[str, ...], str]:
    """Only the start of the message counts, since its end may say where the stack ran out."""
    outcome = Outcome.read(result[0])
    return outcome.kinds, outcome.message[:30]


def own_checks(
    prepared: Prepared, returns: Description, tests: str, *, is_recorded: bool, before: Callee | None = None
) -> OwnChecks:
    new, function = prepared.subject.new, prepared.function()
    # An assertion that comes before all else refuses an input, and promises nothing.
    statements = dropwhile(lambda statement: " Assert " in statement.code[:14], prepared.copy.version.statements(new))
    return OwnChecks(
        prepared.calling,
        function,
        function,
        False,
        definition=new,
        returns=returns,
        assertions=[(new.path, one.first, one.last) for one in statements if " Assert " in one.code[:18]],
        expected_errors=words_in(f"{new.documentation} {tests}") - {"AssertionError"},
        is_recorded=is_recorded,
        before=before,
    )


def _fits(value: Described, description: Description) -> bool:
    """Only what is plainly of another type fails: nothing, a number or a text, alone or in a list."""
    match value, description:
        case _, ["either", options]:
            return any(_fits(value, option) for option in options)
        case ["awaited", result], _:
            return _fits(result, description)
        case ["list", members], ["many", _, element, *_]:
            return all(_fits(member, element) for member in members)
        case ((None | ["written", "undefined", *_]), [kind, *_]):
            return "none" in _SORTS.get(kind, {"none"})
        case (int() | float() | str(), [kind, *_]) if kind in _SORTS:
            return type(value).__name__.replace("bool", "int") in _SORTS[kind]
    return True
