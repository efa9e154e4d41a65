"""The HumanEvalPack tasks, from a data folder outside the project."""

import copy
import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

LANGUAGES = {"python": "Python", "js": "JavaScript", "cpp": "C++", "java": "Java"}


class Task(NamedTuple):
    task: int
    language: str
    function: str
    statement: str
    reference: str
    buggy: str
    second_reference: str = ""
    contract: str = ""

    @property
    def label(self) -> str:
        return f"{LANGUAGES[self.language]} {self.task}"

    def is_legal(self, args: list[Any]) -> bool:
        """By the task's contract, which only ever scores: the product is never shown it."""
        names: dict[str, Any] = {}
        exec(self.contract, names)
        try:
            names[self.function](*copy.deepcopy(args))
        except Exception:
            return False
        return True


def load(folder: Path, only: list[int], languages: Collection[str] = ("python", "js")) -> list[Task]:
    rows = [json.loads(line) for line in (folder / "humaneval.jsonl").read_text(encoding="utf-8").splitlines()]
    wanted = (row for row in rows if row["language"] in languages and (not only or row["task"] in only))
    return [Task(**{field: row[field] for field in Task._fields if field in row}) for row in wanted]
