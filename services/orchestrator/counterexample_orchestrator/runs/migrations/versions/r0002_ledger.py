"""The ledger."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "days",
        sa.Column("day", sa.String(10), primary_key=True),
        sa.Column("charged", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "charges",
        sa.Column("run_id", sa.String(32), primary_key=True),
        sa.Column("call", sa.String(100), primary_key=True),
        sa.Column("day", sa.String(10), nullable=False, index=True),
        sa.Column("service", sa.String(16), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("worst_case", sa.BigInteger, nullable=False),
        sa.Column("amount", sa.BigInteger, nullable=False),
    )
