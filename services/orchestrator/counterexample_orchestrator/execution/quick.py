"""Searching on a program's quick form: a build without sanitizers, or an interpreter that is used again.

Its outcomes may only pass an input. Whatever fails there is run again in the usual way, and that outcome stands.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.pool import ProcessPool
from counterexample_orchestrator.execution.runner import Runner

# One in so many inputs still meets the sanitizers, which see faults that change no answer.
_SANITIZED_EVERY, _LARGE_SANITIZED_EVERY = 24, 3


class QuickForm:
    def __init__(self, backend: Backend, usual: ProcessPool, watch: Callable[[], None], *, is_tested: bool) -> None:
        """`is_tested` is for the solution. The oracle's own faults matter only where the two disagree."""
        code = usual.runners[0].code
        assert code.quick
        self.pool = ProcessPool(backend, Runner(backend, code.quick, watch), watch)
        # The usual processes may be in the middle of a batch when a failure has to be run again.
        self.second_look = Runner(backend, code, watch)
        self._usual = usual
        self._keeps_sanitizing = is_tested and bool(code.plain)
        self._owed = 0.0

    def close(self) -> None:
        self.pool.close()
        self.second_look.close()

    def repeats(self, answers: dict[bytes, RawOutcome], cpu_seconds: float) -> bool:
        """Says whether it builds here, and gives the answers that the usual form gave."""
        with suppress(InvalidInput):
            outcomes = self.pool.submit(list(answers), cpu_seconds)
            return all(outcome == known for outcome, known in zip(outcomes, answers.values(), strict=True))
        return False

    def submit(self, requests: Sequence[bytes], cpu_seconds: float) -> Iterator[RawOutcome]:
        if self._keeps_sanitizing:
            self._owed += len(requests) / _SANITIZED_EVERY if len(requests) > 1 else 1 / _LARGE_SANITIZED_EVERY
        sanitized, self._owed = divmod(self._owed, 1)
        # They come last, so that the quick outcomes are read while these are made.
        cut = len(requests) - int(sanitized)
        return chain(self.pool.submit(requests[:cut], cpu_seconds), self._usual.submit(requests[cut:], cpu_seconds))
