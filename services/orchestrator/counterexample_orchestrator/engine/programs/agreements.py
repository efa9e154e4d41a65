"""Counting the calls on which a solution and its oracle plainly agree, and noting whether the oracle says anything."""

from collections.abc import Iterator, Sequence

from counterexample_orchestrator.engine.programs.context import SearchContext
from counterexample_orchestrator.execution.outcomes import RawOutcome, is_answer
from counterexample_orchestrator.oracles import reference
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.search.lanes import Family
from counterexample_orchestrator.spec.values import Args

_ANSWER = ord("=")
_UNINFORMATIVE = (b"=null", b'={"u"', b'={"o"')

# Each has the solution's outcome, and then the oracle's if there is one.
Results = Iterator[tuple[RawOutcome, RawOutcome | None]]


class Agreements:
    def __init__(self, context: SearchContext) -> None:
        self.saw_informative_answer = False
        # For the batch in hand, these are the places at which the solution's answer stands, with both outcomes.
        self.passed: list[tuple[int, RawOutcome, RawOutcome | None]] = []
        self._context = context
        self._first_unanswered: Trial | None = None
        self._oracle_answered = False

    def begin_batch(self) -> None:
        self.passed = []

    def skip(
        self, family: Family, inputs: Sequence[Args], requests: Sequence[bytes], start: int, results: Results
    ) -> tuple[int, Trial | None]:
        """Counts its way past the calls that plainly passed, and returns their number and the next one, if any."""
        counts, judge = self._context.counts, self._context.judge
        at, fresh, compared, silent = start, 0, 0, 0
        plainly_passed, is_plain = 0, self.saw_informative_answer and not (counts.shrunk or judge.disputed)
        try:
            for actual, expected in results:
                if is_plain and actual == expected and actual[0] == _ANSWER:  # nearly every call, so it is kept short
                    self.passed.append((at, actual, expected))
                    at, plainly_passed = at + 1, plainly_passed + 1
                    continue
                request = requests[at]
                answered, vouched, is_stated = is_answer(actual), is_answer(expected), request in judge.stated_answers
                if request not in counts.shrunk:
                    fresh += 1
                    compared += answered and (vouched or is_stated)
                    silent += not vouched and expected is not None
                if vouched:
                    self._note_answer(expected)
                agrees = actual == expected or (expected is None and not is_stated)
                if not (answered and agrees) or request in judge.disputed:
                    trial = Trial(inputs[at], request, actual, expected)
                    self._first_unanswered = self._first_unanswered or (None if vouched else trial)
                    return at - start, trial
                self.passed.append((at, actual, expected))
                at += 1
            return at - start, None
        finally:
            counts.count(family, fresh + plainly_passed, compared + plainly_passed, silent)

    def check_oracle_speaks(self) -> None:
        """Raises OracleUnreliable if it has been asked, and has never answered."""
        if self._context.pair.oracle and self._first_unanswered and not self._oracle_answered:
            raise reference.answers_nothing(self._context.spec, self._first_unanswered, self._context.counts.inputs)

    def _note_answer(self, answer: RawOutcome | None) -> None:
        if not self.saw_informative_answer:
            self._oracle_answered = True
            self.saw_informative_answer = isinstance(answer, bytes) and not answer.startswith(_UNINFORMATIVE)
