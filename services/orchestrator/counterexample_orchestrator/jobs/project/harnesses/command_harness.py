"""Runs in the jail, on any Python from 3.8, beside a copy of a project: runs one shell command there.

Its first request is ignored. Its second is the job, and the reply says how the command ended, in JSON.
"""

from __future__ import annotations

import glob
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

REQUESTS, REPLIES = 3, 4
OWN = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(OWN)
OUTPUT_KEPT, DETAIL_KEPT, LARGEST_REPORT, MOST_TESTS, MOST_DETAILS = 6000, 3000, 32 << 20, 20_000, 100
# command_recorder.py and command_recorder.cjs are in this folder, and write to the file.
RECORDERS, RECORDS = os.path.join(OWN, "recorders"), os.path.join(OWN, "records")
REPORTS = os.path.join(OWN, "reports")

# A command may set PYTHONPATH itself.
PYTHON = """export PYTHONPATH="{recorders}${{PYTHONPATH:+:$PYTHONPATH}}"
exec "{python}" {script} "$@"
"""
# The reporter that Node would have chosen is kept. Older versions have none, and a command may name its own.
NODE = """case "$* $NODE_OPTIONS $("{node}" --version)" in
  *--test-reporter*|*" v"?.*|*" v1"?.*) exec "{node}" "$@";;
  *" v2"[012].*) usual=tap;;
  *) usual=spec;;
esac
exec "{node}" --test-reporter=$usual --test-reporter-destination=stdout \\
  --test-reporter="{recorders}/node.cjs" --test-reporter-destination=stdout "$@"
"""


def digests(paths: list[str]) -> dict[str, bytes | None]:
    found: dict[str, bytes | None] = dict.fromkeys(paths)
    for path in paths:
        with suppress(OSError), open(path, "rb") as file:
            found[path] = hashlib.sha256(file.read()).digest()
    return found


def environment(job: dict[str, Any]) -> dict[str, str]:
    """`python` and the packages' commands are this interpreter, whatever the system has."""
    libraries, commands = os.path.join(ROOT, job["libraries"]), os.path.join(OWN, "bin")
    scripts = os.path.join(libraries, "bin")
    scripts_by_name = {"python": "", "python3": ""}
    for name in os.listdir(scripts) if os.path.isdir(scripts) else ():
        scripts_by_name[name] = f'"{scripts}/{name}"'
    launchers = {
        name: PYTHON.format(recorders=RECORDERS, python=sys.executable, script=script)
        for name, script in scripts_by_name.items()
    }
    if node := shutil.which("node"):
        launchers["node"] = NODE.format(recorders=RECORDERS, node=node)
    os.mkdir(commands)
    for name, launcher in launchers.items():
        with open(os.open(os.path.join(commands, name), os.O_WRONLY | os.O_CREAT, 0o700), "w") as file:
            file.write(f"#!/bin/sh\n{launcher}")
    report = os.path.join(ROOT, job["report"]) if job["report"] else os.path.join(REPORTS, "$COUNTEREXAMPLE_REPORT.xml")
    os.mkdir(os.path.join(OWN, "tmp"))
    return {
        **os.environ,
        "PATH": commands + os.pathsep + os.environ.get("PATH", os.defpath),
        "PYTHONPATH": os.pathsep.join([RECORDERS, *(os.path.join(ROOT, folder) for folder in job["search_path"])]),
        "PYTEST_ADDOPTS": f'--junitxml="{report}" --tb=short',
        "COUNTEREXAMPLE_REPORT": "session",
        "TMPDIR": os.path.join(OWN, "tmp"),
        "NO_COLOR": "1",
    }


def run(job: dict[str, Any], log: Any) -> int | None:
    """None when it ran out of time. The jail ends whatever it leaves behind."""
    process = subprocess.Popen(["/bin/sh", "-c", job["command"]], stdout=log, stderr=log, env=environment(job))
    deadline = time.monotonic() + job["timeout"]
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(0.2)
        os.write(REPLIES, b"\n")  # restarts the jail's clocks
    process.kill()
    return None


def both_ends(text: str, most: int) -> str:
    text = text.replace(ROOT + os.sep, "")
    return text if len(text) <= most else text[: most // 2] + "\n[cut]\n" + text[-most // 2 :]


def reported_tests(path: str) -> Iterator[dict[str, str]]:
    """Those of a JUnit report."""
    from xml.etree import ElementTree

    with suppress(OSError, ElementTree.ParseError, LookupError, ValueError):
        for case in ElementTree.parse(path).iter("testcase") if os.path.getsize(path) <= LARGEST_REPORT else ():
            news = next((found for tag in ("failure", "error", "skipped") for found in case.findall(tag)), None)
            message = "" if news is None else news.get("message") or ""
            yield {
                "name": ".".join(filter(None, (case.get("classname"), case.get("name")))),
                "scope": "group" if message in ("collection failure", "collection skipped") else "test",
                "outcome": "passed" if news is None else "skipped" if news.tag == "skipped" else "failure",
                "detail": "" if news is None else f"{message}\n{news.text or ''}".strip(),
            }


def records() -> Iterator[dict[str, str]]:
    with suppress(OSError), open(RECORDS, "rb") as file:
        for line in file:
            with suppress(ValueError, TypeError):
                yield {str(key): str(value) for key, value in dict(json.loads(line)).items()}


def results(report: str) -> dict[str, Any]:
    """A report that the rule names is believed over the recorders, which would give the same tests again."""
    recorded = list(records())
    events = [record.get("event") for record in recorded]
    paths = [report] if report else sorted(glob.glob(os.path.join(glob.escape(REPORTS), "session*.xml")))
    tests = [test for path in paths for test in reported_tests(path)]
    if not (report and tests):
        tests += [record for record in recorded if record.get("event") == "test"]
    refusals = {record.get("name"): record["refused_call"] for record in recorded if record.get("refused_call")}
    details = MOST_DETAILS
    for test in tests[:MOST_TESTS]:
        details -= bool(test.get("detail"))
        test["detail"] = both_ends(test.get("detail", ""), DETAIL_KEPT if details >= 0 else 200)
        test["refused_call"] = refusals.get(test.get("name"), "")
        test["name"] = test.get("name", "")[:300]
    return {
        "tests": tests[:MOST_TESTS],
        "has_runner": "sought_tests" in events,
        "was_cut_short": events.count("began") > events.count("ended"),
    }


def carry_out(job: dict[str, Any]) -> dict[str, Any]:
    with suppress(OSError):
        os.unlink(job["report"])  # one from an earlier run would be taken for this run's
    before = digests(job["protected"])
    with open(os.path.join(OWN, "output"), "w+b") as log:
        code = run(job, log)
        size = log.seek(0, os.SEEK_END)
        log.seek(0)
        output = log.read(2 * OUTPUT_KEPT)
        log.seek(max(len(output), size - 2 * OUTPUT_KEPT))
        output += log.read(2 * OUTPUT_KEPT)
    after = digests(job["protected"])
    return {
        "exit_code": code,
        "output": both_ends(output.decode(errors="replace"), OUTPUT_KEPT),
        **results(job["report"]),
        "changed": [path for path in before if before[path] != after[path]][:10],
    }


def main() -> None:
    requests, replies = os.fdopen(REQUESTS, "rb"), os.fdopen(REPLIES, "wb")
    for number, request in enumerate(requests):
        replies.write(json.dumps(carry_out(json.loads(request)) if number else None).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
