"""The search from recorded calls: they are replayed on both versions, and then edited towards the changed lines.

An edited call becomes a parent if it takes a new path through either version.
"""

from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain, islice
from random import Random
from typing import NamedTuple

from counterexample_orchestrator.jobs.review.calling import Texts
from counterexample_orchestrator.jobs.review.comparing.confirm import Failure
from counterexample_orchestrator.jobs.review.comparing.coverage import Span, lines_of, marked
from counterexample_orchestrator.jobs.review.comparing.function_pair import OF_A_WRONG_TYPE, CallResults, Difference
from counterexample_orchestrator.jobs.review.comparing.results import Outcome
from counterexample_orchestrator.jobs.review.comparing.search import Search, SearchTerms
from counterexample_orchestrator.jobs.review.recorded import terms
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Material
from counterexample_orchestrator.jobs.review.recorded.parents import Candidate, Parents
from counterexample_orchestrator.runs.clock import Stopwatch
from counterexample_orchestrator.search.lanes import Family

_BATCH, _SWEPT_IN_A_BATCH, _TARGETED_IN_A_BATCH = 250, 120, 40
# The search ends after this many calls, or the share below, if none of them has come to the function.
_MOST_IN_VAIN = 2500
_LONGEST_CALL = 6000
# Once some call has come to the function, replaying the others gets no more of the time than this.
_REPLAY_SHARE = 0.3


class Aim(NamedTuple):
    # These are the function's changed lines, and the whole of it in each version.
    own: set[Span]
    # A call that runs one of these is on its way to the change, or has run a changed table or a removed helper.
    guides: set[Span]
    has_new_heading: bool


class RecordedSearch(Search):
    def __init__(self, material: Material, aim: Aim, search_terms: SearchTerms) -> None:
        super().__init__(search_terms)
        self._aim, self._language, self._corpus = aim, material.language, Corpus(material)
        changed = {span for span in aim.own if not span.is_whole_function}
        self._parents = Parents(self._corpus, changed, Random(self._allowance.seed))
        watched = sorted(aim.own | aim.guides | (self._coverage.unrun if self._coverage else set()))
        # Each of these pairs has the old version's first.
        self._spans = [span for span in watched if span.is_removed], [span for span in watched if not span.is_removed]
        self._known: tuple[list[int], list[int]] = [], []
        self._pending = {terms.texts_of(seed, self._language): Candidate(seed, True) for seed in material.seeds}
        self._seen = set(self._pending)
        self._family: Family = "examples"
        self._calls = self._last_new_path = 0

    @property
    def is_promising(self) -> bool:
        return bool(self._parents) and self._last_new_path > self._calls / 4

    @property
    def _is_in_vain(self) -> bool:
        is_late = self._family == "mutants" and self.seconds > _REPLAY_SHARE * self._allowance.seconds
        return not self._parents and (is_late or self._calls > _MOST_IN_VAIN)

    def _failures(self) -> Generator[Failure, None, None]:
        while self._calls < self._allowance.inputs and not self._is_in_vain:
            stopwatch = Stopwatch()
            self._refill()
            batch = list(islice(self._pending, min(_BATCH, self._allowance.inputs - self._calls)))
            if not batch:
                return
            old, new = (
                self._limits()._replace(spans=lines_of(spans), known=known)
                for spans, known in zip(self._spans, self._known, strict=True)
            )
            trials = self.pair.run(batch, new, old._replace(is_narrow=True))
            made = {trial.texts: self._pending.pop(trial.texts) for trial in trials}
            self._learn(trials, made)
            self.seconds += stopwatch.seconds
            yield from self._failures_among(trials, partial(self._failure, made))
            if self.seconds > self._allowance.seconds:
                return

    def _refill(self) -> None:
        if self._family == "examples":
            if self._pending and not (self._parents and self.seconds > _REPLAY_SHARE * self._allowance.seconds):
                return
            self._family, self._pending = "mutants", {}
        while len(self._pending) < _BATCH // 2:
            waiting = len(self._pending)
            # They alternate, since a batch of slow calls is cut short.
            targeted = islice(self._parents.targeted(), _TARGETED_IN_A_BATCH)
            planned = islice(chain(targeted, self._parents.swept()), _SWEPT_IN_A_BATCH)
            for swept in _alternately(planned, self._parents.mutants()):
                self._offer(swept)
            if len(self._pending) == waiting:
                return

    def _offer(self, candidate: Candidate) -> None:
        texts = terms.texts_of(candidate.scenario, self._language)
        if len(candidate.scenario.text) < _LONGEST_CALL and texts not in self._seen:
            self._seen.add(texts)
            if self._corpus.fixed_parts.allow(candidate.scenario):
                self._pending[texts] = candidate

    def _ran(self, trial: CallResults) -> set[Span]:
        return {span for spans, marks in zip(self._spans, trial.marks, strict=True) for span in marked(spans, marks)}

    def _learn(self, trials: list[CallResults], made: dict[Texts, Candidate]) -> None:
        """Only a call that came to the function counts as one of its inputs."""
        self._calls += len(trials)
        arrived = []
        for trial in trials:
            ran, candidate, expected = self._ran(trial), made[trial.texts], Outcome.read(trial.expected[0])
            fresh = [list(marks.get("new", ())) for marks in trial.marks]
            for known, features in zip(self._known, fresh, strict=True):
                known += features
            if own := ran & self._aim.own:
                arrived.append(trial)
                self._last_new_path = self._calls if any(fresh) else self._last_new_path
                if self._coverage and trial.expected[0][0] != "?":
                    self._coverage.add(ran - self._aim.guides)
            if (expected.state == "unbuilt") != (Outcome.read(trial.actual[0]).state == "unbuilt"):
                # An earlier line failed in only one version, which shows when that line comes last.
                for shorter in terms.beginnings(candidate.scenario, self._language):
                    self._offer(candidate._replace(scenario=shorter))
            is_legal = expected.state == "returned" or expected.is_deliberate
            if is_legal and (
                any(fresh) or (own and (candidate.is_recorded or self._parents.names_a_new_text(candidate)))
            ):
                steps = trial.marks[1].get("steps", 0)
                self._parents.add(candidate._replace(steps=steps), own and own | (ran & self._aim.guides))
        self._count(arrived, self._family)

    def _failure(self, made: dict[Texts, Candidate], trial: CallResults, difference: Difference) -> Failure | None:
        candidate = made[trial.texts]
        if self.pair.is_against_old_version and not self._is_to_blame(trial, difference):
            return None
        if candidate.is_guessed and not OF_A_WRONG_TYPE.isdisjoint(difference.actual.kinds):
            return None
        scenario, texts, maker = candidate.scenario, trial.texts, terms.maker_of(candidate.scenario)
        # A call that shows the object's state becomes the last line, so that shrinking may drop the one before it.
        methods = self._corpus.methods(maker) if maker else ()
        if line := next((line for line in methods if line.text == difference.observed), None):
            scenario = self._corpus.rebuilt(scenario, [*scenario.parts, line], [*scenario.labels, ""])
            texts, difference = terms.texts_of(scenario, self._language), difference._replace(observed="")
        fixed = self._corpus.fixed_parts.fixed_in(scenario)
        args, inputs = terms.shrinkable(scenario, self._corpus.fewest, fixed, self._language)
        return Failure(texts, difference, args, inputs, candidate.is_recorded)

    def _is_to_blame(self, trial: CallResults, difference: Difference) -> bool:
        """The call must have run a statement that changed in this function, where that can be told.

        A call that hung reports no lines, and a new default or decorator shows in none.
        """
        own, is_cut_off = self._aim.own, difference.actual.state in ("slow", "died")
        ran = self._ran(trial) & own
        is_untold = is_cut_off or self._aim.has_new_heading or all(span.is_whole_function for span in own)
        return any(is_untold or not span.is_whole_function for span in ran)


def _alternately(swept: Iterator[Candidate], mutants: Iterator[Candidate]) -> Iterator[Candidate]:
    for _ in range(_BATCH // 2):
        yield from (next(swept, None) or next(mutants), next(mutants))
