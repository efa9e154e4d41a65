"""How long a call must run to be too slow. A judge's machine may be faster than ours, and our default only a guess."""

from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

# Each is a multiple of a limit. The wide one is for our default memory limit, and for a default time limit that the
# user's own reference breaks too.
_USUAL, WIDE = 1.5, 3
# With no stated limit and no reference, nothing shows that it can be done faster. Sites allow Python about 10 s.
_LONE = 5


def seconds_due(spec: Spec, args: Args, *, is_oracle_slow: bool = False) -> float:
    if spec.is_example_sized(args):
        return spec.time_limit
    if spec.time_limit_is_stated or spec.oracle_is_proposed:
        return _USUAL * spec.time_limit
    return (_LONE if not spec.reference else WIDE if is_oracle_slow else _USUAL) * spec.time_limit
