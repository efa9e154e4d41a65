"""What a command's tests did, and which of them are owed a pass."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from pydantic import BaseModel

from counterexample_orchestrator.repair.rules import FAILED, PASSED, UNDECIDED, Result


class ReportedTest(BaseModel):
    name: str
    # A group is a module, a file or a class that is reported in place of its tests, as when it cannot be imported.
    scope: Literal["test", "group"]
    outcome: Literal["passed", "failure", "skipped"]
    detail: str = ""
    # The error of a call that the jail refused, if that led to the failure.
    refused_call: str = ""


class CommandReport(BaseModel):
    exit_code: int | None
    output: str
    tests: list[ReportedTest]
    changed: list[str]
    # pytest or unittest was started; and it did not come to its last test.
    has_runner: bool
    was_cut_short: bool


class Split(NamedTuple):
    results: list[Result]
    # Skipped tests that did not show without the patch, so nothing says whether they used to run.
    newly_skipped: list[str]


class KnownTests:
    """Remembers the tests of the files as they came. One that is later skipped or missing has not been made to pass."""

    def __init__(self, rule_id: str, is_editable: Callable[[str], bool]) -> None:
        self._rule_id = rule_id
        self._is_editable = is_editable
        self._ran: set[str] = set()
        self._skipped: set[str] = set()
        # The groups that failed then, by label, each with its name.
        self._broken_groups: dict[str, str] = {}

    def split(self, report: CommandReport, is_original: bool) -> Split:
        tests = dict(self._labelled(report))
        if is_original:
            self._remember(tests)
        ran = {label: test for label, test in tests.items() if test.outcome != "skipped"}
        results = [_result(label, test) for label, test in ran.items()]
        # unittest names a module that it could not import by its last part alone.
        names = [f".{test.name}" for test in ran.values()]
        for label, group in sorted(self._broken_groups.items()):
            if label not in ran and any(f".{group}." in name for name in names):
                results.append(Result(label, PASSED))
        for label in sorted({*self._ran, *self._broken_groups} - {result.id for result in results}):
            said = tests[label].detail if label in tests else report.output[-1500:]
            results.append(Result(label, FAILED, evidence=f"it was skipped, or did not run\n{said}"))
        newly_skipped = []
        for label in sorted(tests.keys() - {result.id for result in results} - self._skipped):
            if self._is_skipped_by_editable_code(tests[label]):
                results.append(Result(label, FAILED, evidence=f"the code under test skipped it\n{tests[label].detail}"))
            else:
                newly_skipped.append(label)
        return Split(results, newly_skipped)

    def _labelled(self, report: CommandReport) -> Iterator[tuple[str, ReportedTest]]:
        counts = Counter[str]()
        for test in report.tests:
            counts[test.name] += 1
            label = f"{self._rule_id}::{test.name}" + (f" ({counts[test.name]})" if counts[test.name] > 1 else "")
            yield label.encode(errors="replace").decode(), test

    def _remember(self, tests: dict[str, ReportedTest]) -> None:
        for label, test in tests.items():
            if test.outcome == "skipped":
                self._skipped.add(label)
            elif test.scope == "group" and test.outcome == "failure":
                self._broken_groups[label] = test.name
            else:
                self._ran.add(label)

    def _is_skipped_by_editable_code(self, test: ReportedTest) -> bool:
        return any(map(self._is_editable, re.findall(r"^([^\s:]{1,900}):\d+: ", test.detail, re.MULTILINE)))


def _result(label: str, test: ReportedTest) -> Result:
    if test.outcome == "passed":
        return Result(label, PASSED)
    if test.refused_call:
        said = f"the jail refused a call that it makes ({test.refused_call}), so it cannot be judged here"
        return Result(label, UNDECIDED, evidence=f"{said}\n{test.detail}")
    return Result(label, FAILED, evidence=test.detail)
