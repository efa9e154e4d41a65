"""What is stored is its owner's alone, and what is deleted is gone from the disk."""

import os
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from counterexample.errors import InvalidInput, Unavailable
from counterexample.serving.database import open_database
from counterexample.v1.events_pb2 import Event, RunStarted
from counterexample.v1.orchestrator_pb2 import StartRunRequest
from counterexample.v1.sandbox_pb2 import Isolation
from counterexample_orchestrator.runs.schema import FORMAT
from counterexample_orchestrator.runs.store import CANCELLED, Store
from counterexample_orchestrator.schedules.build_cache import BuildCache
from counterexample_sandbox.judge0.schema import FORMAT as SUBMISSIONS

SOURCE = b"def a_trade_secret(): pass\n"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """It is there already, and open to everyone."""
    monkeypatch.setenv("COUNTEREXAMPLE_HOME", str(tmp_path))
    tmp_path.chmod(0o755)
    usual = os.umask(0o022)
    yield tmp_path
    os.umask(usual)


def _modes(home):
    return {file.suffix: stat.S_IMODE(file.stat().st_mode) for file in home.iterdir()}


@pytest.mark.parametrize("stored", [FORMAT, SUBMISSIONS], ids=["runs", "submissions"])
@pytest.mark.parametrize("is_named", [False, True], ids=["in the home", "by its URL"])
def test_a_new_database_is_private(home, monkeypatch, stored, is_named):
    if is_named:
        monkeypatch.setenv("COUNTEREXAMPLE_DATABASE_URL", f"sqlite:///{home}/mine.db")
    with open_database(stored).connect():
        assert _modes(home) == dict.fromkeys([".db", ".db-wal", ".db-shm"], 0o600)


def test_a_database_that_was_open_to_others_becomes_private(home):
    with closing(sqlite3.connect(home / "runs.db")) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE other (a)")
        assert _modes(home) == dict.fromkeys([".db", ".db-wal", ".db-shm"], 0o644)
        open_database(FORMAT)
        assert set(_modes(home).values()) == {0o600}


@pytest.mark.parametrize("copies", [1, 5000], ids=["within a page", "over many pages"])
@pytest.mark.parametrize("way", ["delete", "expire"])
def test_a_deleted_runs_source_is_in_no_file(home, way, copies):
    store, other = Store(open_database(FORMAT)), Store(open_database(FORMAT))
    asked = StartRunRequest(attack={"solution": {"content": SOURCE * copies}}, keep_request=True)
    run_id, kept = store.create(RunStarted(), asked), other.create(RunStarted())
    store.append(Event(run_id=run_id, sequence=2, ended=CANCELLED))
    assert any(SOURCE in file.read_bytes() for file in home.iterdir())
    BuildCache(Isolation(layers=[{"name": "uid", "active": True}])).save("a" * 64, {"a.o": SOURCE})
    assert SOURCE in (home / "builds" / ("a" * 64)).read_bytes()
    assert store.delete(run_id) if way == "delete" else store.expire(time.time() + 1)
    assert [file.name for file in home.rglob("*") if file.is_file() and SOURCE in file.read_bytes()] == []
    assert other.events(kept)


def test_a_deletion_that_a_reader_keeps_in_the_log_says_so(home, monkeypatch):
    monkeypatch.setattr("counterexample.serving.database._ERASE_SECONDS", 0)
    store = Store(open_database(FORMAT))
    store.append(Event(run_id=(run_id := store.create(RunStarted())), sequence=2, ended=CANCELLED))
    with closing(sqlite3.connect(home / "runs.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM runs")
        with pytest.raises(Unavailable, match="stays in the database's log"):
            store.delete(run_id)


def test_a_session_holds_until_it_is_deleted_or_runs_out(engine, monkeypatch):
    sessions = Store(engine).sessions
    deleted, short, long = (sessions.create(seconds) for seconds in (1000, 10, 1000))
    sessions.delete(deleted)
    monkeypatch.setattr(time, "time", lambda real=time.time: real() + 11)
    assert list(map(sessions.is_open, (deleted, short, long, ""))) == [False, False, True, False]
    with pytest.raises(InvalidInput, match="a session lasts"):
        sessions.create(0)
