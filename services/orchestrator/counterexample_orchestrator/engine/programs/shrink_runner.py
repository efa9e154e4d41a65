"""Shrinking a confirmed failure by running the shrinker's candidates."""

from contextlib import suppress

from counterexample_orchestrator.engine.loop import Trail
from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.engine.programs.judge import Failure
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import is_answer
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.runs import watchdog
from counterexample_orchestrator.runs.budget import OutOfTime
from counterexample_orchestrator.search.mending.conform import conform
from counterexample_orchestrator.search.shrinking.shrinker import shrink
from counterexample_orchestrator.search.shrinking.text_passes import TEXT_PASSES
from counterexample_orchestrator.spec.values import Args, Value

# Each candidate that hangs or kills its process costs as much as a thousand that do not.
_MOST_DEATHS = 30
_MOST_DEATHS_WHEN_LARGE = 12
# Code that is merely slow only shrinks to where it is barely too slow, and each step there is slow too.
_MOST_LARGE_CANDIDATES = 40
_LARGE_BYTES = 2000
_WEIGHT_IF_SHORT = 0.25  # Most edits of a short input make exponential code quick.


class _Spent(Exception):
    pass


class ShrinkRunner:
    def __init__(self, context: SearchContext, trail: Trail[Failure]) -> None:
        start = trail.start
        self._trail = trail
        self.cut_short = False
        self._context = context
        is_large_hang = start.resource and len(trail.best.trial.request) > _LARGE_BYTES
        self._deaths_left = _MOST_DEATHS_WHEN_LARGE if is_large_hang else _MOST_DEATHS
        self._large_candidates_left: float = _MOST_LARGE_CANDIDATES

    def run(self) -> None:
        """Adds ever simpler failures to the trail. None of them has been confirmed alone."""
        spec = self._context.spec
        if spec.calling.is_opaque and not spec.tools.validator:
            return  # nothing could tell whether an edited input is legal
        passes = TEXT_PASSES if spec.calling.is_opaque else None
        try:
            with suppress(_Spent), watchdog.enforcing(self._context.budget.check):
                # Within the narrowest space that it fits, and again should it become fair on the way.
                while True:
                    space = spec.narrowest_space(self._trail.best.args)
                    for args in shrink(self._trail.best.args, space, self._first_failing, passes=passes):
                        self._context.reporter.suspect(spec.call_text(args))
                        if space is not spec.narrowest_space(args):
                            break
                    else:
                        break
            if spec.examples and not (passes or self._trail.best.is_note or self._trail.best.resource):
                self._deaths_left = _MOST_DEATHS
                with suppress(_Spent):
                    self._drop_needless_oddities()
        except (OutOfTime, watchdog.Overrun):
            self.cut_short = True

    def _drop_needless_oddities(self) -> None:
        """`to_base(0, 2)` reads better than `to_base(0, 0)`: only what must differ from the examples does."""
        spec = self._context.spec
        for index, is_usual in enumerate(spec.example_like.checks):
            args = self._trail.best.args
            if is_usual(args[index]):
                continue
            nearest = conform(args[index], spec.example_like.domains[index])
            values = [nearest, nearest + 1] if type(nearest) is int else [nearest]
            for value in values:
                if spec.claimable.contains(mended := _with(args, index, value)) and self._oracle_accepts(index, value):
                    self._first_failing([mended])
                    break

    def _oracle_accepts(self, index: int, value: Value) -> bool:
        """Asked within an example, since another odd argument can make the oracle return before it looks at this."""
        context = self._context
        args = _with(context.spec.examples[0].args, index, value)
        return type(value) is not int or not context.spec.claimable.contains(args) or context.pair.oracle_accepts(args)

    def _first_failing(self, candidates: list[Args]) -> Args | None:
        context, best = self._context, self._trail.best
        context.reporter.watch()
        batch = {
            request: args for args in candidates if (request := context.pair.encode(args)) not in context.counts.barred
        }
        if len(batch) > context.counts.runs_left and not context.counts.shrinks_freely:
            batch = dict(list(batch.items())[: context.counts.runs_left])
            if not batch:
                self.cut_short = True
                raise _Spent
        # Both programs took their time over a large input, and will over what is cut from it.
        is_patient = not best.resource and len(best.trial.request) > _LARGE_BYTES and is_answer(best.trial.expected)
        # A compiled program's quick form has no sanitizers, so it would not fail in the same way.
        results = context.pair.probe(list(batch), is_patient=is_patient, quickly=not context.pair.is_slow_to_speed_up)
        for (request, args), (actual, expected) in zip(batch.items(), results, strict=True):
            context.counts.count_shrinking(
                request, is_answer(actual) and is_answer(expected), expected is not None and not is_answer(expected)
            )
            failure = context.judge.examine(Trial(args, request, actual, expected))
            is_same = failure and self._trail.admits(failure)
            if failure and is_same:
                self._trail.add(failure)
            self._deaths_left -= isinstance(actual, Fault) or isinstance(expected, Fault)
            if best.resource and not context.spec.is_example_sized(args):
                self._large_candidates_left -= 1 if len(request) > _LARGE_BYTES else _WEIGHT_IF_SHORT
            if self._deaths_left <= 0 or self._large_candidates_left <= 0:
                raise _Spent
            if is_same:
                # Replies left unread cost both programs a new process, which is dearer than quick calls.
                for actual, expected in results if not (best.resource or is_patient) else ():
                    if isinstance(actual, Fault) or isinstance(expected, Fault):
                        break
                return args
        return None


def _with(args: Args, index: int, value: Value) -> Args:
    return (*args[:index], value, *args[index + 1 :])
