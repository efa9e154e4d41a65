"""The one door for money. A paid call is charged its worst case before it is sent, and settled afterwards.

So a crash at any point leaves the ledger too high and never too low, and needs no recovery for the caps to hold.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Engine, func, insert, select, text, update

from counterexample import money, settings
from counterexample.errors import Overloaded
from counterexample.remedies import Remedy
from counterexample.serving.database import DatabaseDown, patiently, rows_of, transaction
from counterexample.v1.models_pb2 import Spending
from counterexample.v1.report_pb2 import RUN_STATE_RUNNING
from counterexample_orchestrator.runs.costs import RESERVED, SETTLED, UNKNOWN, charged, spending
from counterexample_orchestrator.runs.schema import charges, days, runs, token_days, tokens

Service = Literal["model", "research", "sandbox"]

# A run whose orchestrator has been silent for this long has lost it.
ABANDONED_SECONDS = 20

_FIRST_POLL_SECONDS, _LONGEST_POLL_SECONDS = 0.05, 0.5
# The same words in SQLite and PostgreSQL. It takes the day's lock, so reservations happen one at a time.
_LOCK_DAY = text("INSERT INTO days VALUES (:day, 0) ON CONFLICT (day) DO UPDATE SET charged = days.charged")
_ADD_FOR_TOKEN = text(
    "INSERT INTO token_days VALUES (:token, :day, :amount) "
    "ON CONFLICT (token, day) DO UPDATE SET charged = token_days.charged + excluded.charged"
)


class Refused(Overloaded):
    """The call may not be made. The message names the limit and the remedy."""


class _Limit(NamedTuple):
    most: int
    charged: int
    # The part of that which calls in progress hold, and may give back.
    reserved: int
    name: str
    remedy: str


def _today() -> str:
    return datetime.now(UTC).date().isoformat()


class Ledger:
    def __init__(self, engine: Engine, daily_cap: int, today: Callable[[], str] = _today) -> None:
        self.engine = engine
        self.daily_cap = daily_cap
        self.today = today

    @classmethod
    def from_settings(cls, engine: Engine) -> Self:
        return cls(engine, money.cap(settings.daily_cap_usd(), "COUNTEREXAMPLE_DAILY_CAP_USD"))

    def spent_today(self) -> Spending:
        with transaction(self.engine) as connection:
            return spending(connection, charges.c.day == self.today())

    def spent_today_by_service(self) -> dict[str, int]:
        sums = select(charges.c.service, func.sum(charges.c.amount)).filter_by(day=self.today())
        return {service: int(total) for service, total in rows_of(self.engine, sums.group_by(charges.c.service))}

    def spent_by(self, run_ids: Sequence[str]) -> Spending:
        with transaction(self.engine) as connection:
            return spending(connection, charges.c.run_id.in_(run_ids))


class Account:
    """One run's share of the ledger. Safe to use from several threads."""

    def __init__(
        self,
        ledger: Ledger,
        run_id: str,
        max_nano_usd: int,
        resumes: Sequence[str] = (),
        token: str = "",
        beginning: int = 1,
    ) -> None:
        """What the runs that it resumes have spent counts too. `token` is the id of the API token that pays."""
        self.run_id = run_id
        self._token = token
        self._suffix = f"@{beginning}" if beginning > 1 else ""
        self._last_known = Spending()
        self._own = charges.c.run_id.in_([*resumes, run_id])
        self._ledger = ledger
        self._most = max_nano_usd
        self._closed = threading.Event()
        self._has_charges = bool(resumes) or beginning > 1

    def reserve(self, service: Service, call: str, worst_case: int) -> "Charge":
        """`call` names it within the run, and no name is permitted twice. Raises Refused.

        Where only calls in progress stand in the way, of this run or another, it waits for them: most cost far less.
        """
        self._has_charges, pause = True, _FIRST_POLL_SECONDS
        while not self._closed.is_set():
            if day := patiently(self._try_to_reserve, service, call, worst_case, written=[]):
                return Charge(self._ledger.engine, self.run_id, call + self._suffix, day, worst_case, self._token)
            self._closed.wait(pause)
            pause = min(1.5 * pause, _LONGEST_POLL_SECONDS)
        raise Refused("the run has ended")

    def close(self) -> None:
        """Permits no more calls."""
        self._closed.set()

    def spending(self) -> Spending:
        """As last known, while the database is away."""
        if self._has_charges:
            with suppress(DatabaseDown), transaction(self._ledger.engine) as connection:
                self._last_known = spending(connection, self._own)
        return self._last_known

    def final_spending(self) -> Spending:
        """Closes the account, and gives up on the calls still in progress."""
        self.close()
        if self._has_charges:
            patiently(self._give_up)
        return self._last_known

    def _give_up(self) -> None:
        with transaction(self._ledger.engine) as connection:
            give_up_on_calls(connection, self.run_id)
            self._last_known = spending(connection, self._own)

    def _try_to_reserve(self, service: Service, call: str, worst_case: int, written: list[str]) -> str | None:
        """`written` has the day of each earlier try that got as far as its commit, which may have taken effect."""
        day, name = self._ledger.today(), call + self._suffix
        with transaction(self._ledger.engine) as connection:
            connection.execute(_LOCK_DAY, {"day": day})
            if written and connection.scalar(select(charges.c.day).filter_by(run_id=self.run_id, call=name)):
                return written[-1]
            if connection.scalar(select(charges.c.state).where(self._own, self._is_repeat(service, call))):
                raise Refused(f"the call {call} has been sent before, and is not sent again")
            if worst_case and self._must_wait(connection, day, worst_case):
                return None
            row = {"run_id": self.run_id, "call": name, "day": day, "service": service, "state": RESERVED}
            connection.execute(
                insert(charges), {**row, "worst_case": worst_case, "amount": worst_case, "token": self._token}
            )
            _add(connection, day, self._token, worst_case)
            written.append(day)
        return day

    def _is_repeat(self, service: Service, call: str) -> ColumnElement[bool]:
        """An earlier run, or an earlier beginning of this one, may have been refused, and then it paid nothing."""
        is_ours = charges.c.run_id == self.run_id
        was_paid = (charges.c.amount > 0) & (
            (charges.c.call == call) | charges.c.call.startswith(f"{call}@", autoescape=True)
        )
        # The events say whether a model was asked. A charge with no event was never sent, and must not bar the call.
        return (is_ours & (charges.c.call == call + self._suffix)) | (
            was_paid & ~is_ours if service == "model" else was_paid
        )

    def _must_wait(self, connection: Connection, day: str, worst_case: int) -> bool:
        limits = self._limits(connection, day)
        for limit in limits:
            if worst_case > (left := limit.most - limit.charged + limit.reserved):
                raise Refused(
                    f"the next call could cost {money.show(worst_case)}, and {limit.name} of {money.show(limit.most)} "
                    f"has {money.show(max(0, left))} left; {limit.remedy}"
                )
        return any(limit.charged + worst_case > limit.most for limit in limits)

    def _limits(self, connection: Connection, day: str) -> list[_Limit]:
        # No one will settle the calls of a run whose orchestrator has died, so they are not waited for.
        is_alive = runs.c.state == RUN_STATE_RUNNING, runs.c.heartbeat_at > time.time() - ABANDONED_SECONDS
        may_settle = self._own | charges.c.run_id.in_(select(runs.c.id).where(*is_alive))

        def reserved(*which: ColumnElement[bool]) -> int:
            query = select(charged(charges.c.day == day, charges.c.state == RESERVED, may_settle, *which))
            return connection.execute(query).scalar_one()

        own = spending(connection, self._own)
        today: int = connection.execute(select(days.c.charged).where(days.c.day == day)).scalar_one()
        limits = [
            _Limit(self._most, own.nano_usd, own.reserved_nano_usd, "the run's budget", Remedy.MORE_USD),
            _Limit(self._ledger.daily_cap, today, reserved(), "the daily cap", Remedy.HIGHER_DAILY_CAP),
        ]
        if self._token:
            cap = connection.scalar(select(tokens.c.daily_cap).filter_by(id=self._token, revoked_at=None)) or 0
            spent = connection.scalar(select(token_days.c.charged).filter_by(token=self._token, day=day)) or 0
            remedy = "wait for midnight UTC, or ask for a token with a higher one"
            limits.append(_Limit(cap, spent, reserved(charges.c.token == self._token), "the token's cap", remedy))
        return limits


class Charge:
    """As a context manager: left without being settled, it is marked unknown, and its worst case stays charged."""

    def __init__(self, engine: Engine, run_id: str, call: str, day: str, worst_case: int, token: str = "") -> None:
        self.amount = worst_case
        self._token = token
        self._engine = engine
        self._row = charges.c.run_id == run_id, charges.c.call == call
        self._day = day
        self._is_open = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.mark_unknown()

    def settle(self, amount: int) -> None:
        """What it really cost: nothing for a call that was refused, and even more than was reserved, if so."""
        self._close(SETTLED, amount)

    def mark_unknown(self, at_most: int | None = None) -> None:
        self._close(UNKNOWN, self.amount if at_most is None else at_most)

    def _close(self, state: str, amount: int) -> None:
        if self._is_open:
            patiently(self._write, state, amount)
            self.amount, self._is_open = amount, False

    def _write(self, state: str, amount: int) -> None:
        """The difference is from what is stored, so writing it twice does no harm."""
        with transaction(self._engine) as connection:
            connection.execute(_LOCK_DAY, {"day": self._day})
            stored = connection.execute(select(charges.c.amount).where(*self._row)).scalar_one()
            _add(connection, self._day, self._token, amount - stored)
            connection.execute(update(charges).where(*self._row), {"state": state, "amount": amount})


def give_up_on_calls(connection: Connection, run_id: str) -> None:
    """For a run that has ended or was broken off. A reply that still comes can settle its call."""
    still_open = charges.c.run_id == run_id, charges.c.state == RESERVED
    connection.execute(update(charges).where(*still_open), {"state": UNKNOWN})


def _add(connection: Connection, day: str, token: str, amount: int) -> None:
    connection.execute(update(days).where(days.c.day == day).values(charged=days.c.charged + amount))
    if token:
        connection.execute(_ADD_FOR_TOKEN, {"token": token, "day": day, "amount": amount})
