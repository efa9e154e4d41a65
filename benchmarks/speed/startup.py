"""The whole command as a user types it: how long until a shrunk counterexample, and how much memory."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.attacking import compile_the_source

_ROOT = Path(__file__).resolve().parents[2]
_TOOLS = Path(sys.executable).parent
_ROUNDS = 15
_PEER_TEST = """
from hypothesis import given, strategies as st
import brute, greedy

@given(st.lists(st.integers(1, 1000), min_size=1, max_size=12, unique=True), st.integers(0, 10**4))
def test_agree(coins, amount):
    assert greedy.solve(list(coins), amount) == brute.solve(coins, amount)
"""


def against_pytest() -> Iterator[str]:
    """Turn about, each from an empty folder: no database of runs for us, no database of examples for Hypothesis."""
    compile_the_source()
    ours, theirs = [], []
    for round_number in range(_ROUNDS):
        ours.append(_seconds_to_fail([*_attack("greedy.py"), "--seed", str(round_number)], "Counterexample"))
        peer = [str(_TOOLS / "pytest"), "-q", "-p", "no:xdist", f"--hypothesis-seed={round_number}"]
        theirs.append(_seconds_to_fail(peer, "test_agree("))
    for name, times in (("counterexample", ours), ("pytest with Hypothesis", theirs)):
        yield f"{name}: median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}"
    yield f"ratio of medians: {statistics.median(ours) / statistics.median(theirs):.2f}"


def peak_memory() -> Iterator[str]:
    """Resident memory summed over every process, so that shared pages count once for each."""
    for solution, what in (
        ("greedy.py", "finding the bug"),
        ("brute.py", "Python, 10 s"),
        ("table.js", "JavaScript, 10 s"),
    ):
        with _fresh_example() as environment:
            process = psutil.Popen(
                _attack(solution),
                cwd=environment["PWD"],
                env=environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            peak = watch_memory(process)
        yield f"{what}: {peak[0] / 1e6:.0f} MB in {peak[1]} processes (exit {process.returncode})"


def watch_memory(process: psutil.Popen, every: float = 0.005) -> tuple[int, int]:
    """Until it ends. Gives the most bytes that it and its descendants held, and how many they then were."""
    peak = (0, 0)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, (sum(process.memory_info().rss for process in family), len(family)))
        time.sleep(every)
    return peak


def _attack(solution: str) -> list[str]:
    files = ["--reference", "brute.py", "--problem", "problem.md"]
    return [str(_TOOLS / "counterexample"), "attack", solution, *files, "--trust-my-code", "--no-model"]


def _seconds_to_fail(command: list[str], sign: str) -> float:
    with _fresh_example() as environment:
        started = time.monotonic()
        done = subprocess.run(command, cwd=environment["PWD"], env=environment, capture_output=True, text=True)
        elapsed = time.monotonic() - started
    if done.returncode != 1 or sign not in done.stdout:
        raise RuntimeError(f"{command[0]} did not find the bug:\n{done.stdout}{done.stderr}")
    return elapsed


@contextmanager
def _fresh_example() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(_ROOT / "examples" / "coin_change", folder, dirs_exist_ok=True)
        Path(folder, "test_agree.py").write_text(_PEER_TEST)
        # pytest keeps its rewritten plugins as bytecode, and would be far slower if it could not.
        inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        yield {**inherited, "PWD": folder, "COUNTEREXAMPLE_HOME": f"{folder}/home", "COUNTEREXAMPLE_DATABASE_URL": ""}
