"""Whether a trial is a failure. claims.py then says what may be made of it."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.engine.claims import Doubt, Seen, Standing, first_doubt
from counterexample_orchestrator.execution import outcomes
from counterexample_orchestrator.execution.faults import Fault, Resource
from counterexample_orchestrator.execution.outcomes import Answer, Outcome
from counterexample_orchestrator.execution.runner import refuse_missing_package
from counterexample_orchestrator.oracles.comparing import differ, matches_example
from counterexample_orchestrator.oracles.program_pair import Trial
from counterexample_orchestrator.oracles.ready_checkers import ReadyChecker, Ruling
from counterexample_orchestrator.oracles.sources import Sources
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value

Kind = Literal["wrong_answer", "crash", "timeout", "memory"]

_KINDS: dict[Resource | None, Kind] = {"time": "timeout", "memory": "memory"}
_QUICK_BYTES = 200


class Failure(NamedTuple):
    trial: Trial
    kind: Kind
    actual: Outcome
    expected: Answer | None
    doubt: Doubt | None = None
    # Why the answer is wrong though several are right, where a ready checker has said.
    complaint: str = ""

    @property
    def args(self) -> Args:
        return self.trial.args

    @property
    def standing(self) -> Standing:
        return self.doubt.standing if self.doubt else Standing.COUNTEREXAMPLE

    @property
    def is_note(self) -> bool:
        return self.standing == Standing.NOTE

    @property
    def resource(self) -> Resource | None:
        return self.actual.resource if isinstance(self.actual, Fault) else None

    @property
    def signature(self) -> tuple[object, ...]:
        """Shrinking keeps this, so that it stays on one bug. Where a resource runs out is an accident."""
        if isinstance(self.actual, Answer) or self.resource:
            return self.kind, self.resource
        return self.kind, self.actual.name, self.actual.line


class Judge:
    def __init__(
        self, spec: Spec, sources: Sources, lost_names: frozenset[str], rests_on_fast_oracle: Callable[[bytes], bool]
    ) -> None:
        self.opinions = sources.opinions
        self.legality = sources.legality
        # The first input on which an interactor itself failed, with how; and the number of those.
        self.interactor_trouble = ""
        self.troubled_runs = 0
        self._rests_on_fast_oracle = rests_on_fast_oracle
        # Answers from the statement, by request, for where no oracle speaks.
        self.stated_answers: dict[bytes, Value] = {}
        # The requests of the examples whose answers the oracle contradicts.
        self.disputed: set[bytes] = set()
        self._spec = spec
        self._ready_checker = ReadyChecker(spec)
        self._lost_names = lost_names
        self._both_hang_on_small_inputs = self._is_slow_on_an_example = False

    def examine(self, trial: Trial) -> Failure | None:
        if isinstance(trial.actual, Fault) and trial.actual.name.startswith(outcomes.INTERACTOR):
            self.interactor_trouble = self.interactor_trouble or f"{self._spec.call_text(trial.args)}: {trial.actual}"
            self.troubled_runs += 1
            return None
        actual, oracle = outcomes.read(trial.actual), self._oracle(trial)
        if isinstance(actual, Fault) and actual.resource == "time":
            self._is_slow_on_an_example |= self._spec.is_an_example(trial.args)
        if isinstance(oracle, Fault) and not oracle.resource:
            return None  # The oracle rejects the input.
        ruling = self._ruling(trial, actual, oracle)
        if ruling.is_right:
            return None
        if (is_legal := self.legality.of(self._spec, trial.args, trial.request)) is False:
            return None
        seen = Seen(
            self._spec,
            trial.args,
            actual,
            oracle,
            is_known_legal=bool(is_legal),
            has_checker=bool(self.opinions.checkers or ruling.complaint),
            is_disputed=trial.request in self.disputed,
            unconfirmed_because=self.opinions.missing.reason if self.opinions.missing else "",
            both_hang_on_small_inputs=self._both_hang_on_small_inputs,
            is_slow_on_an_example=self._is_slow_on_an_example,
            was_cut_short=trial.was_cut_short,
        )
        if seen.resource and isinstance(oracle, Fault) and self._spec.is_example_sized(trial.args):
            self._both_hang_on_small_inputs |= self._spec.claimable.contains(trial.args)
        is_fault = isinstance(actual, Fault) and not actual.is_rejection
        kind = _KINDS.get(actual.resource, "crash") if isinstance(actual, Fault) and is_fault else "wrong_answer"
        expected = oracle if isinstance(oracle, Answer) else None
        failure = Failure(trial, kind, actual, expected, first_doubt(seen), ruling.complaint)
        return None if failure.standing == Standing.NOTHING else failure

    def _oracle(self, trial: Trial) -> Outcome | None:
        """An example's own answer stands in where the oracle gives none, or contradicts it."""
        oracle = None if trial.expected is None else outcomes.read(trial.expected)
        if isinstance(oracle, Fault) and self._spec.reference and not self._spec.oracle_is_proposed:
            refuse_missing_package(self._spec.reference, oracle)
        is_silent = oracle is None or (isinstance(oracle, Fault) and oracle.resource) or trial.request in self.disputed
        return (
            Answer(self.stated_answers[trial.request]) if is_silent and trial.request in self.stated_answers else oracle
        )

    def _is_fault(self, trial: Trial, fault: Fault) -> bool:
        self._refuse_lost_name(fault)
        refuse_missing_package(self._spec.solution, fault)
        # A large input is put to the second oracle only once it is to be claimed, since it would take long.
        is_quick = len(trial.request) < _QUICK_BYTES and trial.request not in self.stated_answers
        return not is_quick or self.opinions.admits(self._spec, trial.args)

    def _ruling(self, trial: Trial, actual: Outcome, oracle: Outcome | None) -> Ruling:
        """An outcome is right here if nothing speaks against it."""
        spec = self._spec
        if isinstance(actual, Fault):
            return Ruling(is_right=not self._is_fault(trial, actual))
        if not isinstance(oracle, Answer) or not differ(spec, oracle.value, actual.value):
            return Ruling(is_right=True)
        is_stated = trial.request in self.stated_answers
        is_the_examples = is_stated and oracle.value is self.stated_answers[trial.request]
        if is_the_examples and matches_example(spec, oracle.value, actual.value):
            return Ruling(is_right=True)
        ruling = (
            Ruling() if self.opinions.checkers else self._ready_checker.ruling(trial.args, actual.value, oracle.value)
        )
        asks = not (is_stated or self._rests_on_fast_oracle(trial.request))
        if ruling.is_right or self.opinions.upholds(
            spec, trial.args, oracle.value, actual.value, asks_second_oracle=asks
        ):
            return ruling
        return Ruling(is_right=True)

    def is_backed(self, failure: Failure) -> bool:
        """Returns False where the failure rests on a fast oracle that no second one bears out."""
        if not (failure.expected and isinstance(failure.actual, Answer)):
            return True
        is_fast = self._rests_on_fast_oracle(failure.trial.request)
        return not is_fast or self.opinions.backs_fast_oracle(self._spec, failure.args, failure.expected.value)

    def is_wrong_beside(self, args: Args, known: Value, candidate: Value) -> bool:
        """Says whether the candidate differs from a right answer, and no checker takes it for right too."""
        return differ(self._spec, known, candidate) and not self.opinions.allows(args, candidate, known)

    def hold_to(self, stated_answers: Mapping[bytes, Value]) -> None:
        self.stated_answers = dict(stated_answers)

    def dispute(self, request: bytes) -> None:
        self.disputed.add(request)

    def line_text(self, line: int) -> str:
        lines = self._spec.solution.file.text.split("\n")
        return lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""

    def _refuse_lost_name(self, fault: Fault) -> None:
        name, file = fault.undefined_name, self._spec.solution.file
        if name in self._spec.supplied_by_the_site or (name in ("readline", "print") and file.runs_as_javascript):
            why = "is supplied by the problem's site, and not here; define it in the file"
        elif name in self._lost_names:
            why = (
                "is set only by top-level code that reads input or calls the function, which is not run; "
                "pass it as a parameter"
            )
        else:
            return
        raise InvalidInput(f"{file.name}, line {fault.line}: {name} {why}")
