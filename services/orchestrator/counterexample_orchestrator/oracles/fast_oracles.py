"""A model's fast oracle, for inputs that have outgrown the brute force. It is trusted once it agrees on small ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from counterexample.v1.events_pb2 import STEP_SEARCHING, STEP_WRITING_ORACLE
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.oracles.model_programs import LoadedProgram
from counterexample_orchestrator.oracles.program_pair import FastOracle, ProgramPair, Trial
from counterexample_orchestrator.oracles.second_opinions import SecondOpinions
from counterexample_orchestrator.oracles.writer import OracleWriter
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value

_AGREEMENTS = 2000
_GATHERING_SECONDS = 30
_SMALL_BYTES = 300


@dataclass(kw_only=True)
class FastOracles:
    spec: Spec
    pair: ProgramPair
    writer: OracleWriter
    opinions: SecondOpinions
    reporter: Reporter
    # These requests are never to be run.
    barred: set[bytes]
    seed: int
    _has_tried: bool = False
    _known: list[tuple[Args, Value]] = field(default_factory=list)

    def outgrown(self, unchecked: Sequence[Trial]) -> list[Trial]:
        """Returns the calls that are worth a fast oracle: the brute force gave out, and they could be claimed."""
        # One call is kept for the second opinion, without which nothing is claimed.
        if self._has_tried or self.opinions.missing or self.writer.asker.calls_left < 2:
            return []
        spec = self.spec
        return [
            trial for trial in unchecked if spec.size_is_allowed(trial.args) and spec.claimable.contains(trial.args)
        ]

    def request(self, from_bytes: int) -> bool:
        """Has one written for requests of this size and over, and returns whether it is now in use."""
        self._has_tried = True
        if not (first := self._write(second=False)):
            return False
        first.close()  # The pair starts its own process.
        fast_oracle = FastOracle(first.target, from_bytes)
        self.opinions.use_fast_oracle(fast_oracle, lambda: self._write(second=True))
        self.pair.use_fast_oracle(fast_oracle)
        return True

    def _write(self, *, second: bool) -> LoadedProgram | None:
        self.reporter.step(STEP_WRITING_ORACLE)
        try:
            self._known = self._known or list(self._answered_by_the_brute_force())
            if len(self._known) < _AGREEMENTS:
                raise NoAnswer(f"the brute force answered only {len(self._known):,} inputs to test one on")
            return self.writer.fast_oracle(self.spec, self.opinions.allows, self._known, second)
        except (NoAnswer, MissingRecording) as error:
            self.reporter.setback("Answers on inputs too large for the brute force could not be checked", str(error))
            return None
        finally:
            self.reporter.step(STEP_SEARCHING)

    def _answered_by_the_brute_force(self) -> Iterator[tuple[Args, Value]]:
        pair, seen, count = self.pair, set[bytes](), 0
        stopwatch = Stopwatch()
        plan = Plan(self.spec, [], self.seed, skipped=("growth",))
        for batch in plan:
            self.reporter.watch()
            encoded = ((pair.encode(args), args) for args in batch.inputs if self.spec.claimable.contains(args))
            fresh = {request: args for request, args in encoded if len(request) <= _SMALL_BYTES and request not in seen}
            asked = [request for request in fresh if pair.is_for_the_oracle(request) and request not in self.barred]
            seen.update(fresh)
            plan.credit(batch, len(fresh))
            for request, raw in zip(asked, pair.ask_oracle(asked), strict=True):
                if isinstance(raw, Fault):
                    plan.rest(batch)
                    break
                if isinstance(answer := outcomes.read(raw), Answer):
                    count += 1
                    yield fresh[request], answer.value
            if count >= _AGREEMENTS or stopwatch.seconds > _GATHERING_SECONDS:
                return
