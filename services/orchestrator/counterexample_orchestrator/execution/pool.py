"""Several processes of one program, sharing each batch. Their outcomes come back in the batch's own order."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice

from counterexample_orchestrator.execution.backend import Backend, Jailing
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.runs.places import usable_cores

_MOST_PROCESSES = 16
_FEWEST_CALLS_EACH = 4
# Of the time since the last look, for another process to be worth its memory.
_SHARE_WAITED = 0.4
# The total keeps a warm-up from counting as slowness.
_SLOW_CALL_SECONDS, _SLOW_TOTAL_SECONDS = 0.001, 0.5


def cores() -> int:
    return min(usable_cores(), _MOST_PROCESSES)


class ProcessPool:
    def __init__(self, backend: Backend, first: Runner, watch: Callable[[], None]) -> None:
        self.runners = [first]
        self._backend = backend
        self._watch = watch
        self._looked_at, self._waited = time.monotonic(), 0.0

    def close(self) -> None:
        for runner in self.runners:
            runner.close()

    @property
    def has_slow_calls(self) -> bool:
        """Whether even small inputs take long, as when each call builds a large table first."""
        seconds = sum(runner.batched_seconds for runner in self.runners)
        calls = sum(runner.batched_calls for runner in self.runners)
        return seconds > max(_SLOW_TOTAL_SECONDS, _SLOW_CALL_SECONDS * calls)

    def widen_to(self, width: int) -> None:
        while len(self.runners) < width and isinstance(self._backend, Jailing):  # the others charge by the process
            self.runners.append(Runner(self._backend, self.runners[0].code, self._watch))

    def widen_if_awaited(self) -> None:
        now, waited = time.monotonic(), sum(runner.seconds_waited for runner in self.runners)
        if waited - self._waited > _SHARE_WAITED * (now - self._looked_at):
            self.widen_to(min(cores(), 4 * len(self.runners)))
        self._looked_at, self._waited = now, waited

    def submit(self, requests: Sequence[bytes], cpu_seconds: float) -> Iterator[RawOutcome]:
        shares = [runner.submit(share, cpu_seconds) for runner, share in self._dealt(requests)]
        return map(next, islice(cycle(shares), len(requests))) if len(shares) > 1 else shares[0]

    def send_ahead(self, requests: Sequence[bytes], cpu_seconds: float) -> None:
        for runner, share in self._dealt(requests):
            runner.send_ahead(share, cpu_seconds)

    def _dealt(self, requests: Sequence[bytes]) -> list[tuple[Runner, Sequence[bytes]]]:
        width = max(1, min(len(self.runners), len(requests) // _FEWEST_CALLS_EACH))
        return [(runner, requests[at::width]) for at, runner in enumerate(self.runners[:width])]
