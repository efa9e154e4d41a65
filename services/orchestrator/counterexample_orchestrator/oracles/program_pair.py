"""The solution and the oracle, each in its own jail, given the same inputs."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple, Self

from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution import harnessing, wire
from counterexample_orchestrator.execution.backend import Backend, Jailing
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import RawOutcome, is_answer, read
from counterexample_orchestrator.execution.pool import ProcessPool
from counterexample_orchestrator.execution.programs import Harnessed
from counterexample_orchestrator.execution.quick import QuickForm
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.oracles import margins
from counterexample_orchestrator.oracles.size_limit import OracleSizeLimit
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

if TYPE_CHECKING:
    from counterexample_orchestrator.execution.interaction import Interaction

# While searching, a call gets only this much CPU. What overruns it is a suspect, and gets the whole limit alone.
_SHORTEST_PROBE = 0.05
_PROBE_MARGIN = 5
# The solution also gets this for each byte of the batch's largest input: a few times what one pass over it takes.
_PROBE_PER_BYTE = 4e-7
# A large input has this long, and this for each byte, in both programs.
_PATIENT_PROBE, _PATIENT_PER_BYTE = 0.35, 5e-7
_SOLUTION_PROCESSES = 4
_NOT_ASKED = Fault("not asked, since it gave out on smaller inputs", resource="time")


_Processes = ProcessPool | QuickForm | Runner


class Trial(NamedTuple):
    args: Args
    request: bytes
    actual: RawOutcome
    expected: RawOutcome | None  # None when there is no oracle
    # The solution was stopped before it had had all the time that it was due.
    was_cut_short: bool = False


class FastOracle(NamedTuple):
    """A fast oracle, which is asked in the brute force's place about requests of this size and over."""

    target: Target
    from_bytes: int


class ProgramPair:
    def __init__(self, backend: Backend, spec: Spec, trust_code: bool, watch: Callable[[], None]) -> None:
        self._spec = spec
        self._encode = wire.encoder([domains.TEXT] if spec.calling.stdin else spec.allowed.domains)
        self._beyond_the_oracle: set[int] = set()
        self._backend = backend
        self._trust_code = trust_code
        self._watch = watch
        self.solution = self._interaction() if spec.tools.interactor else self._runner(spec.solution)
        self.oracle = spec.reference and self._runner(spec.reference)
        self._code = self.solution.code
        self._runners = [runner for runner in (self.oracle, self.solution) if runner]
        self._pools: dict[object, ProcessPool] = {
            runner: ProcessPool(backend, runner, watch) for runner in self._runners if isinstance(runner, Runner)
        }
        # Elsewhere a batch that is not needed after all would be paid for, or would take long.
        self._can_send_ahead = isinstance(backend, Jailing) and self.solution in self._pools and not spec.calling.stdin
        self._quick: dict[object, QuickForm] = {}
        self._size_limit = OracleSizeLimit()
        self._fast_oracle: Runner | None = None
        self._fast_oracle_from = math.inf
        self._answered_after_all: set[int] = set()
        self._plain_interaction: Interaction | None = None
        self._limit = spec.time_limit
        self._probes = dict.fromkeys(self._runners, _SHORTEST_PROBE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        others = self._plain_interaction, self._fast_oracle
        for process in filter(None, (*self._pools.values(), *self._quick.values(), *self._runners, *others)):
            process.close()

    def encode(self, args: Args) -> bytes:
        [request] = self._encode([self._spec.arguments(args)])
        if self._spec.oracle_range and not self._spec.oracle_range.contains(args):
            self._beyond_the_oracle.add(hash(request))
        return request

    def encode_all(self, inputs: Sequence[Args]) -> list[bytes]:
        return (
            list(map(self.encode, inputs))
            if self._spec.calling.stdin or self._spec.oracle_range
            else self._encode(inputs)
        )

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
        stopwatch = Stopwatch()
        request = self.encode(smallest)
        asked = self._runners if self.is_for_the_oracle(request) else [self.solution]
        calls = {runner: runner.submit([request], self._limit) for runner in asked}
        for runner, call in calls.items():
            if not isinstance(next(call), Fault):
                needed = _PROBE_MARGIN * stopwatch.seconds
                self._probes[runner] = min(self._limit, max(_SHORTEST_PROBE, needed))
            else:
                stopwatch = Stopwatch()

    def spread(self, *, solution_too: bool) -> None:
        """Spreads the calls over more processes, where the search is waiting for a program.

        A function may keep state between calls, so the number of the solution's never depends on the machine.
        """
        for runner, pool in self._pools.items():
            if runner is self.oracle or self._spec.calling.stdin:
                pool.widen_if_awaited()
            elif solution_too:
                pool.widen_to(_SOLUTION_PROCESSES)
        for form in self._quick.values():
            form.pool.widen_if_awaited()

    @property
    def is_slow_function(self) -> bool:
        pool = self._pools.get(self.solution)
        return bool(pool and pool.has_slow_calls and not self._spec.calling.stdin)

    @property
    def is_slow_to_speed_up(self) -> bool:
        """A compiled program's quick form needs another build, or another JVM."""
        return any(runner.code.quick and runner.code.build for runner in self._runners)

    def build_quick_forms(self) -> None:
        forms = (runner.code.quick for runner in self._runners if isinstance(self._backend, Jailing))
        builds = [form.build for form in forms if form and form.build]
        for build in builds:
            build.begin(self._backend)
        for build in builds:
            with suppress(InvalidInput):  # The usual form then stays in use.
                build.program(self._backend, self._watch)

    def speed_up(self, passed: Sequence[Trial]) -> bool:
        """From now on the search may use each program's quick form, if that repeats its answers in these trials.

        Returns whether all have one.
        """
        forms = {
            runner: QuickForm(self._backend, pool, self._watch, is_tested=runner is self.solution)
            for runner, pool in self._pools.items()
            if pool.runners[0].code.quick and isinstance(self._backend, Jailing)
        }
        self._quick = dict(forms)  # so that they are closed, whatever happens below
        for runner, form in forms.items():
            outcomes = ((trial.request, trial.expected if runner is self.oracle else trial.actual) for trial in passed)
            answers = {request: outcome for request, outcome in outcomes if outcome and is_answer(outcome)}
            if not (answers and form.repeats(answers, self._limit)):
                self._quick.pop(runner).close()
        return len(self._quick) == len(self._runners)

    def was_costly(self, trial: Trial, *, is_large: bool) -> bool:
        """Says whether a call ran out of something or took its process with it, as a plain program's crash does not."""
        calls = [(self.solution, trial.actual), (None if is_large else self.oracle, trial.expected)]
        return any(
            isinstance(outcome, Fault) and (outcome.resource or runner.code.plain or not self._spec.calling.stdin)
            for runner, outcome in calls
            if runner
        )

    def second_look(self, trial: Trial, *, is_large: bool) -> Trial:
        """Returns the trial with the usual forms' outcomes in place of any that a quick form gave."""
        size = len(trial.request)
        least = _least_seconds(size) if is_large else 0
        actual, expected = trial.actual, trial.expected
        if form := self._quick.get(self.solution):
            actual = next(form.second_look.submit([trial.request], self._solutions_probe(size, least)))
        if (form := self._quick.get(self.oracle)) and is_answer(expected) and size < self._fast_oracle_from:
            expected = next(form.second_look.submit([trial.request], self._limit))
        return trial._replace(actual=actual, expected=expected)

    def use_fast_oracle(self, fast_oracle: FastOracle | None) -> None:
        if self._fast_oracle:
            self._fast_oracle.close()
        self._fast_oracle, self._fast_oracle_from = (
            (self._runner(fast_oracle.target), fast_oracle.from_bytes) if fast_oracle else (None, math.inf)
        )
        self._size_limit = OracleSizeLimit()

    def rests_on_fast_oracle(self, request: bytes) -> bool:
        return len(request) >= self._fast_oracle_from and hash(request) not in self._answered_after_all

    def probe(
        self, requests: Sequence[bytes], *, is_large: bool = False, is_patient: bool = False, quickly: bool = False
    ) -> Iterator[tuple[RawOutcome, RawOutcome | None]]:
        """Both start at once; each pair is (the solution's, the oracle's).

        Large requests get more time, but an oracle that keeps giving out on their like is no longer asked.
        With `quickly`, a failure needs a `second_look`.
        """
        size = max(map(len, requests), default=0)
        least = _least_seconds(size) if is_large or is_patient else 0
        pools: Mapping[object, _Processes] = {**self._pools, **self._quick} if quickly else self._pools
        actual = pools.get(self.solution, self.solution).submit(requests, self._solutions_probe(size, least))
        if not self.oracle:
            return zip(actual, repeat(None), strict=False)
        if is_large and self._size_limit.is_beyond(size):
            return zip(
                actual, (_NOT_ASKED if self.is_for_the_oracle(request) else None for request in requests), strict=False
            )
        answers = self._answers(pools[self.oracle], requests, min(max(least, self._probes[self.oracle]), self._limit))
        return zip(
            actual, (self._size_limit.noted(size, answer) for answer in answers) if is_large else answers, strict=False
        )

    def send_ahead(self, requests: Sequence[bytes]) -> None:
        """Sends the small requests that `probe` will most likely get next, so that neither program stands idle."""
        if self._can_send_ahead:
            size = max(map(len, requests), default=0)
            self._pools[self.solution].send_ahead(requests, self._solutions_probe(size))
            if self.oracle and self._oracle_takes_all(size):
                self._pools[self.oracle].send_ahead(requests, min(self._probes[self.oracle], self._limit))

    def _solutions_probe(self, size: int, least: float = 0) -> float:
        return min(max(least, self._probes[self.solution] + _PROBE_PER_BYTE * size), self._limit)

    def _oracle_takes_all(self, size: int) -> bool:
        return not self._beyond_the_oracle and size < self._fast_oracle_from

    def _answers(self, oracle: _Processes, requests: Sequence[bytes], seconds: float) -> Iterator[RawOutcome | None]:
        if self._oracle_takes_all(max(map(len, requests), default=0)):
            return oracle.submit(requests, seconds)
        whose = [
            None
            if not self.is_for_the_oracle(request)
            else self._fast_oracle
            if len(request) >= self._fast_oracle_from
            else oracle
            for request in requests
        ]
        streams = {
            asked: asked.submit(
                [request for request, its in zip(requests, whose, strict=True) if its is asked], seconds
            )
            for asked in filter(None, set(whose))
        }
        return (next(streams[asked]) if asked else None for asked in whose)

    def ask_oracle(self, requests: Sequence[bytes], *, at_length: bool = False) -> Iterator[RawOutcome]:
        assert self.oracle
        return self.oracle.submit(requests, self._limit if at_length else self._probes[self.oracle])

    def oracle_accepts(self, args: Args) -> bool:
        """With no oracle, nothing rejects an input."""
        request = self.encode(args)
        return not self.is_for_the_oracle(request) or is_answer(next(self.ask_oracle([request])))

    def alone(
        self,
        args: Args,
        earlier: Sequence[bytes] = (),
        slow_oracle: Fault | None = None,
        *,
        was_slow: bool = False,
        most_seconds: float = math.inf,
    ) -> Trial:
        """Makes one call in fresh processes, with the whole time limit. Only the solution makes the `earlier` calls.

        `slow_oracle` is how the oracle gave out before. It stands if the solution answers, which saves the wait.
        """
        request, spec = self.encode(args), self._spec
        due = margins.seconds_due(spec, args, is_oracle_slow=_ran_out_of_time(slow_oracle))
        with ExitStack() as stack:
            oracle = self.oracle if self.is_for_the_oracle(request) else None
            oracles_seconds = min(self._limit, most_seconds)
            expected = oracle and stack.enter_context(self._fresh(oracle.code)).submit([request], oracles_seconds)
            plain_only = was_slow and not spec.is_example_sized(args)
            actual = self.replay([*earlier, request], min(due, most_seconds), plain_only=plain_only)
            if _resource(actual) == "memory" and not (spec.memory_limit_is_stated or spec.is_example_sized(args)):
                actual = self._with_more_memory([*earlier, request], min(due, most_seconds))
            answer = slow_oracle if slow_oracle and is_answer(actual) else next(expected) if expected else None
            trial = Trial(args, request, actual, answer)
        if self._fast_oracle and len(request) >= self._fast_oracle_from:
            if not gave_out(answer):
                self._answered_after_all.add(hash(request))
            elif is_answer(actual):  # Only the brute force can say that an input which kills the solution is legal.
                self._answered_after_all.discard(hash(request))
                with self._fresh(self._fast_oracle.code) as fast_oracle:
                    return trial._replace(expected=next(fast_oracle.submit([request], margins.WIDE * self._limit)))
        if not _ran_out_of_time(actual):
            return trial
        longer = margins.seconds_due(spec, args, is_oracle_slow=_ran_out_of_time(trial.expected))
        if due < longer <= most_seconds - due:
            return trial._replace(actual=self.replay([request], longer, plain_only=True))
        return trial._replace(was_cut_short=due > most_seconds or longer > due)

    def replay(self, requests: Sequence[bytes], seconds: float = 0, *, plain_only: bool = False) -> RawOutcome:
        """Returns the solution's outcome on the last of these calls, all made in one fresh process.

        What runs out under a sanitizer counts only if it runs out in the plain build too.
        """
        plain, seconds = self._code.plain, seconds or self._limit
        if plain and not plain_only:
            last = self._last_outcome(requests, self._code, min(seconds, self._limit))
            if is_answer(last) or not (isinstance(fault := read(last), Fault) and fault.resource):
                return last
        return self._last_outcome(requests, plain or self._code, seconds)

    def _with_more_memory(self, requests: Sequence[bytes], seconds: float) -> RawOutcome:
        roomy = replace(self._spec, memory_limit_mib=margins.WIDE * self._spec.memory_limit_mib)
        code = harnessing.harness(roomy.solution, roomy, self._trust_code)
        return self._last_outcome(requests, code.plain or code, seconds)

    def _last_outcome(self, requests: Sequence[bytes], code: Harnessed, seconds: float) -> RawOutcome:
        if isinstance(self.solution, Runner):
            with self._fresh(code) as runner:
                *_, last = runner.submit(requests, seconds)
            return last
        if code is not self._code and not self._plain_interaction:
            self._plain_interaction = self._interaction(plain=True)
        # Each dialogue has fresh processes as it is.
        interaction = self._plain_interaction if code is not self._code and self._plain_interaction else self.solution
        return next(interaction.submit(requests[-1:], seconds))

    def _runner(self, target: Target) -> Runner:
        return Runner(self._backend, harnessing.harness(target, self._spec, self._trust_code), self._watch)

    def _interaction(self, *, plain: bool = False) -> "Interaction":
        from counterexample_orchestrator.execution.interaction import Interaction

        spec = self._spec
        assert spec.tools.interactor
        terms = self._trust_code, self._watch, spec.tools.max_queries
        return Interaction(self._backend, spec.solution, spec.tools.interactor, spec, *terms, plain)

    def calls_before(self, request: bytes) -> list[bytes]:
        """Returns what the solution's process had been asked when it was last asked this."""
        pool = self._pools.get(self.solution)
        histories = (runner.history for runner in (pool.runners if pool else [self.solution]))
        history = next((calls for calls in histories if request in calls), [request])
        return history[: len(history) - 1 - history[::-1].index(request)]

    def _fresh(self, code: Harnessed) -> Runner:
        return Runner(self._backend, code, self._watch, patient=True)


def _least_seconds(size: int) -> float:
    return _PATIENT_PROBE + _PATIENT_PER_BYTE * size


def gave_out(raw: RawOutcome | None) -> bool:
    return bool(_resource(raw))


def _resource(raw: RawOutcome | None) -> str | None:
    """Returns what the call ran out of, if anything."""
    return fault.resource if raw and not is_answer(raw) and isinstance(fault := read(raw), Fault) else None


def _ran_out_of_time(raw: RawOutcome | None) -> bool:
    return isinstance(raw, Fault) and raw.resource == "time"
