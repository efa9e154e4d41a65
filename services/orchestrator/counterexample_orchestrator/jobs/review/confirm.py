"""From a suspect to a claim, or to nothing: confirm it alone, shrink it, and have other jails bear it out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.function_pair import CallResults, Difference, FunctionPair
from counterexample_orchestrator.jobs.review.jails import CallLimits
from counterexample_orchestrator.jobs.review.results import EFFECTS, Outcome
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search import order
from counterexample_orchestrator.search.shrinking.shrinker import FIRST_BATCH, shrink
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, extents

# CPU seconds for a call while searching, and for one that is to be blamed for hanging.
PROBE, LIMIT = 0.03, 1.0

_SHRINK_SECONDS, _SHRINK_BATCH = 5, 200
_MOST_HANGS = 8
_SMALL_PARTS, _SMALL_NUMBER = 60, 30
_MOST_REPLAYS = 3
_STEADY_SAMPLE = 60


class Unsteady(Exception):
    pass


class Claim(NamedTuple):
    texts: Texts
    difference: Difference
    args: Args | None = None
    # The calls to make first, in the same process.
    earlier: tuple[Texts, ...] = ()


class Confirmer:
    def __init__(self, pair: FunctionPair, space: Space, upholds: Callable[[CallResults], bool] | None) -> None:
        self.saw_effect = False
        self.remark = ""
        # A call that differed once, where nothing shows why it did not again.
        self.unsettled = ""
        self._was_overruled = False
        self._pair = pair
        self._space = space
        self._upholds = upholds or (lambda _: True)
        self._replays = 0
        self._answered: set[Texts] = set()

    def is_worth_it(self, trial: CallResults, args: Args | None) -> bool:
        """Running out of time, memory or stack counts only on an example or a small input: nothing states a bound."""
        difference = self._pair.difference(trial)
        is_modest = args is None or _is_small(args) or any(args == each.args for each in self._pair.calling.examples)
        if not difference or not difference.actual.ran_out or is_modest:
            return bool(difference)
        if difference.actual.state == "raised":
            self.remark = (
                self.remark or f"on a large input it now {difference.actual.told(self._pair.calling.language)}"
            )
        return False

    def investigate(self, trials: Sequence[CallResults], at: int, args: Args | None, probe: float) -> Claim | None:
        """`trials` are the calls that one process made, with the suspect at `at`. Raises Unsteady."""
        pair, self._was_overruled = self._pair, False
        first = pair.difference(trials[at])
        assert first
        claim = self._investigate(trials, at, args, probe, first)
        if not (claim or first.actual.state == "slow" or self.saw_effect or self._was_overruled):
            call = pair.calling.script(trials[at].texts, pair.function.form, ())[1]
            self.unsettled = self.unsettled or f"{call[:200]} differed once, and did not differ again"
        return claim

    def _investigate(
        self, trials: Sequence[CallResults], at: int, args: Args | None, probe: float, first: Difference
    ) -> Claim | None:
        suspect = trials[at]
        self._answered.clear()
        self._remember(trials)
        for callee in (self._pair.oracle, self._pair.function):
            callee.second_jail.start()
        if first.actual.state == "slow":  # it is shrunk first, since each confirmation takes the whole limit
            if not self._hangs(suspect.texts, probe):
                return None
        elif not self._shows([suspect.texts], first):
            is_settled = first.actual.ran_out or self.saw_effect
            claim = None if is_settled else self._after_other_calls(trials[: at + 1], first)
            return claim and self._borne_out(claim)
        claims = [Claim(suspect.texts, first, args)]
        if args:
            # Shrinking may have slid to an input that needs the calls before it.
            trail = self._shrunk(args, first, probe)
            claims[:0] = [trail[-1], trail[len(trail) // 2]][: len(trail)] if trail else []
        return next(filter(None, map(self._borne_out, claims)), None)

    def _hangs(self, texts: Texts, probe: float) -> bool:
        """Where even the oracle needs a long probe, breaking the limit is no hang."""
        trials = self._pair.run([texts], CallLimits(probe)) if probe <= PROBE else []
        return any((found := self._pair.difference(each)) and found.actual.state == "slow" for each in trials)

    def _shows(self, inputs: Sequence[Texts], like: Difference) -> CallResults | None:
        """The last of these calls, made in a fresh process, if it differs in the same way."""
        trials = self._pair.run(inputs, CallLimits(LIMIT, 10 * LIMIT, watched=like.actual.state != "slow"))
        if len(trials) < len(inputs):
            return None
        last = trials[-1]
        self.saw_effect |= any(Outcome.read(each).state in EFFECTS for each in (*last.expected, *last.actual))
        found = self._pair.difference(last)
        if not found or found.signature != like.signature:
            return None
        is_upheld = self._upholds(last)
        self._was_overruled |= not is_upheld
        return last if is_upheld else None

    def _after_other_calls(self, trials: Sequence[CallResults], like: Difference) -> Claim | None:
        """As when a cache has the wrong key."""
        self._replays += 1
        *earlier, last = [each.texts for each in trials]
        if self._replays > _MOST_REPLAYS or not earlier or not self._shows([*earlier, last], like):
            return None
        while len(earlier) > 1:
            halves = earlier[: len(earlier) // 2], earlier[len(earlier) // 2 :]
            if not (half := next((each for each in halves if self._shows([*each, last], like)), None)):
                break
            earlier = half
        return Claim(last, like, None, tuple(earlier))

    def _shrunk(self, start: Args, like: Difference, probe: float) -> list[Claim]:
        pair, stopwatch = self._pair, Stopwatch()
        trail, hangs = list[Claim](), 0
        is_hang = like.actual.state == "slow"

        def first_failing(candidates: list[Args]) -> Args | None:
            nonlocal hangs
            if hangs > _MOST_HANGS or stopwatch.seconds > _SHRINK_SECONDS:
                raise TimeoutError
            inputs = list(map(pair.calling.write, candidates))
            self._remember(trials := pair.run(inputs, CallLimits(probe, watched=self.saw_effect)))
            for args, trial in zip(candidates, trials, strict=False):
                hangs += "slow" in (Outcome.read(trial.actual[0]).state, Outcome.read(trial.expected[0]).state)
                found = pair.difference(trial)
                if found and found.signature == like.signature and self._upholds(trial):
                    trail.append(Claim(trial.texts, found, args))
                    return args
            return None

        # Each batch takes a fork on both sides, which costs as much as a hundred quick calls.
        first_batch = FIRST_BATCH if is_hang or probe > PROBE else _SHRINK_BATCH // 2
        try:
            for _ in shrink(start, self._space, first_failing, batch_size=_SHRINK_BATCH, first_batch=first_batch):
                pass
        except TimeoutError:
            self.remark = "" if is_hang else "shrinking was cut short, so a simpler input may show it too"
        return trail

    def _borne_out(self, claim: Claim) -> Claim | None:
        """Other jails have other addresses, hashes and folders, and were started at another time."""
        pair, inputs = self._pair, [*claim.earlier, claim.texts]
        if not (own := self._shows(inputs, claim.difference)):
            return None
        difference = pair.difference(own)
        assert difference
        if difference.actual.state == "slow":
            return claim._replace(difference=difference)
        again = pair.run(inputs, CallLimits(LIMIT, 2 * LIMIT), in_second_jail=True)[len(inputs) - 1 :]
        self._check_steady([own], again)
        # On one small input, two orders of hashes may well agree.
        sample = sorted(self._answered, key=lambda texts: (sum(map(len, texts)), texts))[-_STEADY_SAMPLE:]
        limits = CallLimits(PROBE, 0.3, watched=self.saw_effect)
        self._check_steady(pair.run(sample, limits), pair.run(sample, limits, in_second_jail=True))
        found = pair.difference(again[0]) if again else None
        return claim._replace(difference=difference) if found and found.signature == difference.signature else None

    def _check_steady(self, here: Sequence[CallResults], there: Sequence[CallResults]) -> None:
        pair = self._pair
        for one, other in zip(here, there, strict=False):
            if not all(pair.agree(one.texts, *both) for both in zip(one[1:], other[1:], strict=True)):
                call = pair.calling.script(one.texts, pair.function.form, ())[1]
                raise Unsteady(f"{call[:200]} gives different results in different processes")

    def _remember(self, trials: Sequence[CallResults]) -> None:
        self._answered.update(each.texts for each in trials if each.expected[0][0] == "=")


def _is_small(args: Args) -> bool:
    return order.size(args) <= _SMALL_PARTS and all(each.magnitude <= _SMALL_NUMBER for each in extents(args))
