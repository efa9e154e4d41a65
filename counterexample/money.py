"""Money, as whole nanodollars, so that every sum is exact."""

import math
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING

from counterexample.errors import InvalidInput

if TYPE_CHECKING:
    from counterexample.v1.models_pb2 import Spending

DOLLAR = 10**9
_MOST_DOLLARS = 10**6


def dollars(text: str, what: str) -> Decimal:
    """Reads an amount of dollars. `what` names the setting or flag, for the error."""
    try:
        amount = Decimal(text.removeprefix("$"))
        if 0 <= amount <= _MOST_DOLLARS:
            return amount
    except InvalidOperation:
        pass
    raise InvalidInput(f"{what} must be a number of dollars from 0 to {_MOST_DOLLARS:,}, not {text[:40]!r}")


def cap(text: str, what: str) -> int:
    return math.floor(dollars(text, what) * DOLLAR)


def cost(amount: Decimal) -> int:
    return math.ceil(amount * DOLLAR)


def digits(nano_usd: int) -> str:
    return f"{nano_usd // DOLLAR}.{nano_usd % DOLLAR:09}".rstrip("0").removesuffix(".")


def show(nano_usd: int) -> str:
    """Writes an amount to the cent, or to a hundredth of a cent if it is small."""
    if 0 < nano_usd < DOLLAR // 10_000:
        return f"${digits(nano_usd)}"
    whole, _, fraction = f"{Decimal(nano_usd) / DOLLAR:.4f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"


def show_cost(nano_usd: int, unknown: int) -> str:
    """Writes a cost, with "at most" before it if some `unknown` part of it is a worst case."""
    return f"{'at most ' if unknown else ''}{show(nano_usd)}"


def show_spending(spent: "Spending") -> str:
    return show_cost(spent.nano_usd, spent.reserved_nano_usd + spent.unknown_nano_usd)
