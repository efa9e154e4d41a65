import gc
import os
import signal
import sys
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from counterexample.client import Client
from counterexample.local import LocalServices
from tests.support import in_process
from tests.support.attacks import Attacker
from tests.support.cluster import Postgres, has_postgres
from tests.support.judge0 import Judge0
from tests.support.models import FakeModels, started_with

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Each worker imports every SDK, and by default the collector goes through them all again and again.
gc.set_threshold(50_000)

# A shell's background job ignores SIGINT, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


# The slowest files go first, so that the workers finish together.
TIERS = ("system", "integration", "unit", "languages")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Keeps the tests' bytecode even where Python may not, since each worker would otherwise rewrite every assert."""
    with patch.object(sys, "dont_write_bytecode", False):
        return (yield)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: TIERS.index(item.nodeid.split("/")[1]))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may skip nothing: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    """No test sees the developer's runs, consent, token or keys."""
    ours = ("COUNTEREXAMPLE_", "NEBIUS_", "TAVILY_")
    toolchains = ("COUNTEREXAMPLE_PYTHON", "COUNTEREXAMPLE_NODE", "COUNTEREXAMPLE_TOOLCHAINS")
    kept = {name: value for name, value in os.environ.items() if name in toolchains or not name.startswith(ours)}
    with patch.dict(os.environ, kept, clear=True, COUNTEREXAMPLE_HOME=str(tmp_path_factory.mktemp("home"))):
        yield


@pytest.fixture
def no_packages(tmp_path_factory, monkeypatch):
    """An empty active virtualenv. Looking through ours takes a second for each project."""
    home = tmp_path_factory.mktemp("venv")
    (home / "lib/python3/site-packages").mkdir(parents=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(home))


@pytest.fixture(scope="session")
def services():
    with LocalServices() as local:
        yield local


@pytest.fixture(scope="session")
def client(services):
    with Client(services.address) as connected:
        yield connected


@pytest.fixture(scope="session")
def attack(client):
    return Attacker(client)


@pytest.fixture(scope="session")
def postgres():
    if not has_postgres():
        pytest.skip("needs PostgreSQL's initdb")
    with Postgres(durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def judge0():
    """With stock settings."""
    with Judge0() as server:
        yield server


@pytest.fixture(scope="session")
def _model_server():
    with FakeModels() as server:
        yield server


@pytest.fixture
def model(_model_server):
    """The server behind `model_attack` and `quick_attack`, with an empty script."""
    _model_server.script()
    return _model_server


def _paying(server, home):
    return server.settings | {"COUNTEREXAMPLE_HOME": str(home), "COUNTEREXAMPLE_DAILY_CAP_USD": "100"}


@pytest.fixture(scope="session")
def quick_attack(_model_server, tmp_path_factory):
    """`model_attack` in this process, for policy. It runs only harmless Python functions, since it has no jail."""
    with patch.dict(os.environ, _paying(_model_server, tmp_path_factory.mktemp("paid"))):
        return in_process.attack_with_model()


@pytest.fixture(scope="session")
def model_services(_model_server, tmp_path_factory):
    with started_with(_paying(_model_server, tmp_path_factory.mktemp("paid"))) as local:
        yield local


@pytest.fixture(scope="session")
def model_client(model_services):
    with Client(model_services.address) as connected:
        yield connected


@pytest.fixture(scope="session")
def model_attack(model_client):
    return Attacker(model_client)
