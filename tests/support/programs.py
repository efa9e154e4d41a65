"""Programs that `.ci/run` installs from conda-forge."""

import os
import shutil

import pytest

from tests.support.attacks import ROOT

TOOLS_PATH = f"{ROOT / '.tools' / 'conda' / 'bin'}{os.pathsep}{os.environ['PATH']}"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program, path=TOOLS_PATH), reason=f"{program} is not installed")
