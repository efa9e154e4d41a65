import shutil

import pytest

from tests.support.attacks import COINS
from tests.support.terminal import Cli


@pytest.fixture
def cli(tmp_path):
    """In a copy of the coin change example, with no past runs."""
    return Cli(shutil.copytree(COINS, tmp_path / "work"), tmp_path / "home")


@pytest.fixture
def served(cli, services):
    """The same, on the session's services. For what does not depend on who starts them, or on past runs."""
    cli.server = services.address
    return cli
