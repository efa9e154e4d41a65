"""Who a call is made for."""

from typing import NamedTuple


class Identity(NamedTuple):
    """The two differ for a visitor, whose runs go by a cookie, and whose rate goes by an address."""

    # Whose runs it starts and sees, such as "visitor:…". Empty for the operator, who sees them all.
    owner: str = ""
    # What the rate limit counts, such as "address:203.0.113.7". Empty for no limit.
    meter: str = ""
