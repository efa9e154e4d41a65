"""Programs and their submissions."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "programs",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=True),
        sa.Column("language_id", sa.Integer, nullable=False),
        sa.Column("language_name", sa.Text, nullable=False),
        sa.Column("compiler_options", sa.Text),
        sa.Column("source_code", sa.LargeBinary),
        sa.Column("additional_files", sa.LargeBinary),
    )
    op.create_table(
        "submissions",
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=True),
        sa.Column("token", sa.String(36), nullable=False, unique=True),
        sa.Column("program", sa.Integer, sa.ForeignKey("programs.number"), nullable=False, index=True),
        sa.Column("seat", sa.Integer, index=True),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Column("finished_at", sa.Float, index=True),
        sa.Column("status", sa.Integer, nullable=False),
        sa.Column("callback_state", sa.String(16)),
        sa.Column("options", sa.JSON, nullable=False),
        sa.Column("result", sa.JSON, nullable=False),
        *(
            sa.Column(name, sa.LargeBinary)
            for name in ("compile_output", "stderr", "stdout", "expected_output", "stdin")
        ),
    )
