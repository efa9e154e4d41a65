"""API tokens. A secret is 256 random bits, so a plain SHA-256 of it is safe to store."""

import hmac
import re
import secrets
import time
from hashlib import sha256
from typing import Any

from sqlalchemy import Engine, Row, Select, insert, select, update

from counterexample import money
from counterexample.errors import InvalidInput, NotFound, Unauthenticated
from counterexample.serving.database import transaction
from counterexample.v1.orchestrator_pb2 import CreateTokenRequest, Token
from counterexample.v1.report_pb2 import RUN_STATE_RUNNING
from counterexample_orchestrator.runs.costs import IS_UNSETTLED, charged
from counterexample_orchestrator.runs.identity import token_owner
from counterexample_orchestrator.runs.ledger import Ledger
from counterexample_orchestrator.runs.listing import page_start
from counterexample_orchestrator.runs.rate_limits import parse_rates
from counterexample_orchestrator.runs.schema import charges, runs, token_days, tokens

PREFIX = "cx_"

_ID = "[0-9a-f]{12}"
_SECRET = re.compile(f"{PREFIX}({_ID})_[0-9a-f]{{64}}")
_USUAL_RATES = "60/minute, 1000/hour"
_LONGEST_NAME = 100


class Tokens:
    def __init__(self, engine: Engine, ledger: Ledger) -> None:
        self._engine = engine
        self._ledger = ledger

    def create(self, terms: CreateTokenRequest) -> tuple[Token, str]:
        """Also returns the secret."""
        name, most = terms.name.strip(), self._ledger.daily_cap
        if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise InvalidInput(f"a token's name takes 1 to {_LONGEST_NAME} printable characters")
        rates = parse_rates(terms.rate_limit.strip() or _USUAL_RATES, "a token's rate limit")
        cap = terms.daily_cap_nano_usd if terms.HasField("daily_cap_nano_usd") else min(money.DOLLAR, most)
        if cap > most:
            raise InvalidInput(f"a token's cap can be at most COUNTEREXAMPLE_DAILY_CAP_USD, {money.show(most)}")
        token_id = secrets.token_hex(6)
        secret = f"{PREFIX}{token_id}_{secrets.token_hex(32)}"
        row = {"id": token_id, "hash": _hash(secret), "name": name, "daily_cap": cap, "created_at": time.time()}
        rate_limit = ", ".join(f"{rate.runs}/{rate.period}" for rate in rates) or "off"
        with transaction(self._engine) as connection:
            connection.execute(insert(tokens), {**row, "rate_limit": rate_limit})
        return self._get(token_id), secret

    def authenticate(self, secret: str) -> Token:
        row = self._row(found[1]) if (found := _SECRET.fullmatch(secret)) else None
        if not row or not hmac.compare_digest(row.hash, _hash(secret)):
            raise Unauthenticated("the server needs a token; set COUNTEREXAMPLE_TOKEN to its token, or to an API token")
        if row.revoked_at:
            raise Unauthenticated("this token has been revoked; ask the server's operator for a new one")
        return _message(row)

    def revoke(self, token_id: str) -> Token:
        self._get(token_id)
        its_runs = runs.c.owner == token_owner(token_id), runs.c.state == RUN_STATE_RUNNING
        with transaction(self._engine) as connection:
            in_force = tokens.c.id == token_id, tokens.c.revoked_at.is_(None)
            connection.execute(update(tokens).where(*in_force), {"revoked_at": time.time()})
            connection.execute(update(runs).where(*its_runs), {"cancel_requested": True})
        return self._get(token_id)

    def page(self, size: int, page_token: str) -> tuple[list[Token], str]:
        query = self._query().where(tokens.c.number < page_start(page_token, "ListTokens"))
        with transaction(self._engine) as connection:
            rows = connection.execute(query.order_by(tokens.c.number.desc()).limit(size + 1)).all()
        return list(map(_message, rows[:size])), str(rows[size - 1].number) if len(rows) > size else ""

    def _get(self, token_id: str) -> Token:
        if re.fullmatch(_ID, token_id) and (row := self._row(token_id)):
            return _message(row)
        # What was given is not repeated, since it may be a secret.
        raise NotFound("there is no token with that id; `counterexample token list` lists them")

    def _row(self, token_id: str) -> Row[Any] | None:
        with transaction(self._engine) as connection:
            return connection.execute(self._query().where(tokens.c.id == token_id)).first()

    def _query(self) -> Select[Any]:
        today = (token_days.c.token == tokens.c.id) & (token_days.c.day == self._ledger.today())
        unknown = charged(charges.c.day == token_days.c.day, charges.c.token == tokens.c.id, IS_UNSETTLED)
        return select(tokens, token_days.c.charged, unknown.label("unknown")).outerjoin(token_days, today)


def _hash(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()


def _message(row: Row[Any]) -> Token:
    token = Token(id=row.id, name=row.name, rate_limit=row.rate_limit, daily_cap_nano_usd=row.daily_cap)
    token.spent_today_nano_usd, token.unknown_today_nano_usd = row.charged or 0, row.unknown
    for name in ("created_at", "revoked_at"):
        if seconds := getattr(row, name):
            getattr(token, name).FromMicroseconds(round(seconds * 1e6))
    return token
