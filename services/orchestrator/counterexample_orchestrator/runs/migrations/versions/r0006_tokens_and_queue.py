"""API tokens and their spending, places in the queue, idempotency keys, and the run that found each counterexample."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("ix_runs_state", "runs", ["state"])
    op.add_column("requests", sa.Column("idempotency_key", sa.String(64)))
    op.add_column("requests", sa.Column("digest", sa.String(64)))
    op.create_index("ix_requests_idempotency_key", "requests", ["idempotency_key"], unique=True)
    op.add_column("counterexamples", sa.Column("run_id", sa.String(32)))
    op.create_index("ix_counterexamples_run_id", "counterexamples", ["run_id"])
    op.create_table(
        "tokens",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=True),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("hash", sa.String(64), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("rate_limit", sa.Text, nullable=False),
        sa.Column("daily_cap", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("revoked_at", sa.Float),
    )
    op.create_table(
        "token_days",
        sa.Column("token", sa.String(32), primary_key=True),
        sa.Column("day", sa.String(10), primary_key=True),
        sa.Column("charged", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "places",
        sa.Column("run_id", sa.String(32), sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("caller", sa.String(100), nullable=False),
        sa.Column("lane", sa.Integer, nullable=False),
        sa.Column("is_shared", sa.Boolean, nullable=False),
        sa.Column("is_waiting", sa.Boolean, nullable=False),
        sa.Column("beginnings", sa.Integer, nullable=False),
        sa.Column("setback", sa.Text),
    )
