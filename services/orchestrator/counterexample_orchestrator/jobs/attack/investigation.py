"""From a failure to a claim, a suspect, a note or nothing: confirm alone, shrink, confirm again."""

from collections.abc import Callable
from math import inf

from counterexample.v1.events_pb2 import STEP_CONFIRMING, STEP_SEARCHING, STEP_SHRINKING
from counterexample_orchestrator.execution.outcomes import Fault, is_answer
from counterexample_orchestrator.jobs.attack import notes, oracle, order_dependence
from counterexample_orchestrator.jobs.attack.case import Case, Claim
from counterexample_orchestrator.jobs.attack.claims import Standing
from counterexample_orchestrator.jobs.attack.duel import Trial
from counterexample_orchestrator.jobs.attack.judge import Failure
from counterexample_orchestrator.jobs.attack.reduction import Reduction
from counterexample_orchestrator.jobs.attack.timing import Timing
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
        self, case: Case, timing: Timing | None = None, on_pass: Callable[[Trial], None] = lambda _: None
    ) -> None:
        """`on_pass` is given each suspect that passed alone."""
        self._on_pass = on_pass
        self._case = case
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
        with self._case.budget.overtime(0 if failure.is_note and failure.kind == "timeout" else inf):
            validated = self._validated(failure)
            return self._settle(validated) if validated else None

    def _validated(self, failure: Failure) -> Failure | None:
        """A model's oracles check their input themselves, so beside them only a doubt calls for a validator."""
        case = self._case
        is_beyond_doubt = case.spec.statement.is_read_whole and not failure.doubt
        if failure.is_note or (is_beyond_doubt and case.spec.oracle_is_proposed):
            return failure
        with case.budget.paused():
            is_new = case.judge.legality.ask_for_a_validator()
        return case.judge.examine(failure.trial) if is_new else failure

    def _settle(self, suspect: Failure) -> Claim | None:
        claim = self._investigate(suspect)
        if not claim or self._survives_the_panel(claim):
            return claim
        # Shrinking may have slid from the solution's bug to the first oracle's. Now the panel judges each step.
        still_suspect = suspect.trial != claim.failure.trial and self._case.judge.examine(suspect.trial)
        claim = self._investigate(still_suspect) if still_suspect and self.is_worth_it(still_suspect) else None
        if claim and self._survives_the_panel(claim):
            return claim
        self._case.reporter.step(STEP_SEARCHING)
        return None

    def _survives_the_panel(self, claim: Claim) -> bool:
        judge, trial = self._case.judge, claim.failure.trial
        if not judge.panel:
            return True
        is_stated, is_wrong_answer = trial.request in judge.stated_answers, claim.failure.kind == "wrong_answer"
        with self._case.budget.paused():
            if not judge.is_backed(claim.failure):
                judge.panel.deputy = None
                self._case.duel.appoint(None)
                return False
            needs_oracle = not (is_stated or (is_wrong_answer and self._case.duel.rests_on_the_deputy(trial.request)))
            judge.panel.convene(needs_oracle, is_wrong_answer)
        if is_wrong_answer:
            again = judge.examine(trial)
            if again and again.standing == Standing.SUSPECT:
                self._keep(again)
            return bool(again and not again.doubt)
        return is_stated or judge.panel.admits(self._case.spec, trial.args)

    def _investigate(self, suspect: Failure) -> Claim | None:
        case = self._case
        history = case.duel.calls_before(suspect.trial.request)
        case.reporter.suspect(case.spec.call_text(suspect.args))
        case.reporter.step(STEP_CONFIRMING)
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
            case.reporter.step(STEP_SEARCHING)
        return claim

    def _confirm(self, suspect: Failure) -> Failure | None:
        case = self._case
        expected = suspect.trial.expected
        is_hopeless = len(suspect.trial.request) > _TOO_LARGE_FOR_A_BRUTE_FORCE
        was_by_the_deputy = case.duel.rests_on_the_deputy(suspect.trial.request)
        slow_oracle = expected if isinstance(expected, Fault) and is_hopeless else None
        trial = case.duel.alone(suspect.args, slow_oracle=slow_oracle, was_slow=suspect.resource == "time")
        if not was_by_the_deputy:
            oracle.check_steady(case.spec, case.duel, case.judge, trial, suspect.trial.expected)
        failure = case.judge.examine(trial)
        if not failure and suspect.resource and is_answer(trial.actual):
            self._on_pass(trial)
        return failure

    def _minimise(self, confirmed: Failure) -> Claim | None:
        case = self._case
        case.reporter.step(STEP_SHRINKING)
        if self._timing and confirmed.kind == "timeout" and not confirmed.doubt:
            with case.budget.overtime():
                growth = self._timing.growth(confirmed.args)
            if growth:  # a smaller input would only break the limit by less
                return Claim(confirmed, trail=(confirmed.args,), growth=growth)
        reduction = Reduction(case, confirmed)
        with case.budget.overtime(_SHRINK_SECONDS[confirmed.standing]):
            reduction.run()
        case.reporter.step(STEP_CONFIRMING)
        with case.budget.overtime():
            failure = self._simplest_confirmed(reduction.trail)
        if failure.doubt:
            if not failure.is_note:
                self._keep(failure)
            elif _topic(failure) not in self._noted:
                case.reporter.note(notes.doubted(case.spec, failure))
            self._noted |= {_topic(confirmed), _topic(failure)}
            return None
        if reduction.cut_short and not (failure.resource and failure is confirmed):
            case.reporter.note("The budget cut shrinking short, so a simpler input may fail too.")
        return Claim(failure, trail=tuple(each.args for each in reduction.trail))

    def _keep(self, suspect: Failure) -> None:
        spec = self._case.spec

        def unlikeliness(failure: Failure) -> tuple[bool, bool, int]:
            is_example = spec.is_an_example(failure.args)
            return not is_example, not spec.fair.contains(failure.args), len(failure.trial.request)

        self._noted.add(_topic(suspect))
        self.suspect = min(self.suspect or suspect, suspect, key=unlikeliness)

    def _simplest_confirmed(self, trail: list[Failure]) -> Failure:
        start, last = trail[0], trail[-1]
        if start.resource and not self._case.spec.is_example_sized(last.args):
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
        case = self._case
        level = (each[:1] * len(each) if type(each) in (list, str) else each for each in start.args)
        args = fit(tuple(level), case.spec.narrowest_space(start.args))
        if args is None or "…" not in case.spec.call_text(start.args):
            return []
        return [start._replace(trial=start.trial._replace(args=args, request=case.duel.encode(args), expected=None))]

    def _look_at_order(self, suspect: Failure, history: list[bytes]) -> Claim | None:
        case = self._case
        if self.unrepeatable >= _MOST_UNREPEATABLE:
            return None
        claim = order_dependence.explain(case, suspect, history)
        doubtful = next((args for args in claim.earlier if not self._is_legal(args)), None) if claim else None
        if claim and doubtful is None:
            return claim
        if not self.unrepeatable:
            case.reporter.note(
                notes.after_doubtful_calls(case.spec, claim.failure, case.spec.call_text(doubtful))
                if claim and doubtful is not None
                else notes.unrepeatable(case.spec, suspect)
            )
        self.unrepeatable += 1
        return None

    def _is_legal(self, args: Args) -> bool:
        case = self._case
        is_legal = case.judge.legality.of(case.spec, args, case.duel.encode(args))
        is_read = case.spec.statement.is_read_whole and case.spec.fair.contains(args)
        return case.duel.oracle_accepts(args) and (is_read if is_legal is None else is_legal)


def _topic(failure: Failure) -> tuple[object, ...]:
    return *failure.signature, failure.doubt, failure.standing
