"""`python -m benchmarks.reviewing FOLDER [SECTION...]`. FOLDER keeps the libraries and the labels between runs."""

import argparse
import ast
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import ndiff
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.attacking import services, share
from benchmarks.reviewing import edits
from benchmarks.reviewing.libraries import LIBRARIES, Library, fetch
from counterexample.client import Client
from counterexample.inputs import changes
from counterexample.report import reviews
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.orchestrator_pb2 import StartRunRequest

_ROOT = Path(__file__).resolve().parents[2]
_SECTIONS = ("slips", "rewrites", "time")
_TIMINGS = 5

Labelled = dict[str, Any]


class Edit(NamedTuple):
    function: Labelled
    source: str
    witness: str = ""

    def __str__(self) -> str:
        lines = ndiff(self.function["source"].split("\n"), self.source.split("\n"))
        changed = [" ".join(line.split()) for line in lines if line[0] in "+-"]
        return f"{self.function['module']}.{self.function['name']}: {' '.join(changed)[:200]}"


class Repository:
    """A library as pip installs it, committed. Its tests are not there."""

    def __init__(self, library: Library, installed: Path, root: Path) -> None:
        self.root = root
        shutil.copytree(installed / library.name, root / library.name, ignore=shutil.ignore_patterns("__pycache__"))
        identity = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"
        for command in (["init"], ["add", "--all"], [*identity, "commit", "--message", library.version]):
            subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
        self.paths = {module: self._path_of(module) for module in library.modules}
        self.sources = {module: (root / path).read_text(encoding="utf-8") for module, path in self.paths.items()}

    def _path_of(self, module: str) -> str:
        stem = module.replace(".", "/")
        return f"{stem}/__init__.py" if (self.root / stem).is_dir() else f"{stem}.py"

    def edit(self, chosen: Sequence[Edit], *, reformat: bool = False) -> None:
        for module, source in self.sources.items():
            edited = edits.applied(
                source, {e.function["name"]: e.source for e in chosen if e.function["module"] == module}
            )
            (self.root / self.paths[module]).write_text(ast.unparse(ast.parse(edited)) if reformat else edited, "utf-8")

    def review(self, client: Client, seed: int) -> dict[tuple[str, str], pb.ReviewedFunction]:
        job = changes.from_repository(str(self.root), "HEAD")
        report = client.run(StartRunRequest(review=job, seed=seed, no_model=True, trust_code=True))
        if report.explanation and not report.reviewed:
            print(f"  no verdict: {report.explanation}")
        modules = {path: module for module, path in self.paths.items()}
        return {(modules[function.path], function.function): function for function in report.reviewed}

    def rounds(self, chosen: Sequence[Edit]) -> list[list[Edit]]:
        """No function of a round uses another, so that a finding is owed to its own edit."""
        nodes = (statement for source in self.sources.values() for statement in ast.parse(source).body)
        words: dict[str, set[str]] = {}
        for node in (each for each in nodes if isinstance(each, ast.FunctionDef | ast.ClassDef)):
            used = (getattr(each, "id", getattr(each, "attr", "")) for each in ast.walk(node))
            words.setdefault(node.name, {node.name}).update(used)
        for _ in words:
            words = {name: used.union(*(words.get(each, ()) for each in used)) for name, used in words.items()}
        rounds: list[list[Edit]] = []
        for edit in chosen:
            name = edit.function["name"]
            taken = ([each.function["name"] for each in one] for one in rounds)
            free = (
                at for at, names in enumerate(taken) if not any(e in words[name] or name in words[e] for e in names)
            )
            if (at := next(free, len(rounds))) == len(rounds):
                rounds.append([])
            rounds[at].append(edit)
        return rounds


def labels(library: Library, folder: Path, seed: int) -> list[Labelled]:
    fetch(library, folder)
    if not (kept := folder / f"labels-{seed}.json").exists():
        command = [sys.executable, "-B", "-m", "benchmarks.reviewing.truth", library.name, str(folder), str(seed)]
        kept.write_bytes(subprocess.run(command, cwd=_ROOT, check=True, stdout=subprocess.PIPE).stdout)
    return list(json.loads(kept.read_bytes()))


@contextmanager
def scratch(library: Library, folder: Path) -> Iterator[Repository]:
    with tempfile.TemporaryDirectory() as root:
        yield Repository(library, folder / "installed", Path(root))


def slips(client: Client, repository: Repository, functions: list[Labelled], seed: int, counts: Counter[str]) -> None:
    for chosen in repository.rounds([Edit(function, *slip) for function in functions for slip in function["slips"]]):
        repository.edit(chosen)
        results = repository.review(client, seed)
        for edit in chosen:
            result = results.get((edit.function["module"], edit.function["name"]), pb.ReviewedFunction())
            kind = "slips" if edit.function["is_pure"] else "impure slips"
            counts.update([kind, *[f"{kind} caught"] * result.HasField("finding")])
            if not result.HasField("finding"):
                why = f"skipped, {reviews.reason(result)}" if result.skip_reason else f"{result.inputs:,} inputs"
                print(f"  missed, of the {kind}: {edit}\n    {why}; {result.detail}\n    {edit.witness}")
            counts.update([f"skipped, {reviews.reason(result)}: {edit.function['name']}"] * bool(result.skip_reason))


def rewrites(
    client: Client, repository: Repository, functions: list[Labelled], seed: int, counts: Counter[str]
) -> None:
    for kind in ("renamed", "reordered", "reformatted"):
        chosen = [Edit(function, function["rewrites"][kind]) for function in functions if kind in function["rewrites"]]
        repository.edit(chosen, reformat=kind == "reformatted")
        counts[kind] += len(chosen or functions) if kind == "reformatted" else len(chosen)
        for (_, name), result in repository.review(client, seed).items():
            counts.update([f"{kind} attacked"] * bool(result.oracle) + ["alarms"] * result.HasField("finding"))
            counts.update([f"skipped, {reviews.reason(result)}: {name}"] * bool(result.skip_reason))
            counts["inconclusive rewrites"] += result.outcome == pb.REVIEW_OUTCOME_INCONCLUSIVE
            if result.outcome == pb.REVIEW_OUTCOME_INCONCLUSIVE:
                print(f"  inconclusive, {kind}: {name}: {result.detail}")
            counts["answers compared"] += result.answers_compared
            if result.HasField("finding"):
                print(f"  false alarm, {kind}: {name}\n{reviews.message(result.finding)}")


def _seconds(arguments: Sequence[str], folder: Path, home: str, code: int) -> float:
    command = [sys.executable, "-m", "counterexample", *arguments, "--no-model", "--trust-my-code"]
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=os.environ | {"COUNTEREXAMPLE_HOME": home}, capture_output=True)
    # A search that finds nothing does the same work whether or not it ends in a pass.
    assert done.returncode in ((code,) if code else (0, 3)), done.stdout + done.stderr
    return time.monotonic() - started


def timing(repository: Repository, functions: list[Labelled]) -> None:
    """Whole commands from a cold start, in turn. The attack is the coin-change example."""
    candidates = [
        function
        for function in functions
        if function["slips"] and "renamed" in function["rewrites"] and function["is_pure"]
    ]
    broken = max(repository.rounds([Edit(candidate, *candidate["slips"][0]) for candidate in candidates]), key=len)[:5]
    assert len(broken) == 5
    kept = [Edit(each.function, each.function["rewrites"]["renamed"]) for each in broken]
    coins = _ROOT / "examples" / "coin_change"
    for label, chosen, solution, code in (("all break", broken, "greedy.py", 1), ("all survive", kept, "brute.py", 0)):
        repository.edit(chosen)
        attack = ["attack", solution, "--problem", "problem.md", "--reference", "brute.py", "--afresh", "--no-mutation"]
        with tempfile.TemporaryDirectory() as home:
            pairs = [
                (_seconds(["review"], repository.root, home, code), _seconds(attack, coins, home, code))
                for _ in range(_TIMINGS if code else 3)
            ]
        review, one = map(statistics.median, zip(*pairs, strict=True))
        names = ", ".join(each.function["name"] for each in chosen)
        print(f"{label} ({names}): review {review:.2f} s, one attack {one:.2f} s, ratio {review / one:.2f}")


def summary(name: str, functions: list[Labelled], counts: Counter[str]) -> None:
    pure = [function for function in functions if function["is_pure"]]
    print(f"{name}: {len(pure)} pure functions, {sum(bool(each['slips']) for each in pure)} with a real slip")
    print(f"  slips caught: {share(counts['slips caught'], counts['slips'])}")
    print(f"  left out, since they stop their module from loading: {sum(each['unloadable'] for each in pure)}")
    print(f"  in {len(functions) - len(pure)} impure ones: {counts['impure slips caught']} of {counts['impure slips']}")
    kinds = ", ".join(
        f"{counts[kind]} {kind} ({counts[f'{kind} attacked']} attacked)"
        for kind in ("renamed", "reordered", "reformatted")
    )
    print(f"  alarms: {counts['alarms']}, on {kinds}; {counts['answers compared']:,} answers compared")
    print(f"  rewrites that were attacked and inconclusive: {counts['inconclusive rewrites']}")
    print("".join(f"  {count}\n" for count in sorted(counts) if count.startswith("skipped")), end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reviewing", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(_SECTIONS)}; default all")
    parser.add_argument("--seed", type=int, default=0, help="chooses the slips, and seeds the reviews")
    parser.add_argument("--only", default="", metavar="REGEX", help="only functions whose MODULE.NAME matches")
    flags = parser.parse_args()
    if unknown := set(flags.sections) - set(_SECTIONS):
        parser.error(f"there is no section {min(unknown)}")
    sections, everything, total = flags.sections or _SECTIONS, list[Labelled](), Counter[str]()
    with services() as client:
        for library in LIBRARIES:
            folder, counts = flags.folder.resolve() / library.name, Counter[str]()
            functions = [
                e for e in labels(library, folder, flags.seed) if re.search(flags.only, f"{e['module']}.{e['name']}")
            ]
            with scratch(library, folder) as repository:
                for section in (each for each in (slips, rewrites) if each.__name__ in sections and functions):
                    section(client, repository, functions, flags.seed, counts)
                if "time" in sections and library.name == "humanize":
                    timing(repository, functions)
            if counts:
                summary(library.name, functions, counts)
            everything, total = everything + functions, total + counts
    if total:
        summary("all", everything, total)


if __name__ == "__main__":
    main()
