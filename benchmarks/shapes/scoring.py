"""Every shape of problem, from `data/`: a page as it is pasted, attacked through the command line with no model."""

import json
import os
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.attacking import share

SHAPES = Path(__file__).parent / "data"
LANGUAGES = {
    ".py": "Python",
    ".js": "JavaScript",
    ".ts": "TypeScript",
    ".c": "C",
    ".cpp": "C++",
    ".java": "Java",
    ".go": "Go",
    ".rs": "Rust",
}
_LONGEST_INPUT = 80

Report = dict[str, Any]  # what --json prints


@dataclass(frozen=True)
class Problem:
    folder: Path
    shape: str
    mistake: str
    flags: tuple[str, ...]  # file names in them are relative to the folder
    statement: Path
    reference: Path | None  # an interactor takes its place
    wrong: Path
    right: tuple[Path, ...]

    @property
    def name(self) -> str:
        return self.folder.name

    def arguments(self, solution: Path) -> list[str]:
        reference = ["--reference", self.reference.name] if self.reference else []
        return ["attack", solution.name, "--problem", self.statement.name, *reference, *self.flags]


def _read(folder: Path) -> Problem:
    described = tomllib.loads((folder / "problem.toml").read_text(encoding="utf-8"))
    (statement,) = (path for path in folder.glob("problem.*") if path.suffix != ".toml")
    (wrong,) = folder.glob("wrong.*")
    return Problem(
        folder,
        described["shape"],
        described["mistake"],
        tuple(described.get("flags", ())),
        statement,
        next(folder.glob("reference.*"), None),
        wrong,
        tuple(sorted(folder.glob("right*.*"))),
    )


def load(names: Sequence[str] = ()) -> list[Problem]:
    folders = [path.parent for path in sorted(SHAPES.glob("*/problem.toml"))]
    return [_read(folder) for folder in folders if folder.name in names or not names]


def attack(problem: Problem, solution: Path, seconds: float | None, seed: int) -> Report:
    command = [sys.executable, "-P", "-m", "counterexample", *problem.arguments(solution)]
    command += ["--no-model", "--afresh", "--trust-my-code", "--json", "--seed", str(seed)]
    command += [] if seconds is None else ["--max-seconds", str(seconds)]
    with tempfile.TemporaryDirectory() as home:
        settings = os.environ | {"COUNTEREXAMPLE_HOME": home, "COUNTEREXAMPLE_DATABASE_URL": ""}
        done = subprocess.run(command, cwd=problem.folder, env=settings, capture_output=True, text=True)
    if done.stdout:
        report: Report = json.loads(done.stdout)
        return report
    return {"verdict": "refused", "counterexample": None, "explanation": done.stderr}


def _input(finding: Report) -> str:
    text = " / ".join(finding["stdin" if "stdin" in finding else "call"].splitlines())
    return text if len(text) <= _LONGEST_INPUT else f"{text[:_LONGEST_INPUT]}… ({len(text):,} characters)"


def _describe(report: Report) -> str:
    if finding := report["counterexample"]:
        text = f"{_input(finding)}: expected {(finding['expected'] or '(none)')[:60]}, got {finding['actual'][:80]}"
    elif report["explanation"]:
        text = f"{report['verdict']}. {report['explanation']}"
    else:
        text = f"{report['verdict']}, {report['stats']['inputs']:,} inputs. {' '.join(report['notes'])}"
    return " ".join(text.split())[:400]


def _row(problem: Problem, report: Report) -> str:
    finding = report["counterexample"]
    outcome = [finding["kind"].replace("_", " "), f"`{_input(finding)}`"] if finding else ["missed", ""]
    return f"| {' | '.join([problem.name, problem.shape, LANGUAGES[problem.wrong.suffix], *outcome])} |"


def score(seconds: float | None, seed: int, names: Sequence[str] = ()) -> Iterator[str]:
    problems = load(names)
    misses, alarms, unjudged = [], [], []
    yield "| problem | shape | language | failure | shrunk input |"
    yield "|---|---|---|---|---|"
    for problem in problems:
        report = attack(problem, problem.wrong, seconds, seed)
        yield _row(problem, report)
        if not report["counterexample"]:
            misses.append(f"  missed {problem.name}/{problem.wrong.name}: {_describe(report)}")
        for solution in problem.right:
            report = attack(problem, solution, seconds, seed)
            if report["counterexample"]:
                alarms.append(f"  false alarm on {problem.name}/{solution.name}: {_describe(report)}")
            elif report["verdict"] != "survived":
                unjudged.append(f"  no verdict on {problem.name}/{solution.name}: {_describe(report)}")
    right = sum(len(problem.right) for problem in problems)
    yield f"wrong solutions broken: {share(len(problems) - len(misses), len(problems))}"
    yield from misses
    yield f"false alarms on right solutions: {share(len(alarms), right)}"
    yield from alarms
    yield f"right solutions with no verdict: {share(len(unjudged), right)}"
    yield from unjudged
