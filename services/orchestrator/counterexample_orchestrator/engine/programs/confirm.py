"""A program as the loop's target. Each failure becomes a claim, a suspect, a note or nothing."""

from collections.abc import Callable, Iterator
from math import inf

from counterexample.v1.events_pb2 import STEP_CONFIRMING, STEP_SEARCHING, STEP_SHRINKING
from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.engine.loop import Claim, Trail
from counterexample_orchestrator.engine.programs import notes, order_dependence
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.engine.programs.shrink_runner import ShrinkRunner
from counterexample_orchestrator.engine.programs.timing import Slowness, Timing, regrown
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import is_answer
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.spec.values import Args

# Past the budget.
_SHRINK_SECONDS = {Standing.COUNTEREXAMPLE: 5, Standing.SUSPECT: 2, Standing.NOTE: 0}
_MOST_NOTES = 5
_TOO_LARGE_FOR_A_BRUTE_FORCE = 20_000  # bytes
_MOST_UNREPEATABLE = 3
_FAR_SMALLER = 8
_SHORTEST_CONFIRMATION, _STARTING_SECONDS = 0.1, 0.5


class ProgramTarget:
    def __init__(self, context: SearchContext, timing: Timing | None, on_slow_pass: Callable[[Trial], None]) -> None:
        """`on_slow_pass` is given each call that overran the search's short limit, and then passed alone."""
        self.unrepeatable = 0
        # This is the confirmed failure that is likeliest to be legal, of those that are not known to be.
        self.suspect: Failure | None = None
        self._context = context
        self._timing = timing
        self._on_slow_pass = on_slow_pass
        # These are the sizes in bytes of the largest slow call that passed, and of the largest that had no time to.
        self._largest_slow_pass = self._largest_unconfirmed = 0
        self._noted: set[tuple[object, ...]] = set()
        # These describe the failure in hand.
        self._earlier_calls: list[bytes] = []
        self._slowness: Slowness | None = None
        self._was_cut_short = False
        self._overruled: Trial | None = None

    @property
    def has_unconfirmed_slow_call(self) -> bool:
        return self._largest_unconfirmed > 2 * self._largest_slow_pass

    def is_worth_it(self, failure: Failure) -> bool:
        """One note or suspect is enough for each way of failing, and one suspect in all once the time is up."""
        if not failure.doubt:
            return True
        noted = sum(standing == failure.standing for *_, standing in self._noted)
        is_too_late = self.suspect and not self._context.budget.seconds_left
        return not is_too_late and noted < _MOST_NOTES and _topic(failure) not in self._noted

    def attempts(self, failure: Failure) -> Iterator[Failure]:
        """Yields the failure for the loop, once a validator has seen it, and again if a second opinion calls for that.

        A failure that was seen is followed up whatever is left of the budget, unless its size is unstated.
        """
        context = self._context
        with context.budget.overtime(0 if failure.is_note and failure.kind == "timeout" else inf):
            if not (validated := self._validated(failure)):
                return
            yield validated
            # Shrinking may have slid from the solution's bug to the first oracle's. Now both oracles judge each step.
            has_slid = self._overruled and self._overruled != validated.trial
            if has_slid and (again := context.judge.examine(validated.trial)) and self.is_worth_it(again):
                yield again
            context.reporter.step(STEP_SEARCHING)

    def confirm(self, failure: Failure) -> Failure | None:
        context = self._context
        self._earlier_calls = context.pair.calls_before(failure.trial.request)
        self._slowness, self._was_cut_short, self._overruled = None, False, None
        context.reporter.suspect(context.spec.call_text(failure.args))
        context.reporter.step(STEP_CONFIRMING)
        stopwatch = Stopwatch()
        if confirmed := self._alone(failure, self._seconds_for(failure)):
            return confirmed
        if failure.doubt and failure.kind != "timeout":
            self._noted.add(_topic(failure))
        elif self._timing and failure.kind == "timeout" and not failure.doubt:
            self._timing.note_close_call(failure.args, stopwatch.seconds)
        return None

    def after_earlier_calls(self, failure: Failure) -> Claim[Failure] | None:
        context = self._context
        if failure.doubt or failure.resource or self.unrepeatable >= _MOST_UNREPEATABLE:
            return None
        claim = order_dependence.explain(context, failure, self._earlier_calls)
        doubtful = next((args for args in claim.earlier if not self._is_legal(args)), None) if claim else None
        if claim and doubtful is None:
            return self._upheld(claim)
        if not self.unrepeatable:
            context.reporter.note(
                notes.after_doubtful_calls(context.spec, claim.failure, context.spec.call_text(doubtful))
                if claim and doubtful is not None
                else notes.unrepeatable(context.spec, failure)
            )
        self.unrepeatable += 1
        return None

    def shrink(self, trail: Trail[Failure]) -> list[Failure]:
        context, start = self._context, trail.start
        if start.kind == "timeout" and start.doubt and context.spec.is_an_example(start.args):
            return [start]  # It is easy to read as it is, and the time is better spent on finding a sure failure.
        context.reporter.step(STEP_SHRINKING)
        if self._timing and start.kind == "timeout" and not start.doubt:
            with context.budget.overtime():
                self._slowness = self._timing.slowness(start.args)
            if self._slowness and not self._slowness.is_exponential:
                return [start]  # A smaller input would only break the limit by less.
            if self._slowness and self._slowness.smaller:
                trail.add(self._with_args(start, self._slowness.smaller))
        runner = ShrinkRunner(context, trail)
        with context.budget.overtime(_SHRINK_SECONDS[start.standing]):
            runner.run()
        self._was_cut_short = runner.cut_short
        context.reporter.step(STEP_CONFIRMING)
        simpler = {step.trial.request: step for step in self._worth_confirming(trail) if step is not start}
        return [*simpler.values(), start]

    def recheck(self, failure: Failure, trail: Trail[Failure]) -> Failure | None:
        is_in_doubt = failure.doubt or trail.start.trial.was_cut_short
        with self._context.budget.overtime():
            seconds = self._seconds_for(failure) if is_in_doubt else inf
            return failure if failure is trail.start else self._alone(failure, seconds)

    def claim(self, failure: Failure, trail: Trail[Failure]) -> Claim[Failure] | None:
        context = self._context
        if failure.doubt:
            if not failure.is_note:
                self._keep(failure)
            elif _topic(failure) not in self._noted:
                context.reporter.note(notes.doubted(context.spec, failure))
            self._noted |= {_topic(trail.start), _topic(failure)}
            return None
        if self._was_cut_short and not (failure.resource and failure is trail.start):
            context.reporter.note("The budget cut shrinking short, so a simpler input may fail too.")
        growth = self._slowness.growth if self._slowness else None
        return self._upheld(Claim(failure, trail=tuple(step.args for step in trail.steps), growth=growth))

    def _validated(self, failure: Failure) -> Failure | None:
        """A model's oracles check their input themselves, so beside them only a doubt calls for a validator."""
        context = self._context
        is_beyond_doubt = context.spec.statement.is_read_whole and not failure.doubt
        if failure.is_note or (is_beyond_doubt and context.spec.oracle_is_proposed):
            return failure
        with context.budget.paused():
            is_new = context.judge.legality.ask_for_a_validator()
        return context.judge.examine(failure.trial) if is_new else failure

    def _upheld(self, claim: Claim[Failure]) -> Claim[Failure] | None:
        if self._survives_second_opinions(claim.failure):
            return claim
        self._overruled = claim.failure.trial
        return None

    def _survives_second_opinions(self, failure: Failure) -> bool:
        context, judge, trial = self._context, self._context.judge, failure.trial
        if not judge.opinions.has_a_voice:
            return True
        is_stated, is_wrong_answer = trial.request in judge.stated_answers, failure.kind == "wrong_answer"
        with context.budget.paused():
            if not judge.is_backed(failure):
                judge.opinions.drop_fast_oracle()
                context.pair.use_fast_oracle(None)
                return False
            needs_oracle = not (is_stated or (is_wrong_answer and context.pair.rests_on_fast_oracle(trial.request)))
            judge.opinions.request(needs_oracle=needs_oracle, is_wrong_answer=is_wrong_answer)
        if not is_wrong_answer:
            return is_stated or judge.opinions.admits(context.spec, trial.args)
        again = judge.examine(trial)
        if again and again.standing == Standing.SUSPECT:
            self._keep(again)
        return bool(again and not again.doubt)

    def _seconds_for(self, failure: Failure) -> float:
        """A slow call has only overrun the search's short limit, so it may not outlast the budget for long.

        A user who gave the time limit is prepared to wait for it.
        """
        spec = self._context.spec
        if failure.kind != "timeout" or (spec.time_limit_is_stated and not spec.time_limit_is_the_judges):
            return inf
        return max(_SHORTEST_CONFIRMATION, round(self._context.budget.seconds_left_with_grace, 1))

    def _alone(self, seen: Failure, most_seconds: float) -> Failure | None:
        context, size = self._context, len(seen.trial.request)
        expected = seen.trial.expected
        was_by_fast_oracle = context.pair.rests_on_fast_oracle(seen.trial.request)
        slow_oracle = expected if isinstance(expected, Fault) and size > _TOO_LARGE_FOR_A_BRUTE_FORCE else None
        was_slow, trial = seen.resource == "time", None
        # Each program has `most_seconds`, and there may be several runs of each.
        with watchdog.within(most_seconds + _STARTING_SECONDS):
            trial = context.pair.alone(seen.args, slow_oracle=slow_oracle, was_slow=was_slow, most_seconds=most_seconds)
        if not trial or (trial.was_cut_short and most_seconds < context.spec.time_limit):
            self._largest_unconfirmed = max(self._largest_unconfirmed, 0 if seen.is_note else size)
            return None
        if not was_by_fast_oracle:
            reference.check_steady(context.spec, context.pair, trial, expected)
        failure = context.judge.examine(trial)
        if not failure and seen.resource and is_answer(trial.actual):
            self._largest_slow_pass = max(self._largest_slow_pass, size)
            self._on_slow_pass(trial)
        return failure

    def _keep(self, suspect: Failure) -> None:
        spec = self._context.spec

        def unlikeliness(failure: Failure) -> tuple[bool, bool, int]:
            is_example = spec.is_an_example(failure.args)
            return not is_example, not spec.claimable.contains(failure.args), len(failure.trial.request)

        self._noted.add(_topic(suspect))
        self.suspect = min(self.suspect or suspect, suspect, key=unlikeliness)

    def _worth_confirming(self, trail: Trail[Failure]) -> list[Failure]:
        start, last = trail.start, trail.best
        if not start.resource or (self._context.spec.is_example_sized(last.args) and not self._slowness):
            return [last, trail.steps[len(trail.steps) // 2]]
        # It has only shrunk to where the resource barely runs out, which would not repeat on another machine.
        if start.resource != "time":
            return [] if start.is_note else self._levelled(start)
        # A hang is different: it was shrunk under a far shorter limit than it must now break.
        length = len(last.trial.request)
        is_far_smaller = _FAR_SMALLER * length < len(start.trial.request) or length < 1000
        if last.is_note or not is_far_smaller:
            return []
        fallback = trail.steps[1:2] if self._slowness and self._slowness.smaller else []
        if args := regrown(self._context.spec, last.args, (*fallback, start)[0].args):
            fallback.insert(0, self._with_args(last, args))
        return fallback if self._slowness else [last, *fallback]

    def _levelled(self, start: Failure) -> list[Failure]:
        """An input that is as long and holds one value is far easier to read and to type."""
        context = self._context
        level = (value[:1] * len(value) if type(value) in (list, str) else value for value in start.args)
        args = fit(tuple(level), context.spec.narrowest_space(start.args))
        if args is None or "…" not in context.spec.call_text(start.args):
            return []
        return [self._with_args(start, args)]

    def _with_args(self, failure: Failure, args: Args) -> Failure:
        """Returns the failure as it would be on an input that has yet to be run."""
        request = self._context.pair.encode(args)
        return failure._replace(trial=failure.trial._replace(args=args, request=request, expected=None))

    def _is_legal(self, args: Args) -> bool:
        context = self._context
        is_legal = context.judge.legality.of(context.spec, args, context.pair.encode(args))
        is_read = context.spec.statement.is_read_whole and context.spec.claimable.contains(args)
        return context.pair.oracle_accepts(args) and (is_read if is_legal is None else is_legal)


def _topic(failure: Failure) -> tuple[object, ...]:
    return *failure.signature, failure.doubt, failure.standing
