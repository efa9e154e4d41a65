"""Having a model write the oracles and the checkers, and seating those that pass."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from counterexample.v1 import events_pb2
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.events_pb2 import Event
from counterexample.v1.models_pb2 import Proposal
from counterexample_orchestrator.engine.programs.judge import Judge
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.models import steps
from counterexample_orchestrator.models.asking import Asker, Dialogue, NoGoodAnswer
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles import model_programs, reference, validators
from counterexample_orchestrator.oracles.legality import Validator
from counterexample_orchestrator.oracles.model_programs import LoadedProgram, ModelProgramLoader
from counterexample_orchestrator.oracles.prompts import Prompts
from counterexample_orchestrator.oracles.second_opinions import SecondOpinions
from counterexample_orchestrator.reporting import messages
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.runs.budget import Budget
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value
from counterexample_orchestrator.statement.text.answers import marks_several_answers

_EXAMPLES_QUOTED = 3


class OracleWriter:
    def __init__(
        self,
        asker: Asker,
        prompts: Prompts,
        loader: ModelProgramLoader,
        reporter: Reporter,
        budget: Budget,
        opinions: SecondOpinions,
    ) -> None:
        self.opinions, opinions.request = opinions, self._request
        # What the oracles that failed gave for the examples that they failed.
        self.dissent: list[tuple[Args, Value]] = []
        self._asker = asker
        self._prompts = prompts
        self.loader = loader
        self._reporter = reporter
        self._budget = budget
        self._first: Dialogue | None = None
        self._has_several_answers = False
        self._spec: Spec

    def begin_oracle(self) -> None:
        self._first = self._asker.open(steps.ORACLE, self._prompts.problem, self._prompts.oracle())

    def equip(self, spec: Spec, has_several_answers: bool) -> Spec:
        """The spec with the model's oracle as its reference, if one was begun and has passed."""
        self._spec, self._has_several_answers = spec, has_several_answers
        if self._first and not model_programs.answered_examples(spec) and self.opinions.unread_because:
            self.opinions.undecided = (
                pb.VERDICT_INCONCLUSIVE,
                f"no example could be read: {self.opinions.unread_because}",
            )
        elif self._first and not model_programs.answered_examples(spec):
            self.opinions.undecided = (
                pb.VERDICT_ORACLE_UNRELIABLE,
                "no example with an answer was found, so a model's oracle cannot be tested; add one to the "
                f"statement, as `{spec.solution.function.name}(…) -> …`, or pass --reference",
            )
        elif first := self._first:
            try:
                written = self._oracle(first, steps.ORACLE)
                written.close()  # the duel starts its own
                self._spec = replace(spec, reference=written.target, oracle_is_proposed=True)
            except NoAnswer as error:
                self.opinions.undecided = self.opinions.missing or _undecided("no oracle could be had", error)
        if has_several_answers and not (self.opinions.checkers or self.opinions.missing):
            with suppress(NoAnswer):
                self._first_checker()
        return self._spec

    def validator(self) -> Validator | None:
        """Without one, an input is legal only as far as the statement was read."""
        spec = self._spec
        sentences = [*spec.statement.unread, *(promised.quote for promised in spec.statement.promises)]
        self._reporter.step(events_pb2.STEP_WRITING_VALIDATOR)
        dialogue = self._asker.open(steps.VALIDATOR, self._prompts.problem, self._prompts.validator(sentences))
        try:
            written = dialogue.conclude(lambda reply: validators.from_reply(self.loader, reply, spec, sentences))
        except (NoAnswer, MissingRecording) as error:
            self._reporter.setback("No model wrote a validator", str(error))
            return None
        return self._accept(written, steps.VALIDATOR).is_legal

    def _request(self, needs_oracle: bool, is_wrong_answer: bool) -> None:
        """Second opinions are paid for only once there is something to confirm."""
        opinions, prompts = self.opinions, self._prompts
        if opinions.missing:
            return
        with self._budget.paused():
            pending = self._second_checker() if is_wrong_answer and self._lacks_second_checker else None
            if needs_oracle and self._spec.oracle_is_proposed and not opinions.second_oracle:
                second = self._asker.open(steps.SECOND_ORACLE, prompts.problem, prompts.oracle(second=True))
                self._seat("a second oracle", lambda: self._second_oracle(second))
            if is_wrong_answer and self._lacks_second_checker and not opinions.missing:
                dialogue = pending or self._second_checker()
                self._seat("a second checker", lambda: self._checker(dialogue, steps.SECOND_CHECKER))

    @property
    def _lacks_second_checker(self) -> bool:
        return len(self.opinions.checkers) == 1 and not self.opinions.has_users_checker

    def _seat(self, what: str, get: Callable[[], None]) -> None:
        try:
            get()
        except NoAnswer as error:
            self.opinions.leave_vacant(
                *_undecided(f"an answer looks wrong, but {what} could not be had to confirm it", error)
            )

    def _second_oracle(self, dialogue: Dialogue) -> None:
        self.opinions.second_oracle = self._oracle(dialogue, steps.SECOND_ORACLE)

    def _oracle(self, dialogue: Dialogue, step: steps.Step) -> LoadedProgram:
        spec, judge = self._spec, Judge(self._spec, frozenset(), self.opinions)

        def check(reply: str) -> LoadedProgram:
            written = self.loader.load(reply, step.name, self._prompts.function, len(spec.argument_names), spec)
            model_programs.refuse_constant(written)
            if (
                self._has_several_answers or marks_several_answers(written.target.file.text)
            ) and not self.opinions.checkers:
                self._first_checker()
                self._reporter.step(events_pb2.STEP_WRITING_ORACLE)
            if wrong := model_programs.try_on_examples(written, spec, judge.reproduces):
                written.close()
                self.dissent += [(example.args, gave.value) for example, gave in wrong if isinstance(gave, Answer)]
                raise Flawed(
                    "; ".join(reference.conflict(spec, *each, "the oracle") for each in wrong[:_EXAMPLES_QUOTED])
                )
            return written

        self._reporter.step(events_pb2.STEP_WRITING_ORACLE)
        return self._accept(dialogue.conclude(check), step)

    def _first_checker(self) -> None:
        try:
            if not model_programs.answered_examples(self._spec):
                raise NoAnswer("there is no example with an answer to test a checker on; add one to the statement")
            self._checker(
                self._asker.open(steps.CHECKER, self._prompts.problem, self._prompts.checker()), steps.CHECKER
            )
        except NoAnswer as error:
            self.opinions.leave_vacant(*_undecided("several answers can be right, and no checker could be had", error))
            raise

    def _second_checker(self) -> Dialogue:
        return self._asker.open(steps.SECOND_CHECKER, self._prompts.problem, self._prompts.checker(second=True))

    def _checker(self, dialogue: Dialogue, step: steps.Step) -> None:
        self._reporter.step(events_pb2.STEP_WRITING_CHECKER)
        written = dialogue.conclude(lambda reply: self.loader.checker(reply, step.name, self._spec))
        self.opinions.checkers.append(self._accept(written, step))

    def _accept(self, written: LoadedProgram, step: steps.Step) -> LoadedProgram:
        source = written.target.file.text.encode(errors="replace").decode()
        self._reporter.record(Event(accepted=Proposal(step=step.name, source=source)))
        return written


def _undecided(what: str, error: NoAnswer) -> tuple[pb.Verdict.ValueType, str]:
    if isinstance(error, NoGoodAnswer):
        remedy = "Check the statement's examples, use a stronger model, or pass --reference"
        return pb.VERDICT_ORACLE_UNRELIABLE, messages.text(f"{what}: {error}. {remedy}")
    return pb.VERDICT_INCONCLUSIVE, messages.text(f"{what}: {error}")
