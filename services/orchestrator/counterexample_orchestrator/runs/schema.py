"""The tables. A change here needs a migration in migrations/versions, and FORMAT extended to name it."""

from pathlib import Path

from sqlalchemy import Boolean, Column, Float, ForeignKey, Integer, LargeBinary, MetaData, String, Table, Text

from counterexample.serving.database import Format

metadata = MetaData()
FORMAT = Format("runs", metadata, ("0001",), Path(__file__).parent / "migrations", "alembic_version")

runs = Table(
    "runs",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=True),
    Column("id", String(32), nullable=False, unique=True),
    # The next four repeat what the events say, so that a list of runs need not read them.
    Column("started_at", Float, nullable=False),
    Column("solution_name", Text, nullable=False),
    Column("state", Integer, nullable=False),
    Column("verdict", Integer, nullable=False),
    # These two are how orchestrators that share a database speak of a run in progress.
    Column("heartbeat_at", Float, nullable=False),
    Column("cancel_requested", Boolean, nullable=False),
)

events = Table(
    "events",
    metadata,
    Column("run_id", String(32), ForeignKey("runs.id"), primary_key=True),
    Column("sequence", Integer, primary_key=True, autoincrement=False),
    Column("payload", LargeBinary, nullable=False),  # a counterexample.v1.Event
)
