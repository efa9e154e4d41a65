"""A changed function as the loop's target. A second pair of jails must bear out whatever is claimed."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.engine.loop import Claim, Trail, fewest_earlier_calls
from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.function_pair import CallResults, Difference, FunctionPair
from counterexample_orchestrator.jobs.review.comparing.results import EFFECTS, Outcome
from counterexample_orchestrator.jobs.review.comparing.returned_patterns import match_alike
from counterexample_orchestrator.jobs.review.jails import CallLimits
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
_MOST_REPLAYS, _MOST_DROPS = 3, 60
_STEADY_SAMPLE = 60


class Unsteady(Exception):
    pass


class Inputs(NamedTuple):
    """The inputs among which a failure is shrunk, and how each is written."""

    space: Space
    write: Callable[[Args], Texts]


class Failure(NamedTuple):
    """A call on which a function and its oracle differ."""

    texts: Texts
    difference: Difference
    # An example that fits no builder has none, and is not shrunk.
    args: Args | None = None
    inputs: Inputs | None = None
    is_example: bool = True

    @property
    def signature(self) -> tuple[object, ...]:
        return self.difference.signature

    @property
    def standing(self) -> Standing:
        return Standing.COUNTEREXAMPLE

    @property
    def is_hang(self) -> bool:
        return self.difference.actual.state == "slow"


class FunctionTarget:
    """Its steps raise Unsteady where one version gives different results in different processes."""

    def __init__(self, pair: FunctionPair, upholds: Callable[[CallResults], bool] | None) -> None:
        self._saw_effect = False
        self.remark = ""
        # This names a call that differed once, where nothing shows why it did not again.
        self.unsettled = ""
        self._pair = pair
        self._upholds = upholds or (lambda _: True)
        self._replays = 0
        # These describe the failure in hand.
        self._earlier_calls: list[Texts] = []
        self._answered: set[Texts] = set()
        self._probe = PROBE
        self._was_overruled = False

    def is_worth_it(self, failure: Failure) -> bool:
        """Running out of time, memory or stack counts only on an example or a small input: nothing states a bound."""
        actual = failure.difference.actual
        if not actual.ran_out or failure.is_example or _is_small(failure.args or ()):
            return True
        if actual.state == "raised":
            self.remark = self.remark or f"on a large input it now {actual.told(self._pair.calling.language)}"
        return False

    def attempts(self, failure: Failure, batch: Sequence[CallResults], at: int, probe: float) -> Iterator[Failure]:
        """Yields the failure for the loop. `batch` holds the calls that one process made, with this one at `at`."""
        self._earlier_calls = [call.texts for call in batch[:at]]
        self._probe, self._was_overruled = probe, False
        self._answered.clear()
        self._remember(batch)
        yield failure
        if not (failure.is_hang or self._saw_effect or self._was_overruled):
            self.unsettled = (
                self.unsettled
                or f"{self._pair.call_text(failure.texts)} gave a different result once, and not when it was made again"
            )

    def confirm(self, failure: Failure) -> Failure | None:
        for callee in (self._pair.oracle, self._pair.function):
            callee.second_jail.start()
        # A hang is shrunk before it is given the whole limit, since each such call takes that long.
        is_repeated = self._hangs(failure.texts) if failure.is_hang else self._shows([failure.texts], failure)
        return failure if is_repeated else None

    def after_earlier_calls(self, failure: Failure) -> Claim[Failure] | None:
        """A call may differ only after others, as when a cache has the wrong key."""
        if failure.difference.actual.ran_out or self._saw_effect:
            return None
        self._replays += 1
        earlier, last = self._earlier_calls, failure.texts
        if self._replays > _MOST_REPLAYS or not earlier or not self._shows([*earlier, last], failure):
            return None
        replays = count()
        earlier = fewest_earlier_calls(
            earlier, lambda calls: next(replays) < _MOST_DROPS and self._shows([*calls, last], failure)
        )
        confirmed = self._borne_out(Failure(last, failure.difference), earlier)
        return Claim(confirmed, tuple(earlier)) if confirmed else None

    def shrink(self, trail: Trail[Failure]) -> list[Failure]:
        if trail.start.args and trail.start.inputs:
            self._extend(trail, trail.start.args, trail.start.inputs)
        # Shrinking may have slid to an input that needs the calls before it.
        simpler = trail.steps[1:]
        return [*([simpler[-1], simpler[len(simpler) // 2]][: len(simpler)] if simpler else []), trail.start]

    def recheck(self, failure: Failure, trail: Trail[Failure]) -> Failure | None:
        return self._borne_out(failure)

    def claim(self, failure: Failure, trail: Trail[Failure]) -> Claim[Failure]:
        """Every input fits the function's own types, so there is no doubt about its being legal."""
        return Claim(failure)

    def _hangs(self, texts: Texts) -> bool:
        """Where even the oracle needs a long probe, breaking the limit is no hang."""
        calls = self._pair.run([texts], CallLimits(self._probe)) if self._probe <= PROBE else []
        return any((found := self._pair.difference(call)) and found.actual.state == "slow" for call in calls)

    def _shows(self, inputs: Sequence[Texts], like: Failure) -> CallResults | None:
        """Makes these calls in a fresh process, and returns the last if it differs in the same way."""
        calls = self._pair.run(inputs, CallLimits(LIMIT, 10 * LIMIT))
        if len(calls) < len(inputs):
            return None
        last = calls[-1]
        self._saw_effect |= any(Outcome.read(raw).state in EFFECTS for raw in (*last.expected, *last.actual))
        found = self._pair.difference(last)
        if not found or found.signature != like.signature:
            return None
        is_upheld = self._upholds(last) and not match_alike(self._pair, last.texts, found, CallLimits(LIMIT))
        self._was_overruled |= not is_upheld
        return last if is_upheld else None

    def _extend(self, trail: Trail[Failure], start: Args, among: Inputs) -> None:
        pair, stopwatch, hangs = self._pair, Stopwatch(), 0

        def first_failing(candidates: list[Args]) -> Args | None:
            nonlocal hangs
            if hangs > _MOST_HANGS or stopwatch.seconds > _SHRINK_SECONDS:
                raise TimeoutError
            inputs = list(map(among.write, candidates))
            self._remember(calls := pair.run(inputs, CallLimits(self._probe)))
            for args, call in zip(candidates, calls, strict=False):
                hangs += "slow" in (Outcome.read(call.actual[0]).state, Outcome.read(call.expected[0]).state)
                found = pair.difference(call)
                if found and trail.admits(failure := Failure(call.texts, found, args, among)) and self._upholds(call):
                    trail.add(failure)
                    return args
            return None

        # Each batch takes a fork on both sides, which costs as much as a hundred quick calls.
        first_batch = FIRST_BATCH if trail.start.is_hang or self._probe > PROBE else _SHRINK_BATCH // 2
        try:
            for _ in shrink(start, among.space, first_failing, batch_size=_SHRINK_BATCH, first_batch=first_batch):
                pass
        except TimeoutError:
            self.remark = "" if trail.start.is_hang else "shrinking was cut short, so a simpler input may show it too"

    def _borne_out(self, failure: Failure, earlier: Sequence[Texts] = ()) -> Failure | None:
        """The second jails must show it too. They have other addresses, hashes and folders, and another start time."""
        pair, inputs = self._pair, [*earlier, failure.texts]
        if not ((own := self._shows(inputs, failure)) and (difference := pair.difference(own))):
            return None
        confirmed = failure._replace(difference=difference)
        if confirmed.is_hang:
            return confirmed
        again = pair.run(inputs, CallLimits(LIMIT, 2 * LIMIT), in_second_jail=True)[len(inputs) - 1 :]
        self._check_steady([own], again)
        # On one small input, two orders of hashes may well agree.
        sample = sorted(self._answered, key=lambda texts: (sum(map(len, texts)), texts))[-_STEADY_SAMPLE:]
        limits = CallLimits(PROBE, 0.3)
        self._check_steady(pair.run(sample, limits), pair.run(sample, limits, in_second_jail=True))
        found = pair.difference(again[0]) if again else None
        return confirmed if found and found.signature == difference.signature else None

    def _check_steady(self, here: Sequence[CallResults], there: Sequence[CallResults]) -> None:
        pair = self._pair
        for one, other in zip(here, there, strict=False):
            if not (
                pair.agree(one.texts, one.expected, other.expected) and pair.agree(one.texts, one.actual, other.actual)
            ):
                raise Unsteady(f"{pair.call_text(one.texts)} gives different results in different processes")

    def _remember(self, calls: Sequence[CallResults]) -> None:
        self._answered.update(call.texts for call in calls if call.expected[0][0] == "=")


def _is_small(args: Args) -> bool:
    return order.size(args) <= _SMALL_PARTS and all(extent.magnitude <= _SMALL_NUMBER for extent in extents(args))
