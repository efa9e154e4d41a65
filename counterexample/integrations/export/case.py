"""What an export says, whatever its form: the calls, and what is known about the answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from counterexample.integrations.export import shown
from counterexample.v1 import report_pb2 as pb
from counterexample.values import from_message

UNKNOWN: Any = object()

_LANGUAGES = {".py": "python", ".js": "javascript", ".mjs": "javascript", ".cjs": "javascript"}


def language_of(name: str) -> str:
    """Empty for a language that has no form of test."""
    return _LANGUAGES.get(PurePath(name).suffix.lower(), "")


def parts(value: Any) -> Iterator[Any]:
    """The value and all that it holds, at any depth."""
    yield value
    if isinstance(value, list | tuple | set | dict):
        for each in value.items() if isinstance(value, dict) else value:
            yield from parts(each)


class Case:
    def __init__(self, report: pb.Report) -> None:
        self.report, self.spec, self.finding = report, report.spec, report.finding
        self.is_program = self.finding.call.HasField("stdin")
        self.is_wrong_answer = self.finding.kind == pb.FAILURE_KIND_WRONG_ANSWER
        # The one that fails is the last.
        self.calls = [list(map(from_message, each.args)) for each in (*self.finding.earlier_calls, self.finding.call)]
        self.expected = self._expected()
        self.actual = self._read(self.finding.actual) if self.is_wrong_answer else UNKNOWN

    @property
    def void_methods(self) -> list[str]:
        """Of a class: those whose results the attack ignored. The report shows them as nothing on both sides."""
        names = [call[0] for call in self.calls[-1][-1]]
        answers = [each for each in (self.expected, self.actual) if isinstance(each, list)]
        counted = {name for each in answers for name, result in zip(names, each, strict=False) if result is not None}
        if self.is_wrong_answer and self.actual is UNKNOWN:
            place = re.match(r"\[(\d{1,9})\]", self.finding.difference)
            counted.update(names[int(place[1]) :][:1] if place else names[-1:])
        return sorted(set(names) - counted) if answers else []

    def _expected(self) -> Any:
        if self.finding.HasField("expected_value"):
            return from_message(self.finding.expected_value)
        return self._read(self.finding.expected) if self.finding.HasField("expected") else UNKNOWN

    def _read(self, text: str) -> Any:
        if self.is_program:
            return UNKNOWN if text.endswith("…") else text
        with suppress(shown.NotWhole):
            return shown.read(text)
        return UNKNOWN
