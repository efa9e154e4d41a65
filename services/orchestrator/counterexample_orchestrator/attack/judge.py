"""Whether a trial is a failure, and whether that failure may be claimed. A false alarm is worse than a miss."""

from collections.abc import Callable, Sized
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple

from counterexample.errors import InvalidInput
from counterexample_orchestrator.attack.duel import Trial
from counterexample_orchestrator.execution import outcomes, throws
from counterexample_orchestrator.execution.outcomes import Answer, Fault, Outcome
from counterexample_orchestrator.execution.runner import refuse_missing_package
from counterexample_orchestrator.problem import domains
from counterexample_orchestrator.problem.answers import Comparison
from counterexample_orchestrator.problem.examples import Example
from counterexample_orchestrator.problem.prose.answers import promises_one_answer
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.values import Args, Oversized, Value, layers

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.attack.panel import Panel

Kind = Literal["wrong_answer", "crash", "timeout", "memory"]

_KINDS: dict[outcomes.Resource | None, Kind] = {"time": "timeout", "memory": "memory"}
_QUICK_BYTES = 200
_SITE_PACKAGES = (
    "_",
    "PriorityQueue",
    "MinPriorityQueue",
    "MaxPriorityQueue",
    "Queue",
    "SortedList",
    "SortedDict",
    "SortedSet",
)


class Doubt(Enum):
    """Why a failure is only a note."""

    BREAKS_ASSUMPTION = auto()
    NO_ANSWER = auto()
    UNSTATED_SIZE = auto()
    BOTH_GIVE_OUT = auto()
    UNREAD_CONSTRAINT = auto()
    REJECTS_INPUT = auto()
    GUESSED_TYPE = auto()
    ANSWER_DOES_NOT_FIT = auto()
    NOT_UNIQUE = auto()


class Failure(NamedTuple):
    trial: Trial
    kind: Kind
    actual: Outcome
    expected: Answer | None
    doubt: Doubt | None = None

    @property
    def args(self) -> Args:
        return self.trial.args

    @property
    def resource(self) -> outcomes.Resource | None:
        return self.actual.resource if isinstance(self.actual, Fault) else None

    @property
    def signature(self) -> tuple[object, ...]:
        """Shrinking keeps this, so that it stays on one bug. Where a resource runs out is an accident."""
        if isinstance(self.actual, Answer) or self.resource:
            return self.kind, self.resource
        return self.kind, self.actual.name, self.actual.line


class Judge:
    def __init__(
        self,
        spec: Spec,
        lost_names: frozenset[str],
        panel: "Panel | None" = None,
        is_legal: Callable[[Args], bool] = lambda _: True,
        rests_on_the_deputy: Callable[[bytes], bool] = lambda _: False,
    ) -> None:
        """`is_legal` is the user's validator. It is slow, so only inputs that fail are put to it."""
        self.panel = panel
        # The first input on which an interactor itself failed, with how; and the number of those.
        self.interactor_trouble = ""
        self.troubled_runs = 0
        self._is_legal = is_legal
        self._rests_on_the_deputy = rests_on_the_deputy
        # Answers from the statement, by request, for where no oracle speaks.
        self.stated_answers: dict[bytes, Value] = {}
        self._spec = spec
        self._lost_names = lost_names
        self._both_hang_on_small_inputs = False

    def examine(self, trial: Trial) -> Failure | None:
        if isinstance(trial.actual, Fault) and trial.actual.name.startswith(outcomes.INTERACTOR):
            self.interactor_trouble = self.interactor_trouble or f"{self._spec.call_text(trial.args)}: {trial.actual}"
            self.troubled_runs += 1
            return None
        failure = self._examine(trial)
        return failure if failure and self._is_legal(trial.args) else None

    def _examine(self, trial: Trial) -> Failure | None:
        actual = outcomes.read(trial.actual)
        oracle = None if trial.expected is None else outcomes.read(trial.expected)
        if isinstance(oracle, Fault) and not oracle.resource and self._spec.reference:
            if not self._spec.oracle_is_proposed:
                refuse_missing_package(self._spec.reference, oracle)
            return None  # the oracle rejects the input
        if trial.request in self.stated_answers and not isinstance(oracle, Answer):
            oracle = Answer(self.stated_answers[trial.request])
            if isinstance(actual, Answer) and self.matches_example(oracle.value, actual.value):
                return None
        if isinstance(actual, Fault):
            failure = self._fault(trial, actual, oracle)
            # A large input is put to the second oracle only once it is to be claimed, since it would take long.
            is_quick = len(trial.request) < _QUICK_BYTES and trial.request not in self.stated_answers
            is_illegal = failure and is_quick and self.panel and not self.panel.admits(self._spec, trial.args)
            return None if is_illegal else failure
        if not isinstance(oracle, Answer) or not self.differ(oracle.value, actual.value):
            return None
        is_stated = trial.request in self.stated_answers
        is_past_second_oracle = is_stated or self._rests_on_the_deputy(trial.request)
        if self.panel and not self.panel.upholds(
            self._spec, trial.args, oracle.value, actual.value, is_past_second_oracle, self.differ
        ):
            return None
        doubt = self._input_doubt(trial.args, oracle)
        if not doubt and (self._spec.strains_javascript(trial.args) or self._is_past_javascript(trial.args, oracle)):
            doubt = Doubt.UNSTATED_SIZE
        doubt = doubt or self._machine_doubt(trial.args, oracle)
        if not (doubt or is_stated) and self._may_be_a_second_answer(oracle.value, actual.value):
            doubt = Doubt.NOT_UNIQUE
        return Failure(trial, "wrong_answer", actual, oracle, doubt)

    def is_backed(self, failure: Failure) -> bool:
        """False where it rests on a fast oracle that no second one bears out."""
        if not (self.panel and failure.expected and isinstance(failure.actual, Answer)):
            return True
        return not self._rests_on_the_deputy(failure.trial.request) or self.panel.backs_the_deputy(
            self._spec, failure.args, failure.expected.value, self.differ
        )

    def differ(self, expected: Value, actual: Value) -> bool:
        if isinstance(expected, Oversized) or isinstance(actual, Oversized):
            return self._oversized_differ(expected, actual)
        return not self._spec.comparison.same(expected, actual)

    def reproduces(self, example: Example, answer: Value) -> bool:
        """Of an oracle. A statement may show the string "101" without its quotes."""
        if self.matches_example(example.expected, answer) or answer == self._spec.value_text(example.expected):
            return True
        return bool(self.panel and self.panel.allows(example.args, answer, example.expected))

    def matches_example(self, stated: Value, actual: Value) -> bool:
        """An example's 0.33 stands for anything that could be printed so."""
        if self._spec.comparison.by_tokens:
            return self._spec.comparison.same(stated, actual)
        floats = [repr(each) for layer in layers(stated) for each in layer if type(each) is float]
        decimals = max((len(each.partition(".")[2]) for each in floats if "e" not in each), default=0)
        usual: Comparison = self._spec.comparison
        return usual._replace(tolerance=max(usual.tolerance, 10**-decimals if decimals > 1 else 0)).same(stated, actual)

    def line_text(self, line: int) -> str:
        lines = self._spec.solution.file.text.split("\n")
        return lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""

    def _may_be_a_second_answer(self, expected: Value, actual: Value) -> bool:
        """The statement promises exactly one, as for a pair of indices, and nothing here can hold an input to that."""
        spec = self._spec
        is_held = spec.tools.checker or self._promises_are_restated
        is_alike = not expected or (isinstance(expected, list | tuple) and _length(expected) == _length(actual))
        return is_alike and not is_held and any(map(promises_one_answer, spec.not_understood))

    @property
    def _promises_are_restated(self) -> bool:
        """A model or the user has had the chance to say, as constraints, what we could not read."""
        spec = self._spec
        return spec.oracle_is_proposed or any(each.source in ("flag", "spec_file") for each in spec.allowed.constraints)

    def _machine_doubt(self, args: Args, oracle: Outcome | None) -> Doubt | None:
        returns = domains.nesting(self._spec.solution.function.returns or domains.Unknown())[-1]
        if isinstance(oracle, Answer) and isinstance(returns, domains.Integers) and not self._spec.calling.is_class:
            low, high = domains.limits(returns)
            if any(type(each) is int and not low <= each <= high for layer in layers(oracle.value) for each in layer):
                return Doubt.ANSWER_DOES_NOT_FIT
        return (
            Doubt.UNSTATED_SIZE if self._spec.strains_machine_types(args) or self._spec.strains_floats(args) else None
        )

    def _is_past_javascript(self, args: Args, oracle: Answer) -> bool:
        """A model's oracle is exact, and nobody has said that inputs with so large an answer are legal."""
        spec = self._spec
        if not spec.oracle_is_proposed or not spec.solution.file.runs_as_javascript or spec.size_is_allowed(args):
            return False
        return any(type(each) is int and abs(each) > 2**53 for layer in layers(oracle.value) for each in layer)

    def _oversized_differ(self, *answers: Value) -> bool:
        """Two encodings of one value can differ, as a list's and a tuple's do, so a digest settles only text."""
        lengths = set(map(_length, answers))
        assert self._spec.reference
        one_language = self._spec.reference.file.language == self._spec.solution.file.language
        both_text = all(isinstance(each, Oversized) and each.kind == "text" for each in answers)
        return len(lengths) > 1 or (one_language and both_text and answers[0] != answers[1])

    def _fault(self, trial: Trial, actual: Fault, oracle: Outcome | None) -> Failure | None:
        self._refuse_lost_name(actual)
        refuse_missing_package(self._spec.solution, actual)
        spec, args = self._spec, trial.args
        doubt = self._input_doubt(args, oracle)
        if isinstance(oracle, Fault):
            # With no word from the oracle, only a stated bound can vouch for the input.
            if spec.is_example_sized(args):
                self._both_hang_on_small_inputs |= bool(actual.resource) and not doubt
                return None
            if not spec.size_is_allowed(args):
                return None
            # A reference that is as deep may be used to a larger stack. One that is merely slow says nothing of that.
            is_too_deep = actual.resource == "stack" and (spec.oracle_is_proposed or oracle.resource == "time")
            is_claimable = actual.resource in _KINDS or is_too_deep
            if actual.resource and (self._both_hang_on_small_inputs or not is_claimable):
                doubt = doubt or Doubt.BOTH_GIVE_OUT
            # As in "there are fewer than 150 combinations", which may be all that keeps the work small.
            if actual.resource and spec.not_understood and not (spec.is_vouched_for or self._promises_are_restated):
                doubt = doubt or Doubt.UNREAD_CONSTRAINT
        elif actual.resource:
            doubt = doubt or (None if spec.size_is_allowed(args) else Doubt.UNSTATED_SIZE)
        elif oracle is None or spec.oracle_is_proposed:  # a model's oracle may just not look at its input
            doubt = doubt or self._doubt_without_oracle(args, actual)
        expected = oracle if isinstance(oracle, Answer) else None
        kind = "wrong_answer" if actual.is_rejection else _KINDS.get(actual.resource, "crash")
        if actual.is_overflow and not spec.size_is_allowed(args):
            doubt = doubt or Doubt.UNSTATED_SIZE
        return Failure(trial, kind, actual, expected, doubt or self._machine_doubt(args, oracle))

    def _input_doubt(self, args: Args, oracle: Outcome | None) -> Doubt | None:
        if not self._spec.fair.contains(args):
            return Doubt.BREAKS_ASSUMPTION
        fell_through = isinstance(oracle, Answer) and oracle.value in (None,) and not self._spec.none_is_an_answer
        return Doubt.NO_ANSWER if fell_through else None

    def _doubt_without_oracle(self, args: Args, fault: Fault) -> Doubt | None:
        if throws.is_deliberate(fault, self._spec.solution.file) and not self._spec.shaped.contains(args):
            return Doubt.REJECTS_INPUT
        guessed = any(parameter.source in ("guess", "model") for parameter in self._spec.parameters)
        return Doubt.GUESSED_TYPE if guessed and fault.name in ("TypeError", "AttributeError") else None

    def _refuse_lost_name(self, fault: Fault) -> None:
        name, file = fault.undefined_name, self._spec.solution.file
        if name in _SITE_PACKAGES and (name != "_" or file.runs_as_javascript):
            why = (
                "is from a package that some sites supply and the sandbox does not have; "
                "keep to one file and the standard library"
            )
        elif name in self._spec.supplied_by_the_site or (name in ("readline", "print") and file.runs_as_javascript):
            why = "is supplied by the problem's site, and not here; define it in the file"
        elif name in self._lost_names:
            why = (
                "is set only by top-level code that reads input or calls the function, which is not run; "
                "pass it as a parameter"
            )
        else:
            return
        raise InvalidInput(f"{file.name}, line {fault.line}: {name} {why}")


def _length(answer: Value) -> int | None:
    if isinstance(answer, Oversized):
        return answer.length
    return len(answer) if isinstance(answer, Sized) else None
