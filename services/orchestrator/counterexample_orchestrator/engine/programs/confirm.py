"""From a failure to a claim, a suspect, a note or nothing: confirm alone, shrink, confirm again."""

from collections.abc import Callable
from math import inf

from counterexample.v1.events_pb2 import STEP_CONFIRMING, STEP_SEARCHING, STEP_SHRINKING
from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.engine.programs import notes, order_dependence
from counterexample_orchestrator.engine.programs.context import Claim, SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.shrink_runner import ShrinkRunner
from counterexample_orchestrator.engine.programs.timing import Timing
from counterexample_orchestrator.execution.outcomes import Fault, is_answer
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.values import Args

# Past the budget.
_SHRINK_SECONDS = {Standing.COUNTEREXAMPLE: 5, Standing.SUSPECT: 2, Standing.NOTE: 0}
_MOST_NOTES = 5
_TOO_LARGE_FOR_A_BRUTE_FORCE = 20_000  # bytes
_MOST_UNREPEATABLE = 3
_FAR_SMALLER = 8


class Investigator:
    def __init__(
        self, context: SearchContext, timing: Timing | None = None, on_pass: Callable[[Trial], None] = lambda _: None
    ) -> None:
        """`on_pass` is given each suspect that passed alone."""
        self._on_pass = on_pass
        self._context = context
        self._timing = timing
        self._noted: set[tuple[object, ...]] = set()
        self.unrepeatable = 0
        # The confirmed failure that is likeliest to be legal, of those that are not known to be.
        self.suspect: Failure | None = None

    def is_worth_it(self, failure: Failure) -> bool:
        """One note or suspect is enough for each way of failing."""
        noted = sum(standing == failure.standing for *_, standing in self._noted)
        return not failure.doubt or (noted < _MOST_NOTES and _topic(failure) not in self._noted)

    def investigate(self, failure: Failure) -> Claim | None:
        """A failure that was seen is followed up whatever is left of the budget, unless its size is unstated."""
        with self._context.budget.overtime(0 if failure.is_note and failure.kind == "timeout" else inf):
            validated = self._validated(failure)
            return self._settle(validated) if validated else None

    def _validated(self, failure: Failure) -> Failure | None:
        """A model's oracles check their input themselves, so beside them only a doubt calls for a validator."""
        context = self._context
        is_beyond_doubt = context.spec.statement.is_read_whole and not failure.doubt
        if failure.is_note or (is_beyond_doubt and context.spec.oracle_is_proposed):
            return failure
        with context.budget.paused():
            is_new = context.judge.legality.ask_for_a_validator()
        return context.judge.examine(failure.trial) if is_new else failure

    def _settle(self, suspect: Failure) -> Claim | None:
        claim = self._investigate(suspect)
        if not claim or self._survives_second_opinions(claim):
            return claim
        # Shrinking may have slid from the solution's bug to the first oracle's. Now the panel judges each step.
        still_suspect = suspect.trial != claim.failure.trial and self._context.judge.examine(suspect.trial)
        claim = self._investigate(still_suspect) if still_suspect and self.is_worth_it(still_suspect) else None
        if claim and self._survives_second_opinions(claim):
            return claim
        self._context.reporter.step(STEP_SEARCHING)
        return None

    def _survives_second_opinions(self, claim: Claim) -> bool:
        judge, trial = self._context.judge, claim.failure.trial
        if not judge.opinions:
            return True
        is_stated, is_wrong_answer = trial.request in judge.stated_answers, claim.failure.kind == "wrong_answer"
        with self._context.budget.paused():
            if not judge.is_backed(claim.failure):
                judge.opinions.fast_oracle = None
                self._context.pair.use_fast_oracle(None)
                return False
            needs_oracle = not (
                is_stated or (is_wrong_answer and self._context.pair.rests_on_fast_oracle(trial.request))
            )
            judge.opinions.request(needs_oracle, is_wrong_answer)
        if is_wrong_answer:
            again = judge.examine(trial)
            if again and again.standing == Standing.SUSPECT:
                self._keep(again)
            return bool(again and not again.doubt)
        return is_stated or judge.opinions.admits(self._context.spec, trial.args)

    def _investigate(self, suspect: Failure) -> Claim | None:
        context = self._context
        history = context.pair.calls_before(suspect.trial.request)
        context.reporter.suspect(context.spec.call_text(suspect.args))
        context.reporter.step(STEP_CONFIRMING)
        stopwatch = Stopwatch()
        confirmed = self._confirm(suspect)
        if confirmed:
            claim = self._minimise(confirmed)
        elif suspect.doubt or suspect.resource:
            self._noted.update([_topic(suspect)] if suspect.doubt and suspect.kind != "timeout" else [])
            if self._timing and suspect.kind == "timeout" and not suspect.doubt:
                self._timing.note_close_call(suspect.args, stopwatch.seconds)
            claim = None
        else:
            claim = self._look_at_order(suspect, history)
        if not claim:
            context.reporter.step(STEP_SEARCHING)
        return claim

    def _confirm(self, suspect: Failure) -> Failure | None:
        context = self._context
        expected = suspect.trial.expected
        is_hopeless = len(suspect.trial.request) > _TOO_LARGE_FOR_A_BRUTE_FORCE
        was_by_fast_oracle = context.pair.rests_on_fast_oracle(suspect.trial.request)
        slow_oracle = expected if isinstance(expected, Fault) and is_hopeless else None
        trial = context.pair.alone(suspect.args, slow_oracle=slow_oracle, was_slow=suspect.resource == "time")
        if not was_by_fast_oracle:
            reference.check_steady(context.spec, context.pair, context.judge, trial, suspect.trial.expected)
        failure = context.judge.examine(trial)
        if not failure and suspect.resource and is_answer(trial.actual):
            self._on_pass(trial)
        return failure

    def _minimise(self, confirmed: Failure) -> Claim | None:
        context = self._context
        context.reporter.step(STEP_SHRINKING)
        if self._timing and confirmed.kind == "timeout" and not confirmed.doubt:
            with context.budget.overtime():
                growth = self._timing.growth(confirmed.args)
            if growth:  # a smaller input would only break the limit by less
                return Claim(confirmed, trail=(confirmed.args,), growth=growth)
        runner = ShrinkRunner(context, confirmed)
        with context.budget.overtime(_SHRINK_SECONDS[confirmed.standing]):
            runner.run()
        context.reporter.step(STEP_CONFIRMING)
        with context.budget.overtime():
            failure = self._simplest_confirmed(runner.trail)
        if failure.doubt:
            if not failure.is_note:
                self._keep(failure)
            elif _topic(failure) not in self._noted:
                context.reporter.note(notes.doubted(context.spec, failure))
            self._noted |= {_topic(confirmed), _topic(failure)}
            return None
        if runner.cut_short and not (failure.resource and failure is confirmed):
            context.reporter.note("The budget cut shrinking short, so a simpler input may fail too.")
        return Claim(failure, trail=tuple(each.args for each in runner.trail))

    def _keep(self, suspect: Failure) -> None:
        spec = self._context.spec

        def unlikeliness(failure: Failure) -> tuple[bool, bool, int]:
            is_example = spec.is_an_example(failure.args)
            return not is_example, not spec.fair.contains(failure.args), len(failure.trial.request)

        self._noted.add(_topic(suspect))
        self.suspect = min(self.suspect or suspect, suspect, key=unlikeliness)

    def _simplest_confirmed(self, trail: list[Failure]) -> Failure:
        start, last = trail[0], trail[-1]
        if start.resource and not self._context.spec.is_example_sized(last.args):
            # It has only shrunk to where the resource barely runs out, which would not repeat on another machine.
            # A hang is different: it was shrunk under a far shorter limit than it must now break.
            is_far_smaller = (
                _FAR_SMALLER * len(last.trial.request) < len(start.trial.request) or len(last.trial.request) < 1000
            )
            candidates = [last] if start.resource == "time" and not last.is_note and is_far_smaller else []
            candidates = candidates if start.resource == "time" or start.is_note else self._levelled(start)
        else:
            candidates = [last, trail[len(trail) // 2]]
        for candidate in {each.trial.request: each for each in candidates if each is not start}.values():
            failure = self._confirm(candidate)
            if failure and failure.signature == start.signature and failure.standing <= start.standing:
                return failure
        return start

    def _levelled(self, start: Failure) -> list[Failure]:
        """As long, and of one value, which is far easier to read and to type."""
        context = self._context
        level = (each[:1] * len(each) if type(each) in (list, str) else each for each in start.args)
        args = fit(tuple(level), context.spec.narrowest_space(start.args))
        if args is None or "…" not in context.spec.call_text(start.args):
            return []
        return [start._replace(trial=start.trial._replace(args=args, request=context.pair.encode(args), expected=None))]

    def _look_at_order(self, suspect: Failure, history: list[bytes]) -> Claim | None:
        context = self._context
        if self.unrepeatable >= _MOST_UNREPEATABLE:
            return None
        claim = order_dependence.explain(context, suspect, history)
        doubtful = next((args for args in claim.earlier if not self._is_legal(args)), None) if claim else None
        if claim and doubtful is None:
            return claim
        if not self.unrepeatable:
            context.reporter.note(
                notes.after_doubtful_calls(context.spec, claim.failure, context.spec.call_text(doubtful))
                if claim and doubtful is not None
                else notes.unrepeatable(context.spec, suspect)
            )
        self.unrepeatable += 1
        return None

    def _is_legal(self, args: Args) -> bool:
        context = self._context
        is_legal = context.judge.legality.of(context.spec, args, context.pair.encode(args))
        is_read = context.spec.statement.is_read_whole and context.spec.fair.contains(args)
        return context.pair.oracle_accepts(args) and (is_read if is_legal is None else is_legal)


def _topic(failure: Failure) -> tuple[object, ...]:
    return *failure.signature, failure.doubt, failure.standing
