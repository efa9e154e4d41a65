"""The guides' `console` blocks, run in order in a copy of the examples.

A command must end with 0, or with the code in its `# exit N` comment, and must print the first lines that are shown
for it. `RUN` stands for the latest report's id. A block after "Save this as `NAME`:" is written to that file.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.attacks import ROOT
from tests.support.models import started_with

GUIDES = [page for page in sorted((ROOT / "docs" / "guide").glob("*.md")) if "```console" in page.read_text()]
BLOCK = re.compile(r"(?ms)(?:Save this as `(?P<file>[^`]+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```")
GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{role}_{part}": "test@example.com" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
}


class Reader:
    """Types the commands of one page."""

    def __init__(self, folder, home, server):
        self.folder = folder
        self.server = server
        self.run_id = None
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.settings = os.environ | GIT | {"PATH": path, "COUNTEREXAMPLE_HOME": str(home)}

    def read(self, page):
        for block in BLOCK.finditer(page.read_text()):
            if block["file"]:
                (self.folder / block["file"]).write_text(block["text"])
            elif block["language"] == "console":
                for step in re.split(r"(?m)^\$ ", block["text"])[1:]:
                    command, *shown = step.splitlines()
                    self.follow(command, shown)

    def follow(self, command, shown):
        if command.startswith("cd "):
            self.folder /= command.removeprefix("cd ")
            return
        # A page's commands share one set of services, which saves each of them most of its start.
        typed = re.sub(r"^counterexample (?!scaffold)\w+", rf"\g<0> --server {self.server}", command)
        done = subprocess.run(
            ["bash", "-c", typed.replace(" RUN", f" {self.run_id}")],
            cwd=self.folder,
            env=self.settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        stated = re.search(r"# exit (\d+)$", command)
        assert done.returncode == (int(stated[1]) if stated else 0), f"{command}\n{done.stdout}{done.stderr}"
        first_lines = shown[: shown.index("...") if "..." in shown else None][:3]
        assert done.stdout.splitlines()[: len(first_lines)] == first_lines, command
        if reported := re.search(r"(?m)^Run +(\w+)$", done.stdout):
            self.run_id = reported[1]


def test_only_the_guide_to_the_api_is_left_to_other_tests():
    assert {page.name for page in set((ROOT / "docs" / "guide").iterdir()) - set(GUIDES)} == {"api.md"}


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_a_guides_commands_do_what_it_shows(page, tmp_path, no_packages):
    shutil.copytree(ROOT / "examples", tmp_path / "clone" / "examples")
    with started_with({"COUNTEREXAMPLE_HOME": str(tmp_path / "home")}) as services:
        Reader(tmp_path / "clone", tmp_path / "home", services.address).read(page)
