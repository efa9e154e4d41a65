"""The replies that are kept for a problem's later attacks."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "kept_replies",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=True),
        sa.Column("key", sa.String(64), nullable=False, index=True),
        sa.Column("run_id", sa.String(32), nullable=False, index=True),
        sa.Column("payload", sa.LargeBinary, nullable=False),
    )
