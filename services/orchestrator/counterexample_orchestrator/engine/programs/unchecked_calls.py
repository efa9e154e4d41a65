"""The largest calls that the solution answered and that were too much for the oracle."""

import sys

from counterexample_orchestrator.oracles.program_pair import Trial

_MOST_KEPT, _MOST_BYTES = 20, 8 << 20
# The brute force stays in charge of inputs this small, however slow it is on some.
_SMALL_BYTES = 100


class UncheckedCalls:
    def __init__(self) -> None:
        self.trials: list[Trial] = []
        self.least_bytes = sys.maxsize

    def add(self, new: Trial) -> None:
        self.least_bytes = min(self.least_bytes, max(len(new.request), _SMALL_BYTES))
        kept, room = list[Trial](), _MOST_BYTES
        for trial in sorted([*self.trials, new], key=lambda trial: -len(trial.request)):
            if len(trial.request) <= room or not kept:
                kept.append(trial)
                room = max(room - len(trial.request), _MOST_BYTES // 100)
        self.trials = kept[:_MOST_KEPT]

    def clear(self) -> None:
        self.trials = []
