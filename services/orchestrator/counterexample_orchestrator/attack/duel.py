"""The solution and the oracle, each in its own jail, given the same inputs."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple, Self

from counterexample_orchestrator.execution import programs, wire
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.outcomes import Fault, RawOutcome, is_answer, read
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.values import Args

if TYPE_CHECKING:
    from counterexample_orchestrator.execution.interaction import Interaction

# While searching, a call gets only this much CPU. What overruns it is a suspect, and gets the whole limit alone.
_SHORTEST_PROBE = 0.05
_PROBE_MARGIN = 5
# The solution also gets this for each byte of the batch's largest input: a few times what one pass over it takes.
_PROBE_PER_BYTE = 4e-7
_MARGIN = 3


class Trial(NamedTuple):
    args: Args
    request: bytes
    actual: RawOutcome
    expected: RawOutcome | None  # None when there is no oracle


class Duel:
    def __init__(self, backend: Backend, spec: Spec, trust_code: bool, watch: Callable[[], None]) -> None:
        self._spec = spec
        self._encode = wire.encoder([domains.TEXT] if spec.calling.stdin else spec.allowed.domains)
        self._beyond_the_oracle: set[int] = set()
        self._backend = backend
        self._trust_code = trust_code
        self._watch = watch
        self._code = programs.harness(spec.solution, spec, trust_code)
        self.solution = self._interaction() if spec.tools.interactor else Runner(backend, self._code, watch)
        self.oracle = spec.reference and Runner(backend, programs.harness(spec.reference, spec, trust_code), watch)
        self._runners = [runner for runner in (self.oracle, self.solution) if runner]
        self._limit = spec.time_limit
        self._probes = dict.fromkeys(self._runners, _SHORTEST_PROBE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for runner in self._runners:
            runner.close()

    def encode(self, args: Args) -> bytes:
        request = self._encode(self._spec.arguments(args))
        if self._spec.checked and not self._spec.checked.contains(args):
            self._beyond_the_oracle.add(hash(request))
        return request

    def is_for_the_oracle(self, request: bytes) -> bool:
        return bool(self.oracle) and hash(request) not in self._beyond_the_oracle

    def load(self) -> None:
        for build in filter(None, (runner.code.build for runner in self._runners)):
            build.begin(self._backend)
        for runner in self._runners:
            runner.start()
        for runner in reversed(self._runners):
            runner.await_load()

    def calibrate(self, smallest: Args) -> None:
        """A function that is slow on even this input, say from building a table first, needs a longer probe."""
        started = time.monotonic()
        request = self.encode(smallest)
        asked = self._runners if self.is_for_the_oracle(request) else [self.solution]
        calls = {runner: runner.submit([request], self._limit) for runner in asked}
        for runner, call in calls.items():
            if not isinstance(next(call), Fault):
                needed = _PROBE_MARGIN * (time.monotonic() - started)
                self._probes[runner] = min(self._limit, max(_SHORTEST_PROBE, needed))
            else:
                started = time.monotonic()

    def probe(self, requests: Sequence[bytes]) -> Iterator[tuple[RawOutcome, RawOutcome | None]]:
        """Both start at once; each pair is (the solution's, the oracle's)."""
        seconds = self._probes[self.solution] + _PROBE_PER_BYTE * max(map(len, requests), default=0)
        actual = self.solution.submit(requests, min(seconds, self._limit))
        if not (self.oracle and self._beyond_the_oracle):
            return zip(actual, self.ask_oracle(requests) if self.oracle else repeat(None), strict=False)
        answers = self.ask_oracle(list(filter(self.is_for_the_oracle, requests)))
        return zip(actual, (next(answers) if self.is_for_the_oracle(each) else None for each in requests), strict=False)

    def ask_oracle(self, requests: Sequence[bytes], *, at_length: bool = False) -> Iterator[RawOutcome]:
        assert self.oracle
        return self.oracle.submit(requests, self._limit if at_length else self._probes[self.oracle])

    def oracle_accepts(self, args: Args) -> bool:
        """With no oracle, nothing rejects an input."""
        request = self.encode(args)
        return not self.is_for_the_oracle(request) or is_answer(next(self.ask_oracle([request])))

    def alone(self, args: Args, earlier: Sequence[bytes] = (), slow_oracle: Fault | None = None) -> Trial:
        """In fresh processes, with the whole time limit. Only the solution makes the `earlier` calls.

        `slow_oracle` is how the oracle gave out before. It stands if the solution answers, which saves the wait.
        """
        request = self.encode(args)
        with ExitStack() as stack:
            oracle = self.oracle if self.is_for_the_oracle(request) else None
            expected = oracle and stack.enter_context(self._fresh(oracle.code)).submit([request], self._limit)
            actual = self.replay([*earlier, request])
            if slow_oracle and is_answer(actual):
                return Trial(args, request, actual, slow_oracle)
            trial = Trial(args, request, actual, next(expected) if expected else None)
        return self._with_a_margin(trial) if all(map(_ran_out_of_time, (actual, trial.expected))) else trial

    def _with_a_margin(self, trial: Trial) -> Trial:
        """The limit is only our default, and the code that the user trusts breaks it too, so it may be too tight."""
        spec = self._spec
        if spec.time_limit_is_stated or spec.oracle_is_proposed or spec.is_example_sized(trial.args):
            return trial
        with self._fresh(self._code.plain or self._code) as runner:
            again = next(runner.submit([trial.request], _MARGIN * self._limit))
        return trial._replace(actual=again) if is_answer(again) else trial

    def replay(self, requests: Sequence[bytes]) -> RawOutcome:
        """The solution's outcome on the last of these calls, all made in one fresh process.

        What runs out under a sanitizer counts only if it runs out in the plain build too.
        """
        last = self._last_outcome(requests, self._code)
        if self._code.plain and not is_answer(last) and isinstance(fault := read(last), Fault) and fault.resource:
            return self._last_outcome(requests, self._code.plain)
        return last

    def _last_outcome(self, requests: Sequence[bytes], code: Harnessed) -> RawOutcome:
        if not isinstance(self.solution, Runner):
            if code is self._code:  # each dialogue has fresh processes as it is
                return next(self.solution.submit(requests[-1:], self._limit))
            with self._interaction(plain=True) as interaction:
                return next(interaction.submit(requests[-1:], self._limit))
        with self._fresh(code) as runner:
            *_, last = runner.submit(requests, self._limit)
        return last

    def _interaction(self, *, plain: bool = False) -> "Interaction":
        from counterexample_orchestrator.execution.interaction import Interaction

        spec = self._spec
        assert spec.tools.interactor
        terms = self._trust_code, self._watch, spec.tools.max_queries
        return Interaction(self._backend, spec.solution, spec.tools.interactor, spec, *terms, plain)

    def calls_before(self, request: bytes) -> list[bytes]:
        """What the solution's process had been asked when it was last asked this."""
        history = self.solution.history
        return history[: len(history) - 1 - history[::-1].index(request)] if request in history else []

    def _fresh(self, code: Harnessed) -> Runner:
        return Runner(self._backend, code, self._watch, patient=True)


def _ran_out_of_time(raw: RawOutcome | None) -> bool:
    return isinstance(raw, Fault) and raw.resource == "time"
