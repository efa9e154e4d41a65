"""The project's own problems, each with a judge and with right and wrong solutions, from `data/`."""

import runpy
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

SUITE = Path(__file__).parent / "data"


class Solution(NamedTuple):
    path: Path
    tier: Literal["right", "base", "hard"]
    mistake: str = ""
    witness: str = ""  # a Python expression for the arguments of a legal input on which it fails


@dataclass(frozen=True)
class Problem:
    """Its judge only ever scores: the product is never shown it."""

    name: str
    statement: Path
    function: str
    solutions: tuple[Solution, ...]

    def is_legal(self, args: Sequence[Any]) -> bool:
        return bool(_judge(self.statement.parent)["is_legal"](*args))

    def is_right(self, args: Sequence[Any], answer: Any) -> bool:
        """The arguments must be legal."""
        return bool(_judge(self.statement.parent)["is_right"](*args, answer))


@cache
def _judge(folder: Path) -> dict[str, Any]:
    return runpy.run_path(str(folder / "judge.py"))


def _read(folder: Path) -> Problem:
    described = tomllib.loads((folder / "problem.toml").read_text(encoding="utf-8"))
    right = [Solution(path, "right") for path in sorted(folder.glob("right/*")) if path.suffix in (".py", ".js")]
    wrong = [Solution(folder / bug["file"], bug["tier"], bug["mistake"], bug["witness"]) for bug in described["bugs"]]
    return Problem(folder.name, folder / "problem.md", described["function"], (*right, *wrong))


def load() -> list[Problem]:
    return [_read(path.parent) for path in sorted(SUITE.glob("*/problem.toml"))]
