"""The one driver of the passes: it mends, filters and batches their candidates, and decides what is accepted."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from counterexample_orchestrator.search import enumeration, order
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.search.mending.structured import simplify
from counterexample_orchestrator.search.shrinking import long_containers
from counterexample_orchestrator.search.shrinking.passes import PASSES, Pass
from counterexample_orchestrator.search.shrinking.structure_passes import prune_trees, remove_nodes
from counterexample_orchestrator.spec.domains import Fixed
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args

# Given candidates, simplest first, returns the first that fails in the same way, or None.
FirstFailing = Callable[[list[Args]], Args | None]

# Counted in parts looked at, not in seconds, so that a seed gives one result on any machine.
_MOST_WORK = 2_500_000
_PARTS_PER_BATCH = 5000
_TINY_INPUTS = 300
FIRST_BATCH = 6
# After so many steps that remove nothing, a pass gives way. It may be lowering by one what the next could halve.
_MOST_SMALL_STEPS = 8
# Past this many parts, the passes would spend all their work on a few cuts, so they leave such an argument alone.
_LARGEST_VISITED = 5000


def shrink(
    start: Args,
    space: Space,
    first_failing: FirstFailing,
    *,
    batch_size: int = 48,
    first_batch: int = FIRST_BATCH,
    passes: Sequence[Pass] | None = None,
) -> Iterator[Args]:
    """Yields ever simpler failing inputs. The last is a local minimum, unless the work ran out first."""
    if passes is None:
        for shorter in long_containers.shorten(start, space, lambda args: first_failing([args]) is not None):
            start = shorter
            yield shorter
        small = [at for at, value in enumerate(start) if order.size(value) <= _LARGEST_VISITED]
        if not small:
            return
        if len(small) < len(start):
            passes = [partial(_on_some_arguments, small, shrink_pass) for shrink_pass in PASSES]
    shrinker = _Shrinker(start, space, batch_size, first_batch)
    if passes is None:
        passes = (partial(prune_trees, space), *PASSES, remove_nodes, partial(simplify, space), shrinker.tiny_inputs)
    unchanged = 0
    while unchanged < len(passes):
        for shrinking_pass in passes:
            unchanged, small_steps, size = unchanged + 1, 0, shrinker.size
            while (simpler := shrinker.improve(shrinking_pass, first_failing)) is not None:
                unchanged, small_steps, size = 1, small_steps + (shrinker.size == size), shrinker.size
                yield simpler
                if small_steps == _MOST_SMALL_STEPS:
                    unchanged = 0
                    break
            if unchanged == len(passes):
                break


def _on_some_arguments(positions: list[int], shrink_pass: Pass, args: Args) -> Iterator[Args]:
    for proposal in shrink_pass(tuple(args[at] for at in positions)):
        changed = dict(zip(positions, proposal, strict=False))
        yield tuple(changed.get(at, value) for at, value in enumerate(args))


class _Shrinker:
    def __init__(self, start: Args, space: Space, batch_size: int, first_batch: int) -> None:
        self._best, self._best_rank = start, order.rank(start)
        self._space = space
        self._batch_size, self._first_batch = batch_size, first_batch
        self._passed: set[int] = set()
        self._work = 0

    @property
    def size(self) -> int:
        return self._best_rank[0]

    def improve(self, shrink_pass: Pass, first_failing: FirstFailing) -> Args | None:
        candidates = self._candidates(shrink_pass)
        largest = max(2, min(self._batch_size, _PARTS_PER_BATCH // self._best_rank[0]))
        # A pass offers its boldest edits first, and what follows a failure in its batch is run for nothing.
        batch_size = min(self._first_batch, largest)
        while batch := sorted(islice(candidates, batch_size), key=lambda candidate: candidate[0]):
            batch_size = min(2 * batch_size, largest)
            found = first_failing([args for _, _, args in batch])
            for rank, key, args in batch:
                if args is found:
                    self._best, self._best_rank = args, rank
                    return args
                self._passed.add(key)
        return None

    def tiny_inputs(self, best: Args) -> Iterator[Args]:
        """No small edit leads from the coins `[1, 3, 4], 6` to `[2, 3], 4`, but it is among the first few hundred."""
        if self._best_rank[0] < 50:
            yield from islice(enumeration.in_order(Fixed(self._space.domains)), _TINY_INPUTS)

    def _candidates(self, shrink_pass: Pass) -> Iterator[tuple[order.Rank, int, Args]]:
        offered = set()
        for proposal in shrink_pass(self._best) if self._work < _MOST_WORK else ():
            self._work += 10 + self._best_rank[0] // 4
            if self._work >= _MOST_WORK:
                return
            steps_before = self._space.steps_spent
            args = fit(proposal, self._space) if len(proposal) == len(self._best) else None
            self._work += (self._space.steps_spent - steps_before) // 2
            if args is None or (key := hash(repr(args))) in offered or key in self._passed:
                continue
            offered.add(key)
            rank = order.rank(args)
            self._work += rank[0]
            if rank < self._best_rank:
                yield rank, key, args
