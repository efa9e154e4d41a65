"""Who a call is made for."""

from typing import NamedTuple

from counterexample.v1.orchestrator_pb2 import Token

_TOKEN = "token:"


class Identity(NamedTuple):
    """The two differ for a visitor, whose runs go by a cookie, and whose rate goes by an address."""

    # Whose runs it starts and sees, such as "visitor:…". Empty for the operator, who sees them all.
    owner: str = ""
    # What the rate limit counts, such as "address:203.0.113.7". Empty for no limit.
    meter: str = ""
    token: Token | None = None

    @property
    def caller(self) -> str:
        """Whose share of the queue it takes. A visitor can have any number of cookies."""
        return self.meter or self.owner


def token_owner(token_id: str) -> str:
    return _TOKEN + token_id


def token_of(owner: str) -> str:
    """The id of the API token that pays for this owner's runs, if one does."""
    return owner.removeprefix(_TOKEN) if owner.startswith(_TOKEN) else ""
