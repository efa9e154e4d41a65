"""The search over inputs that are generated from a function's types, by the same families as in an attack."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from counterexample_orchestrator.engine import loop
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.confirm import PROBE, Failure, Inputs
from counterexample_orchestrator.jobs.review.comparing.function_pair import CallResults, Difference
from counterexample_orchestrator.jobs.review.comparing.results import Outcome
from counterexample_orchestrator.jobs.review.comparing.search import Search, SearchTerms, is_compared, is_judged
from counterexample_orchestrator.jobs.review.jails import CallLimits
from counterexample_orchestrator.languages.surveys import Trace
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.feedback import Probes
from counterexample_orchestrator.search.lanes import Batch, Family
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

_LONGEST_LIST = 150
# An example that cannot be shrunk waits this long for an input that can.
_INPUTS_FOR_A_SMALLER_ONE = 1500
_TRACE_SLOTS = 512


class GeneratedSearch(Search):
    def __init__(self, spec: Spec, terms: SearchTerms) -> None:
        super().__init__(terms)
        self._spec = spec
        self._seen: set[Texts] = set()
        # A batch ends early when its calls are slow, and these are the inputs that it did not reach.
        self._postponed: dict[Texts, Args | None] = {}
        # These describe the last batch: the inputs that were compared, and whether several hung.
        self._useful: list[Args] = []
        self._was_cut = False

    def _search(self) -> Claim[Failure] | None:
        examples = () if self._spec.allowed.constraints else self.pair.calling.examples
        odd = dict.fromkeys(example.texts for example in examples if example.args is None)
        if fallback := loop.search(self._target, self._try(odd, "examples")):
            most = min(self._allowance.inputs, self.inputs + _INPUTS_FOR_A_SMALLER_ONE)
            self._allowance = self._allowance._replace(inputs=most)
        return super()._search() or fallback

    def _failures(self) -> Generator[Failure, None, None]:
        calling, most = self.pair.calling, self._allowance.inputs
        if not calling.slots:
            self._has_tried_all = True
            yield from self._try({(): ()}, "exhaustive")
            return
        tracer = self._trace if calling.language == "python" else None
        examples = [example.args for example in self._spec.examples]
        plan = Plan(self._spec, examples, self._allowance.seed, probes=Probes(tracer, None, _LONGEST_LIST))
        for batch in self._timed(iter(plan)):
            fresh = {texts: args for args in batch.inputs if (texts := calling.write(args)) not in self._seen}
            plan.credit(batch, len(fresh))
            yield from self._try(dict(list(fresh.items())[: most - self.inputs]), batch.lane.family)
            if fresh:
                plan.reward(batch, len(self._useful), self._useful[:: max(1, len(self._useful) // 20)])
            if self._was_cut:
                plan.rest(batch)
            if self.inputs >= most or (self.inputs and self.seconds > self._allowance.seconds):
                return
        self._ended_early = not self.inputs and plan.is_young and self.seconds > self._allowance.seconds
        while self._postponed and self.inputs < most and self.seconds <= self._allowance.seconds:
            waiting = len(self._postponed)
            yield from self._try(dict(islice(self._postponed.items(), most - self.inputs)), "exhaustive")
            if len(self._postponed) == waiting:
                break
        self._has_tried_all = plan.is_exhausted and not self._postponed

    def _timed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        while self.seconds <= self._allowance.seconds or not self.inputs:
            stopwatch = Stopwatch()
            batch = next(batches, None)
            self.seconds += stopwatch.seconds
            if not batch:
                return
            yield batch
            if self.seconds > 10 * self._allowance.seconds:
                return

    def _try(self, fresh: dict[Texts, Args | None], family: Family) -> Generator[Failure, None, None]:
        """Runs a batch."""
        self._useful, self._was_cut = [], False
        if not fresh:
            return
        stopwatch, calling = Stopwatch(), self.pair.calling
        trials = self.pair.run(list(fresh), self._limits())
        self.seconds += stopwatch.seconds
        self._seen.update(trial.texts for trial in trials)
        self._postponed = {texts: args for texts, args in (self._postponed | fresh).items() if texts not in self._seen}
        self._was_cut = self._count(trials, family) > 1

        def failure_of(trial: CallResults, difference: Difference) -> Failure:
            args = fresh[trial.texts]
            is_example = args is None or any(args == example.args for example in calling.examples)
            return Failure(trial.texts, difference, args, Inputs(self._spec.allowed, calling.write), is_example)

        if self._coverage:
            stopwatch, judged = Stopwatch(), [trial.texts for trial in trials if is_judged(trial)]
            self._coverage.measure(self.pair, judged)
            self.seconds += stopwatch.seconds
        yield from self._failures_among(trials, failure_of)
        self._check_worth(is_over=False)
        useful = (fresh[trial.texts] for trial in trials if is_compared(trial))
        self._useful = [args for args in useful if args is not None]

    def _trace(self, inputs: Sequence[Args]) -> list[Trace | None]:
        pair, traces = self.pair, list[Trace | None]()
        if inputs and self.seconds <= self._allowance.seconds:
            for result in pair.submit(
                pair.function, list(map(pair.calling.write, inputs)), CallLimits(PROBE, 0.2, traced=True)
            )():
                traces.append(None)
                with suppress(TypeError, ValueError, LookupError):
                    steps, *slots = Outcome.read(result[0]).value
                    path = bytearray(b"0" * _TRACE_SLOTS)
                    for slot in slots:
                        path[slot] = ord("1")
                    traces[-1] = Trace(path.decode(), int(steps), {})
        return [*traces, *[None] * len(inputs)][: len(inputs)]
