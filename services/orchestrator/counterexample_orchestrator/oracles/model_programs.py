"""Programs that a model wrote. They run only in the jail, and are used only once they have passed their tests."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Protocol

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample_orchestrator import languages
from counterexample_orchestrator.execution import harnessing, outcomes, wire
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.outcomes import Answer, Outcome
from counterexample_orchestrator.execution.runner import Runner
from counterexample_orchestrator.languages.choice import choose_solution
from counterexample_orchestrator.models import replies
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles.comparing import Allows, reproduces
from counterexample_orchestrator.oracles.prompts import CHECKER_FUNCTION
from counterexample_orchestrator.search import order
from counterexample_orchestrator.search.corruptions import corruptions
from counterexample_orchestrator.spec.example import UNSTATED, Example
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import UNDEFINED, Args, Opaque, Value

_SHORTEST_LIMIT = 2.0  # the solution's limit may be far too tight for a brute force
_MOST_SLOW_EXAMPLES = 2
_MOST_CHECKED_EXAMPLES = 10
_TELLING_LENGTH = 3  # a literal this long does not equal an example's argument by chance


class Checker(Protocol):
    def accepts(self, args: Args, candidate: Value, known: Value) -> bool | None:
        """Returns None when the checker cannot tell."""


class LoadedProgram:
    def __init__(self, runner: Runner, seconds: float, spec: Spec | None = None) -> None:
        self.target = runner.code.target
        self.source = self.target.file.text
        self._arguments: Callable[[Args], Args] = spec.arguments if spec else tuple
        self._runner = runner
        self._seconds = seconds

    def call(self, args: Args) -> Outcome:
        try:
            return next(self.call_all([args]))
        except InvalidInput as error:
            return Fault(str(error))

    def call_all(self, inputs: Sequence[Args]) -> Iterator[Outcome]:
        requests = [wire.encode(self._arguments(args)) for args in inputs]
        return map(outcomes.read, self._runner.submit(requests, self._seconds))

    def accepts(self, args: Args, candidate: Value, known: Value) -> bool | None:
        if isinstance(candidate, Opaque):
            return False
        answers = (candidate, known)[: len(self.target.function.parameters) - len(self._arguments(args))]
        return self.says((*self._arguments(args), *(None if answer is UNDEFINED else answer for answer in answers)))

    def is_legal(self, args: Args) -> bool | None:
        return self.says(self._arguments(args))

    def says(self, arguments: Args) -> bool | None:
        """Calls a predicate with these very arguments. Returns None if it gives neither True nor False."""
        with suppress(InvalidInput, TypeError):  # A value that is too large, or not data, cannot be sent.
            verdict = outcomes.read(next(self._runner.submit([wire.encode(arguments)], self._seconds)))
            return verdict.value if isinstance(verdict, Answer) and type(verdict.value) is bool else None
        return None

    def close(self) -> None:
        self._runner.close()


class ModelProgramLoader:
    def __init__(self, backend: Backend, trust_code: bool, watch: Callable[[], None], stack: ExitStack) -> None:
        self._backend = backend
        self._trust_code = trust_code
        self._watch = watch
        self._stack = stack

    def load(self, reply: str, name: str, function: str, arguments: int, spec: Spec) -> LoadedProgram:
        """Raises Flawed."""
        try:
            module = languages.parse(TextFile(f"{name}.py", replies.python_code(reply, function)))
            target = choose_solution(module, function, None, "")
            if not target.function.required <= arguments <= len(target.function.parameters):
                raise Flawed(f"{function} must take {arguments} parameters")
            _refuse_copied_examples(module.file.text, spec)
            return self._start(target, spec)
        except InvalidInput as error:
            raise Flawed(str(error)) from None

    def users_checker(self, file: TextFile, spec: Spec) -> Checker:
        """The user's checker is trusted, like a reference, once it accepts the examples. Raises InvalidInput."""
        checker = self._function_checker(file, spec) or self._program_checker(file, spec)
        for args, answer, _ in answered_examples(spec)[:_MOST_CHECKED_EXAMPLES]:
            if checker.accepts(args, answer, answer) is not True:
                fault = "does not return True for" if isinstance(checker, LoadedProgram) else "does not accept"
                raise InvalidInput(f"{file.name} {fault} the example {spec.call_text(args)}")
        return checker

    def users_function(self, file: TextFile, name: str, spec: Spec) -> LoadedProgram:
        target = choose_solution(languages.parse(file), name, None, "")
        if len(target.function.parameters) != len(spec.argument_names):
            raise InvalidInput(f"{file.name}: it must define {name}({', '.join(spec.argument_names)})")
        return self._start(target, spec)

    def _function_checker(self, file: TextFile, spec: Spec) -> LoadedProgram | None:
        module = languages.parse(file) if file.language == "python" or file.runs_as_javascript else None
        takes_files = re.search(r"\bargv\b", file.text)
        if not module or not module.functions or (takes_files and CHECKER_FUNCTION not in module.functions):
            return None
        target = choose_solution(module, CHECKER_FUNCTION if CHECKER_FUNCTION in module.functions else "", None, "")
        if len(target.function.parameters) - len(spec.argument_names) in (1, 2) and not (
            takes_files and spec.calling.stdin
        ):
            return self._start(target, spec)
        if takes_files:
            return None
        names = ", ".join(spec.argument_names)
        raise InvalidInput(f"{file.name}: the checker must be check({names}, answer), or take a right answer too")

    def _program_checker(self, file: TextFile, spec: Spec) -> Checker:
        from counterexample_orchestrator.execution import user_programs
        from counterexample_orchestrator.oracles.users_programs import ProgramChecker

        tool = user_programs.Checker(self._backend, file, spec, self._trust_code, self._watch)
        return ProgramChecker(self._stack.enter_context(tool), spec)

    def _start(self, target: Target, spec: Spec) -> LoadedProgram:
        target = target._replace(is_plain=True)
        runner = Runner(
            self._backend,
            harnessing.harness(target, spec, self._trust_code),
            self._watch,
            patient=True,
        )
        self._stack.enter_context(runner).start()
        runner.await_load()
        return LoadedProgram(runner, max(spec.time_limit, _SHORTEST_LIMIT), spec)

    def checker(self, reply: str, name: str, spec: Spec) -> LoadedProgram:
        """A model's checker must accept each example's answer, and reject most corruptions of them. Raises Flawed."""
        checker = self.load(reply, name, CHECKER_FUNCTION, len(spec.argument_names) + 2, spec)
        accepted, tried = [], 0
        for args, answer, _ in answered_examples(spec)[:_MOST_CHECKED_EXAMPLES]:
            if checker.accepts(args, answer, answer) is not True:
                raise Flawed(f"the checker does not accept {spec.value_text(answer)} for {spec.call_text(args)}")
            for spoiled in corruptions(answer):
                tried += 1
                if checker.accepts(args, spoiled, answer) is not False:
                    accepted.append(f"{spec.value_text(spoiled)} for {spec.call_text(args)}")
        if 2 * len(accepted) >= tried:
            raise Flawed(f"the checker fails to reject most corrupted answers, such as {'; '.join(accepted[:3])}")
        return checker


def answered_examples(spec: Spec) -> list[Example]:
    """Returns the legal examples that state an answer, smallest first."""
    examples = (
        example for example in spec.examples if example.expected is not UNSTATED and spec.allowed.contains(example.args)
    )
    return sorted(examples, key=lambda example: order.rank(example.args))


def try_on_examples(oracle: LoadedProgram, spec: Spec, allows: Allows) -> list[tuple[Example, Outcome]]:
    """Returns the examples that the oracle gets wrong.

    Being slow on some is no fault in a brute force; on all, it is.
    """
    wrong: list[tuple[Example, Outcome]] = []
    slow: list[tuple[Example, Outcome]] = []
    examples = answered_examples(spec)
    for done, example in enumerate(examples, 1):
        outcome = oracle.call(example.args)
        if isinstance(outcome, Fault) and outcome.resource:
            slow.append((example, outcome))
        elif not (isinstance(outcome, Answer) and reproduces(spec, example, outcome.value, allows)):
            wrong.append((example, outcome))
        if len(slow) == _MOST_SLOW_EXAMPLES or done == len(examples):
            return slow if len(slow) == done else wrong
    return wrong


def refuse_constant(oracle: LoadedProgram) -> None:
    """`return True` reproduces any examples whose answer is True."""
    function = oracle.target.function
    if function.parameters and function.mentions.isdisjoint(parameter.name for parameter in function.parameters):
        raise Flawed("the oracle ignores its arguments")


def _refuse_copied_examples(source: str, spec: Spec) -> None:
    """Code that looks its examples up would reproduce them, and be wrong on all else.

    `op == "add"` is no such thing. It takes a whole list, or every argument of several with a word among them.
    """
    compared: list[Value] = []
    functions = [statement for statement in parse_module(source).body if isinstance(statement, ast.FunctionDef)]
    for node in (part for function in functions for part in ast.walk(function)):
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq):
            for side in (node.left, *node.comparators):
                with suppress(ValueError, TypeError):
                    compared.append(ast.literal_eval(side))
    for args, *_ in spec.examples:
        telling = [value for value in args if isinstance(value, list | str) and len(value) >= _TELLING_LENGTH]
        is_pinned = len(args) > 1 and all(value in compared for value in args)
        if any(value in compared and (is_pinned or type(value) is list) for value in telling):
            raise Flawed(f"the code compares its input with an example's, {spec.call_text(args)}")
