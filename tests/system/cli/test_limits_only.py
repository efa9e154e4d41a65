"""The tier of a Mac: no uid of its own, no Landlock, no seccomp and no /proc."""

import os
import pty
import subprocess
from contextlib import suppress

import pytest

from tests.support.attacks import ROOT
from tests.support.sandboxes import LIMITS_ONLY
from tests.support.terminal import COIN_ATTACK, COIN_FINDING


@pytest.fixture(autouse=True)
def _limits_only(cli):
    cli.settings |= {"COUNTEREXAMPLE_JAIL_WITHOUT": LIMITS_ONLY, "TERM": "xterm"}


def _on_a_terminal(cli, typed):
    ours, theirs = pty.openpty()
    with (
        open(ours, "r+b", buffering=0) as terminal,
        cli.start(*COIN_ATTACK, stdin=theirs, stdout=theirs, stderr=theirs) as command,
    ):
        os.close(theirs)
        terminal.write(typed)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal's output
            while chunk := terminal.read(4096):
                shown += chunk
    return command.returncode, shown.decode()


def test_make_demo(cli):
    # --old-file: the environment that runs this test is not to be reinstalled.
    command = ["make", "--old-file", ".venv/installed", "demo", "FLAGS=--max-runs 600 --max-seconds 60"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | cli.settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert COIN_FINDING in done.stdout
    assert "limits only" in done.stdout


def test_without_consent_nothing_runs(cli):
    done = cli(*COIN_ATTACK)
    assert done.returncode == 2
    assert "--trust-my-code" in done.stderr
    assert _on_a_terminal(cli, b"n\n")[0] == 2
    assert cli.json("runs") == {"runs": []}


def test_consent_is_asked_once_and_progress_is_live(cli):
    code, shown = _on_a_terminal(cli, b"y\n")
    assert code == 1
    assert shown.index("Run code that way") < shown.index("inputs, ") < shown.index("wrong answer")
    assert COIN_FINDING in cli(*COIN_ATTACK).stdout


def test_limits_still_give_verdicts(cli):
    with cli.serving():
        for body, seconds, kind in (
            ("while n == 2: pass", "0.1", "timeout"),
            ("if n == 2: kept = b'x' * (300 << 20); time.sleep(5)", "10", "memory"),
        ):
            (cli.folder / "f.py").write_text(f"import time\ndef f(n: int):\n    {body}")
            limits = ("--time-limit", seconds, "--memory-limit", "64", "--max-seconds", "60")
            found = cli.json("attack", "f.py", "--trust-my-code", *limits)["counterexample"]
            assert (found["kind"], found["args"]) == (kind, [2])
