"""A model's fast oracle, for inputs that have outgrown the brute force. It is trusted once it agrees on small ones."""

from collections.abc import Iterator

from counterexample.v1.events_pb2 import STEP_SEARCHING, STEP_WRITING_ORACLE, Event
from counterexample.v1.models_pb2 import Proposal
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.search import ProgramSearch
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.outcomes import Answer, Fault
from counterexample_orchestrator.jobs.attack.model_steps import ModelSteps
from counterexample_orchestrator.models import steps
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles import model_programs
from counterexample_orchestrator.oracles.model_programs import LoadedProgram
from counterexample_orchestrator.oracles.program_pair import FastOracle
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.values import Args, Value

AGREEMENTS = 2000

_GATHERING_SECONDS = 30
_SMALL_BYTES = 300


class FastOracles:
    def __init__(self, context: SearchContext, model_steps: ModelSteps, seed: int) -> None:
        self._context = context
        self._model_steps = model_steps
        self._seed = seed
        self._has_tried = False
        self._known: list[tuple[Args, Value]] = []

    def use_fast_oracle(self, search: ProgramSearch) -> None:
        """Once, when the brute force has given out on an input that could be claimed."""
        context, opinions = self._context, self._model_steps.writer.opinions
        fair = (
            each
            for each in search.unchecked
            if context.spec.size_is_allowed(each.args) and context.spec.fair.contains(each.args)
        )
        # One call is kept for the second opinion, without which nothing is claimed.
        if (
            self._has_tried
            or opinions.missing
            or self._model_steps.asker.calls_left < 2
            or not (outgrown := list(fair))
        ):
            return
        self._has_tried = True
        with context.budget.paused():
            if first := self._written(steps.FAST_ORACLE):
                first.close()  # the duel starts its own
                opinions.fast_oracle = FastOracle(
                    first.target, min(search.least_unchecked_bytes, *(len(each.request) for each in outgrown))
                )
                opinions.seat_second_deputy = lambda: self._written(steps.SECOND_FAST_ORACLE)
                context.pair.use_fast_oracle(opinions.fast_oracle)
        if opinions.fast_oracle:
            search.try_again(outgrown)

    def _written(self, step: steps.Step) -> LoadedProgram | None:
        context, prompts = self._context, self._model_steps.prompts
        context.reporter.step(STEP_WRITING_ORACLE)
        try:
            self._known = self._known or list(self._answered_by_the_brute_force())
            if len(self._known) < AGREEMENTS:
                raise NoAnswer(f"the brute force answered only {len(self._known):,} inputs to test one on")
            prompt = prompts.fast_oracle(second=step is steps.SECOND_FAST_ORACLE)
            written = self._model_steps.asker.open(step, prompts.problem, prompt).conclude(
                lambda reply: self._vetted(reply, step)
            )
        except (NoAnswer, MissingRecording) as error:
            context.reporter.setback("Answers on inputs too large for the brute force could not be checked", str(error))
            return None
        finally:
            context.reporter.step(STEP_SEARCHING)
        context.reporter.record(
            Event(accepted=Proposal(step=step.name, source=messages.text(written.target.file.text)))
        )
        return written

    def _vetted(self, reply: str, step: steps.Step) -> LoadedProgram:
        context, spec, opinions = self._context, self._context.spec, self._model_steps.writer.opinions
        loader = self._model_steps.writer.loader
        written = loader.load(reply, step.name, self._model_steps.prompts.function, len(spec.argument_names), spec)
        model_programs.refuse_constant(written)
        for (args, known), outcome in zip(
            self._known, written.call_all([args for args, _ in self._known]), strict=True
        ):
            if isinstance(outcome, Fault):
                flaw = f"fails ({outcome})"
            elif context.judge.differ(known, outcome.value) and not opinions.allows(args, outcome.value, known):
                flaw = f"gives {spec.value_text(outcome.value)}"
            else:
                continue
            written.close()
            raise Flawed(f"{spec.call_text(args)} should be {spec.value_text(known)}, but the oracle {flaw}")
        return written

    def _answered_by_the_brute_force(self) -> Iterator[tuple[Args, Value]]:
        context, seen, count = self._context, set[bytes](), 0
        stopwatch = Stopwatch()
        plan = Plan(context.spec, [], self._seed, skipped=("growth",))
        for batch in plan:
            context.reporter.watch()
            encoded = ((context.pair.encode(args), args) for args in batch.inputs if context.spec.fair.contains(args))
            fresh = {request: args for request, args in encoded if len(request) <= _SMALL_BYTES and request not in seen}
            asked = [
                request
                for request in fresh
                if context.pair.is_for_the_oracle(request) and request not in context.counts.barred
            ]
            seen.update(fresh)
            plan.credit(batch, len(fresh))
            for request, raw in zip(asked, context.pair.ask_oracle(asked), strict=True):
                if isinstance(raw, Fault):
                    plan.rest(batch)
                    break
                if isinstance(answer := outcomes.read(raw), Answer):
                    count += 1
                    yield fresh[request], answer.value
            if count >= AGREEMENTS or stopwatch.seconds > _GATHERING_SECONDS:
                return
