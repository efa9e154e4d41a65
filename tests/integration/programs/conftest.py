import pytest

from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from tests.support.sandboxes import Sandbox


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as started:
        yield started


@pytest.fixture(scope="session")
def backend(sandbox):
    return SandboxBackend(sandbox.address)
