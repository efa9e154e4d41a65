"""What calls and runs have cost. The ledger is the one source, since a call can settle after its run has ended."""

from collections.abc import Iterable

from sqlalchemy import BigInteger, ColumnElement, Connection, cast, func, select

from counterexample.digests import digest
from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import CALL_OUTCOME_REFUSED, ModelCall, Spending
from counterexample_orchestrator.runs.schema import charges

RESERVED, SETTLED, UNKNOWN = "reserved", "settled", "unknown"
IS_UNSETTLED = charges.c.state != SETTLED


def charge_prefix(call: ModelCall) -> str:
    """How the names of its charges start, one for each try. Empty for a call that costs nothing."""
    if call.HasField("replayed") or call.was_kept or call.outcome == CALL_OUTCOME_REFUSED:
        return ""
    return f"{call.step}/{call.attempt}/{digest(call.prompt.instructions, call.prompt.request)[:8]}/"


def charged(*which: ColumnElement[bool]) -> ColumnElement[int]:
    """The sum of some charges, as a column of another query."""
    total = cast(func.coalesce(func.sum(charges.c.amount), 0), BigInteger)
    return select(total).where(*which).correlate_except(charges).scalar_subquery()


def spending(connection: Connection, which: ColumnElement[bool]) -> Spending:
    rows = connection.execute(
        select(charges.c.state, func.sum(charges.c.amount)).where(which).group_by(charges.c.state)
    )
    sums = {state: int(total) for state, total in rows}
    return Spending(
        nano_usd=sum(sums.values()), reserved_nano_usd=sums.get(RESERVED, 0), unknown_nano_usd=sums.get(UNKNOWN, 0)
    )


def fill_in_costs(connection: Connection, events: Iterable[Event]) -> None:
    """Gives each call the cost that the ledger has for it now."""
    for event in events:
        if event.HasField("model_called") and (prefix := charge_prefix(call := event.model_called)):
            in_its_run = charges.c.run_id == (call.made_in_run or event.run_id)
            spent = spending(connection, in_its_run & charges.c.call.startswith(prefix, autoescape=True))
            call.nano_usd, call.cost_is_unknown = spent.nano_usd, bool(spent.reserved_nano_usd + spent.unknown_nano_usd)
