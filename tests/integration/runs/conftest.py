import pytest

from counterexample.serving.database import open_database
from counterexample_orchestrator.runs.schema import FORMAT, metadata


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def database_url(request, tmp_path_factory):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path_factory.mktemp('store')}/runs.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture(scope="module")
def lasting_engine(database_url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COUNTEREXAMPLE_DATABASE_URL", database_url)
        engine = open_database(FORMAT)
    yield engine
    engine.dispose()


@pytest.fixture
def engine(lasting_engine, database_url, monkeypatch):
    """Empty, on each kind of database. `open_database` opens the same one."""
    monkeypatch.setenv("COUNTEREXAMPLE_DATABASE_URL", database_url)
    with lasting_engine.begin() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())
    return lasting_engine
