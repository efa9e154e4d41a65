"""Plain stress, ThreadSanitizer and the schedule search on the threaded programs, and the search's speed."""

import os
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from benchmarks.attacking import services
from benchmarks.schedules import threaded
from benchmarks.schedules.threaded import Program
from counterexample.client import Client
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.concurrency_pb2 import ScheduleFailure

STRESS_RUNS, SANITIZER_RUNS, REPLAYS, SCHEDULES = 100, 3, 100, 10_000
_HANG_SECONDS, _TIMED_SECONDS = 2, 1


def main() -> None:
    parser = threaded.parser_for("interleaving", __doc__)
    parser.add_argument("--compiler", choices=("gcc", "clang"), default="gcc")
    flags = parser.parse_args()
    totals = Counter[str]()
    print(
        "| program | bug | stress | TSan | found | at | preemptions | replays | twin | schedules/s | runs/s | ratio |"
    )
    print("|---" * 12 + "|")
    with services() as client:
        for name in flags.programs:
            print(
                "|",
                " | ".join(_row(client, threaded.load()[name], flags.compiler, flags.seed, totals)),
                "|",
                flush=True,
            )
    print(", ".join(f"{name}: {count}" for name, count in totals.items()))


def _row(client: Client, program: Program, compiler: str, seed: int, totals: Counter[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        plain, sanitized = (
            _build(program, False, Path(folder), compiler, flag) for flag in ("-O2", "-fsanitize=thread")
        )
        stress = next((run for run in range(1, STRESS_RUNS + 1) if _run(plain)[0]), 0)
        is_flagged = any(b"WARNING: ThreadSanitizer" in _run(sanitized)[1] for _ in range(SANITIZER_RUNS))
        right = _build(program, True, Path(folder), compiler, "-O2")
        request = program.interleave(is_right=True, seed=seed, compiler=compiler)
        request.interleave.schedules = SCHEDULES
        # Timed on both sides of the search, since the machine's load changes.
        before, twin, after = _runs_a_second(right), client.run(request), _runs_a_second(right)
    request = program.interleave(seed=seed, compiler=compiler)
    request.interleave.schedules = SCHEDULES
    report = client.run(request)
    finding, search = report.schedule_finding, report.schedule_search
    request.interleave.replay, request.interleave.schedules = finding.replay, REPLAYS
    replayed = client.run(request) if finding.replay else pb.Report()
    replays = replayed.stats.inputs if replayed.schedule_finding == finding else 0
    speed, plain_speed = twin.stats.inputs / max(twin.stats.seconds, 1e-9), (before + after) / 2
    is_quiet = twin.verdict == pb.VERDICT_SURVIVED and twin.stats.inputs == SCHEDULES
    totals.update({"programs": 1, "stress": bool(stress), "TSan": is_flagged, "found": bool(finding.replay)})
    totals.update({"replayed every time": replays == REPLAYS, "quiet twins": is_quiet, "as fast": speed >= plain_speed})
    return [
        program.name,
        program.bug,
        f"run {stress}" if stress else "no",
        "yes" if is_flagged else "no",
        word(ScheduleFailure, finding.kind) or "no",
        f"{search.schedules:,}" if search.found_by else "",
        f"{search.preemptions_before_shrinking} to {finding.preemptions}",
        str(replays),
        word(pb.Verdict, twin.verdict),
        *(f"{rate:,.0f}" for rate in (speed, plain_speed)),
        f"{speed / plain_speed:.1f}",
    ]


def _build(program: Program, is_right: bool, folder: Path, compiler: str, flag: str) -> str:
    """These are our own programs, so the peers run outside the jail, at their fastest."""
    for name, content in program.files(is_right=is_right).items():
        (folder / name).write_bytes(content)
    is_cpp, target = program.sources[0].endswith(".cpp"), f"{folder}/{is_right}{flag}"
    driver = [{"gcc": "g++", "clang": "clang++"}[compiler], "-std=c++17"] if is_cpp else [compiler]
    libraries = ["-Wl,--as-needed", "-latomic"]
    subprocess.run(
        [*driver, flag, "-w", "-pthread", *program.sources, *libraries, "-o", target], cwd=folder, check=True
    )
    return target


def _run(binary: str) -> tuple[bool, bytes]:
    """Whether it failed or hung, and its stderr."""
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run([binary], capture_output=True, timeout=_HANG_SECONDS, check=False)
        return bool(done.returncode), done.stderr
    return True, b""


def _runs_a_second(binary: str) -> float:
    began, runs = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < _TIMED_SECONDS:
        os.waitpid(os.posix_spawn(binary, [binary], {}), 0)
        runs += 1
    return runs / seconds


if __name__ == "__main__":
    main()
