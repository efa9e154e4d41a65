"""Opening the database, and bringing it to the current format."""

import sqlite3
import time
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import SQLAlchemyError

from counterexample import settings
from counterexample.errors import Unavailable
from counterexample_orchestrator.runs import schema

_BUSY_SECONDS = 30


def open_database() -> Engine:
    """Raises Unavailable, naming the cause."""
    where = "COUNTEREXAMPLE_DATABASE_URL" if settings.database_url() else str(settings.home())
    try:
        engine = _engine(make_url(settings.database_url()) if settings.database_url() else _default_url())
        with engine.connect() as connection:
            if _revision(connection) != schema.REVISIONS[-1]:
                _prepare(connection)
        return engine
    except (SQLAlchemyError, OSError, ImportError, ValueError) as error:
        cause = getattr(error, "orig", None) or error
        remedy = "" if settings.database_url() else "; set COUNTEREXAMPLE_HOME to another folder"
        raise Unavailable(f"cannot keep runs in {where}: {cause}{remedy}") from None


def upgrade(connection: Connection) -> None:
    from alembic import command, config

    configuration = config.Config(attributes={"connection": connection})
    configuration.set_main_option("script_location", str(Path(__file__).parent / "migrations").replace("%", "%%"))
    command.upgrade(configuration, "head")


def _default_url() -> URL:
    settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return URL.create("sqlite", database=str(settings.home() / "runs.db"))


def _engine(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        return create_engine(url, pool_pre_ping=True)
    if url.database in (None, "", ":memory:"):
        raise ValueError("an SQLite database needs a file")
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
    event.listen(engine, "connect", _use_write_ahead_log)
    return engine


def _use_write_ahead_log(connection: sqlite3.Connection, _: object) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # Two processes that switch a new file at once get this without the usual wait.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    connection.execute("PRAGMA synchronous=NORMAL")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def _prepare(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")  # another process may be doing the same
    revision = _revision(connection)
    if revision is None:
        # As Alembic would leave it, without the 0.8 s that importing Alembic takes.
        schema.metadata.create_all(connection, checkfirst=False)
        connection.execute(text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"))
        connection.execute(text("INSERT INTO alembic_version VALUES (:head)"), {"head": schema.REVISIONS[-1]})
    elif revision not in schema.REVISIONS:
        raise ValueError(f"they are in format {revision}, from a newer Counterexample")
    elif revision != schema.REVISIONS[-1]:
        upgrade(connection)
    connection.commit()
