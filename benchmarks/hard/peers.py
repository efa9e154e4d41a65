"""Hypothesis and CrossHair on a bug in Python. Each gives the inputs that it blames, which are then run to score it."""

import ast
import json
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.hard import hypothesis_side
from benchmarks.hard.bugs import Bug
from benchmarks.hard.calling import spec_of
from counterexample_orchestrator.spec.values import Args

# CrossHair looks at its budget only between paths, and may never return from one. So it is stopped after this many
# budgets of CPU time; the wall clock is only a backstop, since the machine may be busy.
_CPU_PATIENCE, _WALL_PATIENCE = 2, 10
# An illegal path is abandoned. Were it to return, CrossHair would spend its time comparing lists that are too long.
_PAIR = """
import copy

from crosshair import IgnoreAttempt

import reference
import wrong


def guarded(function, {names}):
    if not ({guard}):
        raise IgnoreAttempt
    return {tidy}(function(*map(copy.copy, [{names}])))


def suspect({parameters}):
    return guarded(wrong.{function}, {names})


def trusted({parameters}):
    return guarded(reference.{function}, {names})
"""


class Blamed(NamedTuple):
    inputs: list[Args]
    seconds: float
    remark: str = ""


def hypothesis(bug: Bug, seconds: float, seed: int) -> Blamed:
    spec = spec_of(bug, bug.wrong)
    with _copy_of(bug) as folder:
        job = [str(folder), bug.function, *bug.bounds, spec.comparison.any_order, spec.time_limit, seconds, seed]
        output, remark = _run([hypothesis_side.__name__], Path(__file__).parents[2], seconds, json.dumps(job))
    if not output:
        return Blamed([], seconds, remark)
    args, taken = json.loads(output.splitlines()[-1])
    return Blamed([tuple(args)], taken)


def crosshair(bug: Bug, seconds: float, _seed: int) -> Blamed:
    """It takes no seed, and reports only when its time is up or its paths are exhausted."""
    limits = [f"--per_condition_timeout={seconds}", f"--max_uninteresting_iterations={10**9}"]
    with _copy_of(bug) as folder:
        (folder / "pair.py").write_text(_pair(bug), encoding="utf-8")
        start = time.monotonic()
        output, remark = _run(["crosshair", "diffbehavior", "pair.suspect", "pair.trusted", *limits], folder, seconds)
    calls = [ast.parse(f"f{given}", mode="eval").body for given in re.findall(r"^Given: (\(.*\)),$", output, re.M)]
    inputs = [
        tuple(ast.literal_eval(keyword.value) for keyword in c.keywords) for c in calls if isinstance(c, ast.Call)
    ]
    return Blamed(inputs, time.monotonic() - start, remark or ("" if inputs else output.partition("\n")[0]))


PEERS: dict[str, Callable[[Bug, float, int], Blamed]] = {"Hypothesis": hypothesis, "CrossHair": crosshair}


def _pair(bug: Bug) -> str:
    example = dict(zip(bug.bounds.parameters, bug.bounds.small(Random(0)), strict=True))
    return _PAIR.format(
        parameters=", ".join(f"{name}: {bug.bounds.of(name, example).hint}" for name in example),
        names=", ".join(example),
        guard=bug.bounds.guard(),
        function=bug.function,
        tidy="(lambda groups: sorted(map(sorted, groups)))" if spec_of(bug, bug.wrong).comparison.any_order else "",
    )


@contextmanager
def _copy_of(bug: Bug) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(bug.wrong, Path(folder, "wrong.py"))
        shutil.copy(bug.reference, Path(folder, "reference.py"))
        yield Path(folder)


def _run(module: list[str], folder: Path, seconds: float, stdin: str = "") -> tuple[str, str]:
    """What it printed, and what went wrong if anything did."""
    cpu, limit = round(_CPU_PATIENCE * seconds) + 5, _WALL_PATIENCE * seconds + 30
    command = ["prlimit", f"--cpu={cpu}", sys.executable, "-m", *module]
    try:
        done = subprocess.run(command, input=stdin, cwd=folder, capture_output=True, text=True, timeout=limit)
    except subprocess.TimeoutExpired:
        return "", f"still running after {limit:g} s"
    if done.returncode == -signal.SIGKILL and not done.stdout:
        return "", f"still running after {cpu} s of CPU time"
    if done.returncode and not done.stdout:
        return "", f"it failed: {done.stderr.strip().rpartition(chr(10))[2][:200]}"
    return done.stdout, ""
