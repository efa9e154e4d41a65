"""Having a model write an oracle, a checker or a validator, and testing what it wrote."""

from collections.abc import Callable, Sequence

from counterexample.v1 import events_pb2
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer
from counterexample_orchestrator.models import steps
from counterexample_orchestrator.models.asking import Asker
from counterexample_orchestrator.models.provider import NoAnswer
from counterexample_orchestrator.models.replay import MissingRecording
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles import comparing, model_programs, reference, validators
from counterexample_orchestrator.oracles.comparing import Allows
from counterexample_orchestrator.oracles.legality import Validator
from counterexample_orchestrator.oracles.model_programs import LoadedProgram, ModelProgramLoader
from counterexample_orchestrator.oracles.oracle_pair import OraclePair, accepted
from counterexample_orchestrator.oracles.prompts import Prompts
from counterexample_orchestrator.reporting.reporter import Reporter
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Args, Value

_EXAMPLES_QUOTED = 3


class OracleWriter:
    """Each method that returns a program raises NoAnswer if no reply passes its tests."""

    def __init__(self, asker: Asker, prompts: Prompts, loader: ModelProgramLoader, reporter: Reporter) -> None:
        # These are the answers of the oracles that failed, for the examples that they failed.
        self.dissent: list[tuple[Args, Value]] = []
        self.asker = asker
        self._prompts = prompts
        self._loader = loader
        self._reporter = reporter
        self.oracles, self.checkers, self._fast_oracles = (
            OraclePair[LoadedProgram](asker, prompts.problem, (first, second), prompt, reporter.record)
            for first, second, prompt in (
                (steps.ORACLE, steps.SECOND_ORACLE, prompts.oracle),
                (steps.CHECKER, steps.SECOND_CHECKER, prompts.checker),
                (steps.FAST_ORACLE, steps.SECOND_FAST_ORACLE, prompts.fast_oracle),
            )
        )

    def oracle(self, spec: Spec, allows: Allows, before_testing: Callable[[str], None], second: bool) -> LoadedProgram:
        """An oracle must reproduce the examples. `before_testing` sees its source, which may call for a checker."""

        def vet(reply: str, name: str) -> LoadedProgram:
            oracle = self._load_oracle(reply, name, spec)
            before_testing(oracle.source)
            self._reporter.step(events_pb2.STEP_WRITING_ORACLE)
            if wrong := model_programs.try_on_examples(oracle, spec, allows):
                oracle.close()
                self.dissent += [(example.args, gave.value) for example, gave in wrong if isinstance(gave, Answer)]
                conflicts = (reference.conflict(spec, example, gave, "the oracle") for example, gave in wrong)
                raise Flawed("; ".join(list(conflicts)[:_EXAMPLES_QUOTED]))
            return oracle

        self._reporter.step(events_pb2.STEP_WRITING_ORACLE)
        return self.oracles.write(vet, second=second)

    def fast_oracle(
        self, spec: Spec, allows: Allows, known: Sequence[tuple[Args, Value]], second: bool
    ) -> LoadedProgram:
        """A fast oracle must give the `known` answers, which are the brute force's."""

        def vet(reply: str, name: str) -> LoadedProgram:
            oracle = self._load_oracle(reply, name, spec)
            for (args, answer), outcome in zip(known, oracle.call_all([args for args, _ in known]), strict=True):
                if isinstance(outcome, Fault):
                    flaw = f"fails ({outcome})"
                elif comparing.differ(spec, answer, outcome.value) and not allows(args, outcome.value, answer):
                    flaw = f"gives {spec.value_text(outcome.value)}"
                else:
                    continue
                oracle.close()
                raise Flawed(f"{spec.call_text(args)} should be {spec.value_text(answer)}, but the oracle {flaw}")
            return oracle

        return self._fast_oracles.write(vet, second=second)

    def checker(self, spec: Spec, second: bool) -> LoadedProgram:
        if not model_programs.answered_examples(spec):
            raise NoAnswer("there is no example with an answer to test a checker on; add one to the statement")
        self._reporter.step(events_pb2.STEP_WRITING_CHECKER)
        return self.checkers.write(lambda reply, name: self._loader.checker(reply, name, spec), second=second)

    def validator(self, spec: Spec) -> Validator | None:
        """Without a validator, an input is legal only as far as the statement was read."""
        sentences = [*spec.statement.unread, *(promised.quote for promised in spec.statement.promises)]
        self._reporter.step(events_pb2.STEP_WRITING_VALIDATOR)
        dialogue = self.asker.open(steps.VALIDATOR, self._prompts.problem, self._prompts.validator(sentences))
        try:
            written = dialogue.conclude(lambda reply: validators.from_reply(self._loader, reply, spec, sentences))
        except (NoAnswer, MissingRecording) as error:
            self._reporter.setback("No model wrote a validator", str(error))
            return None
        self._reporter.record(accepted(steps.VALIDATOR.name, written))
        return written.is_legal

    def _load_oracle(self, reply: str, name: str, spec: Spec) -> LoadedProgram:
        oracle = self._loader.load(reply, name, self._prompts.function, len(spec.argument_names), spec)
        model_programs.refuse_constant(oracle)
        return oracle
