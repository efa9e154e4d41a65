"""What the attacks on all of a package's solutions come to, as text and as JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from counterexample.report import json_report, view
from counterexample.report.terminal import Line
from counterexample.report.words import clip, counted, phrase
from counterexample.v1 import report_pb2 as pb

Result = Literal["let_through", "missed", "blamed", "caught", "passed", "fails", "undecided", "not_run"]

_TITLES: dict[Result, tuple[str, str]] = {
    "let_through": ("let through", "bold red"),
    "missed": ("never failed", "bold red"),
    "blamed": ("broken", "bold red"),
    "caught": ("caught", "green"),
    "passed": ("passed", "green"),
    "fails": ("fails", ""),
    "undecided": ("undecided", "bold yellow"),
    "not_run": ("not run", "dim"),
}
_FAULTS: dict[Result, str] = {
    "let_through": "Wrong, and let through by the tests",
    "missed": "Marked wrong, but neither the tests nor the attack broke",
    "blamed": "Accepted, and yet broken",
}
_LONGEST_INPUT = 60


class Attacked(NamedTuple):
    name: str
    expectation: str
    label: str
    # With no report, `obstacle` says why the solution was not run.
    report: pb.Report | None
    obstacle: str = ""

    @property
    def result(self) -> Result:
        if not (report := self.report):
            return "not_run"
        tests, is_broken = report.tests, report.HasField("finding")
        # Samples are the only tests of a package that has no others, and the search begins with them.
        is_caught = bool(tests.failed) or (not tests.total and report.stats.found_by == "examples")
        passes_the_tests = report.state == pb.RUN_STATE_FINISHED and tests.passed == tests.total and not is_caught
        if self.expectation == "wrong":
            if is_caught or not passes_the_tests:
                return "caught" if is_caught else "undecided"
            return "let_through" if is_broken else "missed"
        if is_broken:
            return "blamed" if self.expectation == "accepted" else "fails"
        return "passed" if report.verdict == pb.VERDICT_SURVIVED else "undecided"


def exit_code(attacked: Sequence[Attacked]) -> int:
    results = {solution.result for solution in attacked}
    is_unchecked = any(solution.expectation == "accepted" and not solution.report for solution in attacked)
    is_open = is_unchecked or "undecided" in results or results <= {"not_run"}
    return 1 if results & _FAULTS.keys() else 3 if is_open else 0


def row(solution: Attacked) -> Iterator[Line]:
    title, style = _TITLES[solution.result]
    yield (f"{title:14}", style), solution.name
    yield (f"{'':14}{_detail(solution)}",)


def summary(attacked: Sequence[Attacked]) -> Iterator[Line]:
    counts = Counter(solution.result for solution in attacked)
    tally = ", ".join(f"{counts[result]} {title}" for result, (title, _) in _TITLES.items() if counts[result])
    yield ()
    yield (f"{counted(len(attacked), 'solution')}: ", "bold"), tally
    for result, heading in _FAULTS.items():
        if names := [solution.name for solution in attacked if solution.result == result]:
            yield (f"{heading}: ", "bold red"), ", ".join(names)
    if any(solution.report and solution.report.HasField("finding") for solution in attacked):
        yield (("To see or keep a counterexample: counterexample show RUN --export FILE.in", "dim"),)


def as_json(attacked: Sequence[Attacked]) -> json_report.Document:
    solutions = [
        {
            "name": solution.name,
            "expected": solution.expectation,
            "label": solution.label,
            "result": solution.result,
            "detail": _detail(solution),
            "report": json_report.as_json(solution.report) if solution.report else None,
        }
        for solution in attacked
    ]
    return {"solutions": solutions}


def _detail(solution: Attacked) -> str:
    if not (report := solution.report):
        return clip(" ".join(solution.obstacle.split()), 200)
    tests, said = report.tests, []
    if tests.failed:
        said.append(f"{phrase(pb.FailureKind, tests.kind)} on {tests.failed}")
    elif tests.total:
        said.append(f"passes {tests.passed:,} of {counted(tests.total, 'test')}")
    if not report.HasField("finding"):
        is_pass = report.verdict == pb.VERDICT_SURVIVED
        said.append(f"survives {counted(report.stats.inputs, 'input')}" if is_pass else clip(report.explanation, 200))
    elif report.stats.found_by != "tests":
        shown = clip(repr(report.finding.call.stdin[: 2 * _LONGEST_INPUT]), _LONGEST_INPUT)
        said.append(f"the attack finds: {view.failure(report.finding).name} on {shown}")
    return "; ".join([*said, *([f"run {report.run_id}"] if report.run_id else [])])
