"""Runs in the jail, on any Python from 3.8, beside a copy of a project: runs one shell command there.

Its first request is ignored. Its second is the job, and the reply says how the command ended, in JSON.
"""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REQUESTS, REPLIES = 3, 4
OWN = os.path.dirname(os.path.abspath(__file__))
ROOT = os.path.dirname(OWN)
OUTPUT_KEPT, DETAIL_KEPT, LARGEST_REPORT, MOST_TESTS, MOST_DETAILS = 6000, 3000, 32 << 20, 20_000, 100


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
    launchers = {"python": "", "python3": ""}
    launchers.update({name: f'"{scripts}/{name}"' for name in (os.listdir(scripts) if os.path.isdir(scripts) else ())})
    os.mkdir(commands)
    for name, script in launchers.items():
        with open(os.open(os.path.join(commands, name), os.O_WRONLY | os.O_CREAT, 0o700), "w") as file:
            file.write(f'#!/bin/sh\nexec "{sys.executable}" {script} "$@"\n')
    os.mkdir(os.path.join(OWN, "tmp"))
    return {
        **os.environ,
        "PATH": commands + os.pathsep + os.environ.get("PATH", os.defpath),
        "PYTHONPATH": os.pathsep.join(os.path.join(ROOT, each) for each in job["search_path"]),
        "PYTEST_ADDOPTS": f'--junitxml="{os.path.join(ROOT, job["report"])}" --tb=short',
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


def tests(path: str) -> list[list[str]]:
    """Each one's name, outcome and detail."""
    from xml.etree import ElementTree

    found = []
    with suppress(OSError, ElementTree.ParseError, LookupError, ValueError):
        cases = ElementTree.parse(path).iter("testcase") if os.path.getsize(path) <= LARGEST_REPORT else iter(())
        details = MOST_DETAILS
        for case in cases:
            news = next((each for tag in ("failure", "error", "skipped") for each in case.findall(tag)), None)
            name = ".".join(filter(None, (case.get("classname"), case.get("name"))))[:300]
            detail = "" if news is None else f"{news.get('message') or ''}\n{news.text or ''}".strip()
            details -= bool(detail)
            kept = DETAIL_KEPT if details >= 0 else 200
            found.append([name, "passed" if news is None else news.tag, both_ends(detail, kept)])
    return found[:MOST_TESTS]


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
        "tests": tests(job["report"]),
        "changed": [path for path in before if before[path] != after[path]][:10],
    }


def main() -> None:
    requests, replies = os.fdopen(REQUESTS, "rb"), os.fdopen(REPLIES, "wb")
    for number, request in enumerate(requests):
        replies.write(json.dumps(carry_out(json.loads(request)) if number else None).encode() + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
