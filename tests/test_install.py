"""The product, installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.attacks import COINS, ROOT
from tests.support.terminal import COIN_ATTACK, COIN_FINDING, Cli


def _run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def repository(tmp_path):
    """The working tree as a commit, so that changes not yet committed are tested too."""
    copy = tmp_path / "repository"
    for name in _run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    _run("git", "init", "--quiet", cwd=copy)
    _run("git", "add", ".", cwd=copy)
    _run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Copy", cwd=copy)
    return copy


def _wheel(repository):
    _run(sys.executable, "-m", "build", "--outdir", repository.parent / "dist", repository)  # by way of the sdist
    return next((repository.parent / "dist").glob("*.whl"))


@pytest.mark.parametrize("source", [_wheel, lambda repository: f"git+{repository.as_uri()}"], ids=["wheel", "git"])
def test_a_plain_install_breaks_both_languages(repository, tmp_path, source):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    pip = (sys.executable, "-m", "pip", "--python", environment / "bin" / "python", "--quiet")
    _run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", source(repository))
    shutil.rmtree(repository)

    cli = Cli(shutil.copytree(COINS, tmp_path / "work"), tmp_path / "home", [environment / "bin" / "counterexample"])
    done = cli(*COIN_ATTACK[:3], "table.js", *COIN_ATTACK[4:], "--trust-my-code")
    assert COIN_FINDING in done.stdout, done.stderr
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    assert list(packages.glob("counterexample_orchestrator/runs/migrations/versions/r0001*"))
