"""A folder of problems. Each has `problem.*`, and may have `accepted/`, `rejected/` and `validator/`."""

from pathlib import Path
from random import Random
from typing import NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.text import markup
from counterexample_orchestrator.statement.understanding import understand

_ANY_PROGRAM = TextFile("solution.py", "print(input())\n")


class Problem(NamedTuple):
    folder: Path

    @property
    def statement(self) -> Path:
        return next(self.folder.glob("problem.*"))

    def programs(self, kind: str) -> list[Path]:
        return sorted((self.folder / kind).glob("*.*"))

    def spec(self) -> Spec | None:
        """As it is read with no model. None if it is refused."""
        accepted = (TextFile(path.name, path.read_text(encoding="utf-8")) for path in self.programs("accepted"))
        statement = TextFile("problem", markup.to_plain(self.statement.read_text(encoding="utf-8")))
        try:
            return understand(Submission(next(accepted, _ANY_PROGRAM), problem=statement))
        except InvalidInput:
            return None

    def has_an_unread_sentence(self) -> bool:
        return bool((spec := self.spec()) and spec.statement.unread)


def shuffled(folder: Path, seed: int) -> list[Problem]:
    """Any first part of the result is a random sample."""
    problems = [Problem(path.parent) for path in sorted(folder.glob("*/problem.*"))]
    Random(seed).shuffle(problems)
    return problems
