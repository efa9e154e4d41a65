"""What an export says, whatever its form: the calls, and what is known about the answer."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from counterexample.v1 import report_pb2 as pb
from counterexample.values import from_message

UNKNOWN: Any = object()

_LANGUAGES = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript"}


def language_of(name: str) -> str:
    """Returns a file's language, or "" for a language that has no form of test."""
    return _LANGUAGES.get(PurePath(name).suffix.lower(), "")


def parts(value: Any) -> Iterator[Any]:
    """Yields the value and all that it holds, at any depth."""
    yield value
    if isinstance(value, list | tuple | set | dict):
        for part in value.items() if isinstance(value, dict) else value:
            yield from parts(part)


class Case:
    def __init__(self, report: pb.Report) -> None:
        self.report, self.spec, self.finding = report, report.spec, report.finding
        self.is_program = self.finding.call.HasField("stdin")
        self.is_wrong_answer = self.finding.kind == pb.FAILURE_KIND_WRONG_ANSWER
        # The one that fails is the last.
        self.calls = [list(map(from_message, call.args)) for call in (*self.finding.earlier_calls, self.finding.call)]
        self.expected = (
            from_message(self.finding.expected_value) if self.finding.HasField("expected_value") else UNKNOWN
        )
        has_actual = self.is_wrong_answer and self.finding.HasField("actual_value")
        self.actual = from_message(self.finding.actual_value) if has_actual else UNKNOWN

    @property
    def void_methods(self) -> list[str]:
        """Names a class's methods whose results the attack ignored. The report shows them as nothing on both sides."""
        names = [call[0] for call in self.calls[-1][-1]]
        answers = [answer for answer in (self.expected, self.actual) if isinstance(answer, list)]
        counted = {
            name for answer in answers for name, result in zip(names, answer, strict=False) if result is not None
        }
        if self.is_wrong_answer and self.actual is UNKNOWN:
            counted.update(names[-1:])  # shrinking leaves the call that fails last
        return sorted(set(names) - counted) if answers else []
