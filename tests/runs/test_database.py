"""The stored format."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from counterexample.cli import report_json
from counterexample.errors import Unavailable
from counterexample.serving.database import open_database, upgrade
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import RunStarted
from counterexample_orchestrator.runs import reports, schema
from counterexample_orchestrator.runs.store import Store

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTEREXAMPLE_HOME", str(tmp_path))
    return tmp_path


def _execute(home, script):
    with closing(sqlite3.connect(home / "runs.db")) as connection:
        connection.executescript(script)


def test_the_migrations_build_what_a_new_database_starts_with(home):
    with (
        create_engine(f"sqlite:///{home}/migrated.db").begin() as migrated,
        open_database(schema.FORMAT).connect() as created,
    ):
        upgrade(migrated, schema.FORMAT)
        for context in map(MigrationContext.configure, (migrated, created)):
            assert compare_metadata(context, schema.metadata) == []
            assert context.get_current_revision() == schema.FORMAT.revisions[-1]


@pytest.mark.usefixtures("home")
def test_many_may_create_the_database_at_once():
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: Store(open_database(schema.FORMAT)).create(RunStarted()), range(8)))
    assert {each.run_id for each in Store(open_database(schema.FORMAT)).page(20, "")[0]} == ids


def test_a_newer_format_is_refused(home):
    open_database(schema.FORMAT).dispose()
    _execute(home, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Unavailable, match="format 9999, from a newer"):
        open_database(schema.FORMAT)


def test_a_damaged_file_is_reported_and_left_alone(home):
    (home / "runs.db").write_text("not a database" * 100)
    with pytest.raises(Unavailable, match="COUNTEREXAMPLE_HOME"):
        open_database(schema.FORMAT)
    assert (home / "runs.db").read_text() == "not a database" * 100


def test_a_run_whose_orchestrator_died_ends_as_inconclusive(home):
    store = Store(open_database(schema.FORMAT))
    silent, alive = store.create(RunStarted()), store.create(RunStarted())
    _execute(home, "UPDATE runs SET heartbeat_at = 0")
    store.heartbeat([alive])
    store.end_abandoned(spared=[])
    report = reports.fold(store.events(silent))
    assert (report.state, report.verdict) == (pb.RUN_STATE_FAILED, pb.VERDICT_INCONCLUSIVE)
    assert not store.has_ended(alive)


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("*.sql")), ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(home, dump):
    _execute(home, dump.read_text())
    then = json.loads(dump.with_suffix(".json").read_text())
    store = Store(open_database(schema.FORMAT))
    now = report_json.document(reports.fold(store.events(then["run"])))
    assert then.pop("stats").items() <= now["stats"].items()
    assert then.items() <= now.items()
    assert store.page(20, "")[0][-1].nano_usd == now["stats"]["nano_usd"]


def test_the_migration_reads_from_older_events_what_new_runs_write_as_they_go(home, tmp_path_factory, monkeypatch):
    _execute(home, (RELEASED / "0004.sql").read_text())
    migrated = Store(open_database(schema.FORMAT))
    live, replayed = migrated.page(20, "")[0]
    assert [(each.job, each.replayed, each.nano_usd) for each in (live, replayed)] == [
        ("attack", False, 9_000_000),
        ("attack", True, 0),
    ]
    usage = migrated.usage()
    assert sum(each.nano_usd for each in usage) == 9_000_000
    assert [(each.replayed, each.repairs, each.verified) for each in usage if each.repairs] == [(True, 1, 1)]

    monkeypatch.setenv("COUNTEREXAMPLE_HOME", str(tmp_path_factory.mktemp("new")))
    new = Store(open_database(schema.FORMAT))
    for run in (live, replayed):
        run_id = new.create(RunStarted())
        for event in migrated.events(run.run_id, after=1):
            event.run_id = run_id
            new.append(event)
    assert new.usage() == usage
