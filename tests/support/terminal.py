"""The command line, run as a user runs it."""

import json
import os
import subprocess
import sys

COIN_ATTACK = ("attack", "greedy.py", "--reference", "brute.py", "--problem", "problem.md")
COIN_FINDING = "solve([2, 3], 4): expected 2, got -1"


class Cli:
    def __init__(self, folder, home, command=(sys.executable, "-P", "-m", "counterexample")):
        self.folder = folder
        self.settings = {"COUNTEREXAMPLE_HOME": str(home)}
        self._command = command

    def start(self, *arguments, **streams):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen(
            [*self._command, *arguments], cwd=self.folder, env=os.environ | self.settings, text=True, **streams
        )

    def __call__(self, *arguments):
        process = self.start(*arguments)
        stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)
