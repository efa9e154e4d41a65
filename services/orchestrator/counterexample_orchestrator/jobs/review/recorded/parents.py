"""The calls that mutants are made from, grouped by the lines that they ran.

A line that few calls reach gets more mutants than one that all do.
"""

from bisect import insort
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import islice
from math import sqrt
from operator import itemgetter
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.changes.outlines import words_in
from counterexample_orchestrator.jobs.review.comparing.coverage import Span
from counterexample_orchestrator.jobs.review.recorded import sweep, targeted, terms
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus
from counterexample_orchestrator.jobs.review.recorded.mutation import CallMutator

_MOST_SWEPT_ALIKE, _MOST_SWEEPS, _SWEPT_IN_A_TURN = 2, 60, 12
# Only so many sweeps take turns at once, or with slow calls none would get far.
_ACTIVE_SWEEPS = 5
_STEPS_FOR_A_CHARACTER, _MOST_NAMED = 20, 6
# A changed line gets this many times the mutants of a line that only leads to it.
_CHANGED_WEIGHT = 3
# A text that few calls hold is no sign of a rare path, so its group counts as having at least so many.
_FEW = 20


class Candidate(NamedTuple):
    scenario: Term
    is_recorded: bool = False
    is_guessed: bool = False
    # This is how much its call ran, once it has.
    steps: int = 0

    @property
    def cost(self) -> float:
        return len(self.scenario.text) + self.steps / _STEPS_FOR_A_CHARACTER


class Parents:
    def __init__(self, corpus: Corpus, changed: Collection[Span], rng: Random) -> None:
        self._corpus, self._changed, self._rng = corpus, changed, rng
        self._mutator = CallMutator(corpus, rng)
        # A group is named by a line that its calls ran, or by a text of the changed lines that they hold.
        self._groups: dict[Span | str, list[Candidate]] = {}
        self._elsewhere = [Candidate(seed) for seed in corpus.material.seeds]
        texts = [*corpus.clues.changed.texts, *corpus.clues.near.texts]
        self._named = list(dict.fromkeys(corpus.scalar(text).text for text in texts if len(text) > 1))[:_MOST_NAMED]
        self._unswept: list[tuple[Candidate, frozenset[Span | str]]] = []
        self._swept = Counter[object]()
        self._sweeps = deque[Iterator[Candidate]]()
        # These are recorded calls with their ranks, and the last is the next to be edited.
        self._untargeted: list[tuple[tuple[int, float], Candidate]] = []

    def __bool__(self) -> bool:
        """Says whether some call has come to the function."""
        return bool(self._groups)

    def add(self, candidate: Candidate, ran: Collection[Span]) -> None:
        if not ran:
            self._elsewhere.append(candidate)
            return
        keys: list[Span | str] = [*sorted(ran), *self._named_in(candidate)]
        for key in keys:
            self._groups.setdefault(key, []).append(candidate)
        self._unswept.append((candidate, frozenset(keys)))
        if candidate.is_recorded:
            insort(self._untargeted, ((self._likeness(candidate), -candidate.cost), candidate), key=itemgetter(0))

    def names_a_new_text(self, candidate: Candidate) -> bool:
        """A text from the changed lines may pick another entry of a table, which takes no new path."""
        return any(text not in self._groups for text in self._named_in(candidate))

    def targeted(self) -> Iterator[Candidate]:
        """Yields the edits that the change calls for, of each recorded call. Those that name most of it come first."""
        while self._untargeted:
            _, parent = self._untargeted.pop()
            for scenario, is_guessed in targeted.edits(parent.scenario, self._corpus):
                yield Candidate(scenario, is_guessed=is_guessed)

    def swept(self) -> Iterator[Candidate]:
        """Yields the single edits of a few short parents of each shape, which take turns."""
        for parent, keys in sorted(self._unswept, key=lambda entry: (-len(entry[1]), entry[0].cost)):
            last = parent.scenario.parts[-1]
            shape = keys, terms.callee_of(last), last.labels, tuple(part.kind for part in last.parts)
            is_first = any(not self._swept[key] for key in keys if key in self._changed)
            if is_first or (self._swept[shape] < _MOST_SWEPT_ALIKE and len(self._sweeps) < _MOST_SWEEPS):
                self._swept.update([shape, *keys])
                self._sweeps.insert(0 if is_first else len(self._sweeps), self._edits(parent))
        self._unswept.clear()
        while self._sweeps:
            if turn := list(islice(edits := self._sweeps.popleft(), _SWEPT_IN_A_TURN)):
                self._sweeps.insert(_ACTIVE_SWEEPS, edits)
            yield from turn

    def mutants(self) -> Iterator[Candidate]:
        rng, groups = self._rng, [*self._groups.values(), self._elsewhere]
        weights = [
            (_CHANGED_WEIGHT if key in self._changed else 1) / sqrt(max(len(group), _FEW * isinstance(key, str)))
            for key, group in self._groups.items()
        ]
        has_unrun_lines = any(span not in self._groups for span in self._changed)
        weights.append(min(weights, default=1) if has_unrun_lines or not weights else 0)
        while True:
            rivals = rng.choices(rng.choices(groups, weights)[0], k=rng.choice((1, 2, 4)))
            parent = min(rivals, key=lambda rival: rival.cost)
            scenario, is_guessed = self._mutator.mutant(parent.scenario)
            yield Candidate(scenario, is_guessed=is_guessed or parent.is_guessed)

    def _likeness(self, candidate: Candidate) -> int:
        clues, words = self._corpus.clues, words_in(candidate.scenario.text.lower())
        return sum(word.lower() in words for word in (*clues.changed_line_words, *clues.near.texts, *clues.far.texts))

    def _named_in(self, candidate: Candidate) -> list[str]:
        return [text for text in self._named if text in candidate.scenario.text]

    def _edits(self, parent: Candidate) -> Iterator[Candidate]:
        for scenario, is_guessed in sweep.edits(parent.scenario, self._corpus, self._rng):
            yield Candidate(scenario, is_guessed=is_guessed or parent.is_guessed)
