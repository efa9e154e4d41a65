"""What is measured of a slow solution: how its time grows, and how near it comes to the limit."""

import math
from collections.abc import Sequence, Sized
from typing import NamedTuple

from counterexample.v1 import strength_pb2 as pb
from counterexample_orchestrator.engine.programs import notes
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.profiler import Profiler
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.families.growth import Growth
from counterexample_orchestrator.search.growth_patterns import GrowthPattern
from counterexample_orchestrator.search.stretching import Stretched, size_of
from counterexample_orchestrator.spec.domains import MAX_LENGTH
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args

_SECONDS, _LONGEST_CALL = 2.5, 0.6
# A quicker call says more about the clock, or about warming up, than about the code.
_SHORTEST_CALL = 0.002
_POINTS_FITTED = 4
_MOST_CLOSE_CALLS = 2
# A shrunk timeout is aimed this far past the limit, so that it repeats on a faster machine.
_TIMES_THE_LIMIT = 20
_WORTH_CONFIRMING = 0.8  # of the size
_REGROWTH = 1.7
_FLATTEST_POWER, _STEEPEST_POWER, _LARGEST_IF_EXPONENTIAL = 0.25, 4.5, 2000


class Slowness(NamedTuple):
    growth: pb.Growth
    is_exponential: bool
    # Where it is, this smaller input should still break the limit many times over.
    smaller: Args | None


class Timing:
    def __init__(self, context: SearchContext, profiler: Profiler, patterns: Growth) -> None:
        self._context = context
        self._profiler = profiler
        self._patterns = patterns
        self._close_calls_left = _MOST_CLOSE_CALLS

    def slowness(self, args: Args) -> Slowness | None:
        """Returns None unless smaller inputs of the same pattern lead up to the limit. A hang comes out of nowhere."""
        spec = self._context.spec
        if spec.is_example_sized(args):
            return None
        pattern, whole = self._patterns.origin(args) or (Stretched(args, spec.allowed), size_of(args))
        points = _measurements(pattern, whole, self._profiler)
        if len(points) < 2:
            return None
        power, last = _power(points[-_POINTS_FITTED:]), points[-1]
        # Exponential code would not have come so far. Some of the sizes must have lacked what makes the input slow.
        if power > _STEEPEST_POWER and last.size > _LARGEST_IF_EXPONENTIAL:
            return None
        if power < _FLATTEST_POWER or power * math.log(whole / last.size) < math.log(
            spec.time_limit / 3 / last.seconds
        ):
            return None
        stopped = pb.Measurement(size=whole, seconds=spec.time_limit, was_stopped=True)
        size_name = _counted(self._context, args)
        growth = pb.Growth(measurements=[*points, stopped], summary=_summary(power), size_of=size_name)
        is_exponential = power > _STEEPEST_POWER
        size = _size_that_takes(_TIMES_THE_LIMIT * spec.time_limit, points) if is_exponential else whole
        return Slowness(growth, is_exponential, pattern.at(size) if size < _WORTH_CONFIRMING * whole else None)

    def note_close_call(self, args: Args, waited: float) -> None:
        """Notes a call that finished within the margin. The wait covers more than the call, so it is timed again."""
        spec = self._context.spec
        if spec.time_limit < waited < self._context.budget.seconds_left and self._close_calls_left:
            self._close_calls_left -= 1
            seconds = self._profiler.time(args, waited + 1, plain=True)
            if seconds and seconds > spec.time_limit:
                self._close_calls_left = 0
                self._context.reporter.note(notes.close_call(spec, args, seconds))


def regrown(spec: Spec, shrunk: Args, larger: Args) -> Args | None:
    """Exponential code shrinks to where it just overruns the search's short limit, and needs some of its size back."""
    size = size_of(shrunk)
    args = Stretched(shrunk, spec.narrowest_space(shrunk), "stretch").at(round(_REGROWTH * size))
    return args if args and size < size_of(args) < size_of(larger) else None


def _power(points: Sequence[pb.Measurement]) -> float:
    from statistics import linear_regression  # slow to import

    return linear_regression(
        [math.log(point.size) for point in points], [math.log(point.seconds) for point in points]
    ).slope


def _size_that_takes(seconds: float, points: Sequence[pb.Measurement]) -> int:
    """Each further member multiplies the time by as much as it did between the last two points."""
    before, last = points[-2:]
    rate = math.log(last.seconds / before.seconds) / (last.size - before.size)
    return last.size + math.ceil(math.log(seconds / last.seconds) / rate) if rate > 0 else MAX_LENGTH


def _measurements(pattern: GrowthPattern, whole: int, profiler: Profiler) -> list[pb.Measurement]:
    """The size doubles, and then closes in on one at which the call had to be stopped."""
    points, low, high, stopwatch = list[pb.Measurement](), 2, whole, None
    while low < (size := min(2 * low, (low + high) // 2)) and not (stopwatch and stopwatch.seconds > _SECONDS):
        smaller = pattern.at(size)
        seconds = 0.0 if smaller is None else profiler.time(smaller, _LONGEST_CALL, plain=True)
        stopwatch = stopwatch or Stopwatch()  # from the first call, which may wait for a compiler
        # Where the time leaps from nothing to this, every larger size would be stopped.
        is_leap = not points and 2 < low < _LARGEST_IF_EXPONENTIAL and (seconds or 0) > _LONGEST_CALL / 5
        seconds = None if is_leap else seconds
        low, high = (low, size) if seconds is None else (size, high)
        if seconds is not None:
            points = [*points, pb.Measurement(size=size, seconds=seconds)] if seconds >= _SHORTEST_CALL else []
        if len(points) > 1 and points[-1].seconds > _LONGEST_CALL / 5:
            break
    return points


def _summary(power: float) -> str:
    if power > _STEEPEST_POWER:
        return "exponential"
    nearest = round(power) if abs(power - round(power)) < 0.25 else round(power, 1)
    return "about n" if nearest == 1 else f"about n^{nearest:g}"


def _counted(context: SearchContext, args: Args) -> str:
    """Names the argument that `size_of` measures."""
    name, value = max(
        zip(context.spec.allowed.names, args, strict=True),
        key=lambda pair: (isinstance(pair[1], Sized), size_of((pair[1],))),
    )
    if not isinstance(value, Sized):
        return name
    return f"len({name})" if size_of((value,)) == len(value) else f"the cells of {name}"
