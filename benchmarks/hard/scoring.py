"""Attacks on the hard bugs and their twins with a reference and no model, and the peers' in the same run."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from importlib.util import find_spec
from pathlib import Path

from benchmarks.attacking import busy_cores, describe, is_alarm, services, share
from benchmarks.hard import bugs, calling
from benchmarks.hard.bugs import Bug
from benchmarks.hard.peers import PEERS
from benchmarks.suite import problems
from counterexample.client import Client, read_file
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File
from counterexample.values import from_message
from counterexample_orchestrator.search.lanes import OPTIONAL_FAMILIES

PARTS = ("bugs", "ablations", "twins", "busy", "peers")
_SECONDS = 20.0
_US = "Counterexample"
_SETS = {
    "hard bugs": ("suite", "hard"),
    "bugs written blind": ("blind",),
    "bugs that judges missed": ("missed",),
    "bugs that judges missed, written blind": ("missed_blind",),
}

# For each tool, and each bug that it ran: the seconds that it took to find it, or None.
Times = dict[str, dict[str, float | None]]


def score(seconds: float | None, seed: int, names: Sequence[str], parts: Sequence[str]) -> Iterator[str]:
    chosen, seconds = (
        [bug for bug in bugs.load() if not names or {bug.name, _group(bug)} & {*names}],
        seconds or _SECONDS,
    )
    if "peers" in parts and not find_spec("crosshair"):
        raise SystemExit("the peers need CrossHair: pip install -e '.[bench]' -c constraints.txt")
    times: Times = {}
    if "peers" in parts:
        yield from _theirs([bug for bug in chosen if bug.is_python], seconds, seed, times)
    finds = defaultdict[str, list[Bug]](list)
    if "bugs" in parts or "ablations" in parts:
        yield from _ours(chosen, seconds, seed, times.setdefault(_US, {}), finds)
    yield from _totals(chosen, times)
    if late := [name for name, taken in times.get(_US, {}).items() if taken and taken > seconds]:
        yield f"of those that we found, confirmed only after {seconds:g} s: {', '.join(late)}"
    if "ablations" in parts:
        yield from _ablations(finds, seconds, seed)
    for part in (name for name in ("twins", "busy") if name in parts):
        with busy_cores() if part == "busy" else nullcontext():
            yield from _twins(chosen, seconds, seed, "twins on a busy machine" if part == "busy" else "twins")


def _group(bug: Bug) -> str:
    return "suite" if bug.statement.is_relative_to(problems.SUITE) else bug.statement.parents[1].name


def _attack(
    client: Client, bug: Bug, program: Path, seconds: float, seed: int, without: Sequence[str] = ()
) -> pb.Report:
    attack = Attack(
        solution=File(name=f"solution{program.suffix}", content=program.read_bytes()),
        reference=File(name="reference.py", content=bug.reference.read_bytes()),
        problem=read_file(bug.statement),
        checker=read_file(bug.checker) if bug.checker else None,
        function=bug.function,
        requirements=bug.requirements,
        skip_families=without,
        afresh=True,
    )
    budget = Budget(max_seconds=seconds)
    return client.run(StartRunRequest(attack=attack, seed=seed, budget=budget, trust_code=True, no_model=True))


def _is_found(bug: Bug, report: pb.Report) -> bool:
    return is_alarm(report) and _is_legal(bug, report.finding)


def _is_legal(bug: Bug, finding: pb.Finding) -> bool:
    return all(bug.is_legal(list(map(from_message, call.args))) for call in (*finding.earlier_calls, finding.call))


def _ours(
    chosen: list[Bug], seconds: float, seed: int, times: dict[str, float | None], finds: defaultdict[str, list[Bug]]
) -> Iterator[str]:
    illegal = 0
    with services() as client:
        for bug in chosen:
            report = _attack(client, bug, bug.wrong, seconds, seed)
            is_found = _is_found(bug, report)
            illegal += is_alarm(report) and not is_found
            times[bug.name] = report.stats.seconds if is_found else None
            outcome = "ILLEGAL INPUT" if is_alarm(report) else "MISSED"
            if report.HasField("suspect"):
                outcome += f", with {'a legal' if _is_legal(bug, report.suspect.finding) else 'an illegal'} suspect"
            if is_found:
                finds[report.stats.found_by].append(bug)
                kind = word(pb.FailureKind, report.finding.kind)
                outcome = f"found by {report.stats.found_by} in {report.stats.seconds:.1f} s, {kind}"
                outcome += f", after {report.stats.inputs:,} inputs"
            yield f"  {bug.name} ({bug.kind}, {bug.wrong.suffix[1:]}): {outcome}: {describe(report)[:160]}"
    yield f"findings on an illegal input: {share(illegal, len(chosen))}"


def _ablations(finds: dict[str, list[Bug]], seconds: float, seed: int) -> Iterator[str]:
    """Each bug again, without the family that found it."""
    with services() as client:
        for family in OPTIONAL_FAMILIES:
            own = finds.get(family, [])
            lost = [e.name for e in own if not _is_found(e, _attack(client, e, e.wrong, seconds, seed, [family]))]
            yield f"{family}: first to find {len(own)}; without it, {len(lost)} are missed: {', '.join(lost)}"


def _theirs(chosen: list[Bug], seconds: float, seed: int, times: Times) -> Iterator[str]:
    with calling.sandbox() as backend:
        for bug in chosen:
            for tool, run in PEERS.items():
                blamed = run(bug, seconds, seed)
                exposing = next((args for args in blamed.inputs if calling.exposes(backend, bug, args)), None)
                times.setdefault(tool, {})[bug.name] = None if exposing is None else blamed.seconds
                if exposing is not None:
                    outcome = f"found in {blamed.seconds:.1f} s: {exposing}"
                else:
                    outcome = f"MISSED {f'(it blamed {blamed.inputs[0]})' if blamed.inputs else blamed.remark}"
                yield f"  {bug.name} ({bug.kind}), {tool}: {outcome[:160]}"


def _totals(chosen: list[Bug], times: Times) -> Iterator[str]:
    for title, folders in _SETS.items():
        group = [bug for bug in chosen if _group(bug) in folders]
        if group and _US in times:
            yield from _total(f"{title} of {len({bug.kind for bug in group})} kinds", group, times[_US])
        in_python = [bug for bug in group if bug.is_python]
        for tool in times if in_python and times.keys() - {_US} else ():
            yield from _total(f"{title} in Python, {tool}", in_python, times[tool])
    if times.keys() - {_US}:
        yield f"the peers cannot run the {sum(not bug.is_python for bug in chosen)} bugs in JavaScript and C++"


def _total(title: str, group: list[Bug], times: dict[str, float | None]) -> Iterator[str]:
    found = [taken for bug in group if (taken := times[bug.name]) is not None]
    yield f"{title}: found {share(len(found), len(group))}, median {statistics.median(found or [0]):.1f} s"
    if missed := [bug.name for bug in group if times[bug.name] is None]:
        yield f"  missed: {', '.join(missed)}"


def _twins(chosen: list[Bug], seconds: float, seed: int, title: str) -> Iterator[str]:
    reports = []
    with services() as client:
        for bug in chosen:
            reports.append(report := _attack(client, bug, bug.twin, seconds, seed))
            yield f"  twin of {bug.name}: {'FALSE ALARM: ' if is_alarm(report) else ''}{describe(report)[:160]}"
    survived = sum(report.verdict == pb.VERDICT_SURVIVED for report in reports)
    yield f"{title}: false alarms {share(sum(map(is_alarm, reports)), len(reports))}, survived {survived}"
