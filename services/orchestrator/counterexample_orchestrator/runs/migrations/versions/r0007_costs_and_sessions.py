"""Each charge's token, each call's charges, and sign-ins."""

import sqlalchemy as sa
from alembic import op

from counterexample.v1.events_pb2 import Event
from counterexample_orchestrator.runs.costs import charge_prefix

revision = "0007"
down_revision = "0006"

_NAME_TOKENS = sa.text(
    "UPDATE charges SET token = (SELECT substr(owner, 7) FROM runs WHERE id = charges.run_id) "
    "WHERE run_id IN (SELECT id FROM runs WHERE substr(owner, 1, 6) = 'token:')"
)
_LIVE_CALLS = sa.text("SELECT run_id, sequence FROM model_calls WHERE NOT replayed")
_EVENT = sa.text("SELECT payload FROM events WHERE run_id = :run_id AND sequence = :sequence")
_LINK = sa.text("UPDATE model_calls SET charge_prefix = :prefix WHERE run_id = :run_id AND sequence = :sequence")


def upgrade() -> None:
    op.add_column("charges", sa.Column("token", sa.String(32), nullable=False, server_default=""))
    op.add_column("model_calls", sa.Column("charge_prefix", sa.String(100), nullable=False, server_default=""))
    op.create_table(
        "sessions",
        sa.Column("hash", sa.String(64), primary_key=True),
        sa.Column("ends_at", sa.Float, nullable=False),
    )
    connection = op.get_bind()
    connection.execute(_NAME_TOKENS)
    for key in connection.execute(_LIVE_CALLS).mappings().all():
        call = Event.FromString(connection.execute(_EVENT, dict(key)).scalar_one()).model_called
        connection.execute(_LINK, {**key, "prefix": charge_prefix(call)})
