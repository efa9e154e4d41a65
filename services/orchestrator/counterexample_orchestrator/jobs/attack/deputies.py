"""A model's fast oracle, for inputs that have outgrown the brute force. It is trusted once it agrees on small ones."""

from collections.abc import Iterator

from counterexample.v1.events_pb2 import STEP_SEARCHING, STEP_WRITING_ORACLE, Event
from counterexample.v1.models_pb2 import Proposal
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.outcomes import Answer, Fault
from counterexample_orchestrator.jobs.attack import messages, proposals
from counterexample_orchestrator.jobs.attack.case import Case
from counterexample_orchestrator.jobs.attack.counsel import Counsel
from counterexample_orchestrator.jobs.attack.duel import Deputy
from counterexample_orchestrator.jobs.attack.hunt import Hunt
from counterexample_orchestrator.jobs.attack.proposals import Proposed
from counterexample_orchestrator.models import steps
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.values import Args, Value

AGREEMENTS = 2000

_GATHERING_SECONDS = 30
_SMALL_BYTES = 300


class Deputies:
    def __init__(self, case: Case, counsel: Counsel, seed: int) -> None:
        self._case = case
        self._counsel = counsel
        self._seed = seed
        self._has_tried = False
        self._known: list[tuple[Args, Value]] = []

    def appoint(self, hunt: Hunt) -> None:
        """Once, when the brute force has given out on an input that could be claimed."""
        case, panel = self._case, self._counsel.authors.panel
        fair = (
            each
            for each in hunt.unchecked
            if case.spec.size_is_allowed(each.args) and case.spec.fair.contains(each.args)
        )
        # One call is kept for the second opinion, without which nothing is claimed.
        if self._has_tried or panel.vacancy or self._counsel.asker.calls_left < 2 or not (outgrown := list(fair)):
            return
        self._has_tried = True
        with case.budget.paused():
            if first := self._written(steps.FAST_ORACLE):
                first.close()  # the duel starts its own
                panel.deputy = Deputy(
                    first.target, min(hunt.least_unchecked_bytes, *(len(each.request) for each in outgrown))
                )
                panel.seat_second_deputy = lambda: self._written(steps.SECOND_FAST_ORACLE)
                case.duel.appoint(panel.deputy)
        if panel.deputy:
            hunt.try_again(outgrown)

    def _written(self, step: steps.Step) -> Proposed | None:
        case, brief = self._case, self._counsel.brief
        case.reporter.step(STEP_WRITING_ORACLE)
        try:
            self._known = self._known or list(self._answered_by_the_brute_force())
            if len(self._known) < AGREEMENTS:
                raise NoAnswer(f"the brute force answered only {len(self._known):,} inputs to test one on")
            prompt = brief.fast_oracle(second=step is steps.SECOND_FAST_ORACLE)
            written = self._counsel.asker.open(step, brief.problem, prompt).conclude(
                lambda reply: self._vetted(reply, step)
            )
        except (NoAnswer, MissingRecording) as error:
            case.reporter.setback("Answers on inputs too large for the brute force could not be checked", str(error))
            return None
        finally:
            case.reporter.step(STEP_SEARCHING)
        case.reporter.record(Event(accepted=Proposal(step=step.name, source=messages.text(written.target.file.text))))
        return written

    def _vetted(self, reply: str, step: steps.Step) -> Proposed:
        case, spec, panel = self._case, self._case.spec, self._counsel.authors.panel
        workshop = self._counsel.authors.workshop
        written = workshop.load(reply, step.name, self._counsel.brief.function, len(spec.argument_names), spec)
        proposals.refuse_constant(written)
        for (args, known), outcome in zip(
            self._known, written.call_all([args for args, _ in self._known]), strict=True
        ):
            if isinstance(outcome, Fault):
                flaw = f"fails ({outcome})"
            elif case.judge.differ(known, outcome.value) and not panel.allows(args, outcome.value, known):
                flaw = f"gives {spec.value_text(outcome.value)}"
            else:
                continue
            written.close()
            raise Flawed(f"{spec.call_text(args)} should be {spec.value_text(known)}, but the oracle {flaw}")
        return written

    def _answered_by_the_brute_force(self) -> Iterator[tuple[Args, Value]]:
        case, seen, count = self._case, set[bytes](), 0
        stopwatch = Stopwatch()
        plan = Plan(case.spec, [], self._seed, skipped=("growth",))
        for batch in plan:
            case.reporter.watch()
            encoded = ((case.duel.encode(args), args) for args in batch.inputs if case.spec.fair.contains(args))
            fresh = {request: args for request, args in encoded if len(request) <= _SMALL_BYTES and request not in seen}
            asked = [
                request
                for request in fresh
                if case.duel.is_for_the_oracle(request) and request not in case.tally.barred
            ]
            seen.update(fresh)
            plan.credit(batch, len(fresh))
            for request, raw in zip(asked, case.duel.ask_oracle(asked), strict=True):
                if isinstance(raw, Fault):
                    plan.rest(batch)
                    break
                if isinstance(answer := outcomes.read(raw), Answer):
                    count += 1
                    yield fresh[request], answer.value
            if count >= AGREEMENTS or stopwatch.seconds > _GATHERING_SECONDS:
                return
