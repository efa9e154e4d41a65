import pytest

from tests.support.github import FakeGitHub


@pytest.fixture(scope="session")
def _github_server(tmp_path_factory):
    with FakeGitHub(tmp_path_factory.mktemp("github")) as server:
        yield server


@pytest.fixture
def github(_github_server, no_packages):
    _github_server.reset()
    return _github_server
