"""Which tier gets the first attempts at a repair: a pure function of measured live results."""

import math
from collections.abc import Mapping, Sequence

from counterexample import money
from counterexample.v1.repair_pb2 import Calibration, Route

KINDS = ("solution", "project")
# When the fast model goes first, it gets this many attempts before the strong one takes over.
FAST_ATTEMPTS = 2
ENOUGH_REPAIRS = 20

_Z = 1.645  # one-sided, 95%


def route(kind: str, models: Mapping[str, str], measured: Sequence[Calibration]) -> Route:
    """`models` has each tier's id. Results of any other model say nothing about these."""
    strong, fast = (
        next(
            (row for row in measured if (row.kind, row.tier, row.model) == (kind, tier, models[tier])),
            Calibration(),
        )
        for tier in ("strong", "fast")
    )
    if min(strong.repairs, fast.repairs) < ENOUGH_REPAIRS:
        have = f"{strong.repairs} of the strong model and {fast.repairs} of the fast one"
        return Route(
            kind=kind, tier="strong", reason=f"comparing takes {ENOUGH_REPAIRS} live repairs of each; there are {have}"
        )
    # The fast model is taken at the low end of what its results allow, so that luck does not promote it.
    fast_rate, strong_rate = _lower_bound(fast.verified, fast.repairs), strong.verified / strong.repairs
    fast_cost, strong_cost = fast.nano_usd / fast.repairs, strong.nano_usd / strong.repairs
    alone = _per_fix(strong_cost, strong_rate)
    in_turn = _per_fix(fast_cost + (1 - fast_rate) * strong_cost, fast_rate + (1 - fast_rate) * strong_rate)
    costs = f"{_show(in_turn)} with the fast model first, and {_show(alone)} with the strong one alone"
    reason = f"by {fast.repairs} and {strong.repairs} live repairs, a verified fix should cost {costs}"
    return Route(kind=kind, tier="fast" if fast.verified and in_turn < alone else "strong", reason=reason)


def _per_fix(cost: float, rate: float) -> float:
    return cost / rate if rate else math.inf


def _lower_bound(successes: int, trials: int) -> float:
    """This is the lower end of Wilson's score interval."""
    rate, spread = successes / trials, _Z**2 / trials
    return max(0.0, (rate + spread / 2 - math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)) / (1 + spread))


def _show(nano_usd: float) -> str:
    return money.show(round(nano_usd)) if math.isfinite(nano_usd) else "without limit"
