"""Validators that are Python functions: the user's, or one that a model wrote and that has passed its tests."""

import ast
from collections.abc import Sequence
from contextlib import suppress

from counterexample.errors import InvalidInput
from counterexample.python_syntax import parse_module
from counterexample_orchestrator.models.replies import Flawed
from counterexample_orchestrator.oracles.model_programs import LoadedProgram, ModelProgramLoader
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.spec import VALIDATOR_FUNCTION, Spec
from counterexample_orchestrator.spec.values import Args, Value, render

_MOST_EXAMPLES = 10
_MOST_NEAR_MISSES = 4


def of_the_user(loader: ModelProgramLoader, file: TextFile, spec: Spec) -> LoadedProgram:
    """Raises InvalidInput unless it accepts the examples."""
    validator = loader.users_function(file, VALIDATOR_FUNCTION, spec)
    if refused := _refused_example(validator, spec):
        raise InvalidInput(f"{file.name}: {VALIDATOR_FUNCTION} does not return True for the example {refused}")
    return validator


def from_reply(loader: ModelProgramLoader, reply: str, spec: Spec, sentences: Sequence[str]) -> LoadedProgram:
    """A validator must accept every example, and reject its own near misses of each of the `sentences`.

    Raises Flawed.
    """
    validator = loader.load(reply, "validator", VALIDATOR_FUNCTION, len(spec.argument_names), spec)
    if refused := _refused_example(validator, spec):
        raise Flawed(f"{VALIDATOR_FUNCTION} does not return True for the example {refused}")
    near_misses = _near_misses(validator.source)
    for number, sentence in enumerate(sentences, 1):
        if not isinstance(near_misses.get(number), list):
            raise Flawed(f"NEAR_MISSES has no list for sentence {number}, {sentence[:100]!r}")
        for given in near_misses[number][:_MOST_NEAR_MISSES]:
            if validator.says(_arguments(given, number, spec)) is not False:
                shown = render(given, "python")
                raise Flawed(f"{VALIDATOR_FUNCTION} does not return False for {shown}, which breaks sentence {number}")
    return validator


def _refused_example(validator: LoadedProgram, spec: Spec) -> str:
    examples = [example.args for example in spec.examples if spec.allowed.contains(example.args)][:_MOST_EXAMPLES]
    return next((spec.call_text(args) for args in examples if validator.is_legal(args) is not True), "")


def _near_misses(source: str) -> dict[Value, Value]:
    for statement in parse_module(source).body:
        match statement:
            case ast.Assign([ast.Name("NEAR_MISSES")], value):
                with suppress(ValueError, TypeError):
                    if isinstance(found := ast.literal_eval(value), dict):
                        return found
    raise Flawed("NEAR_MISSES must be a dict of plain literals, at the top level")


def _arguments(given: Value, number: int, spec: Spec) -> Args:
    """A miss of the wrong type is rejected for that alone, and would test nothing."""
    types = [domains.TEXT] if spec.calling.stdin else [parameter.domain for parameter in spec.parameters]
    if not (isinstance(given, list | tuple) and len(given) == len(types)):
        raise Flawed(f"each near miss of sentence {number} must be a list of the {len(types)} arguments")
    pairs = zip(given, types, strict=True)
    if any(
        isinstance(domain, domains.Sequences) != isinstance(value, list | tuple | str | set | dict)
        for value, domain in pairs
    ):
        raise Flawed(f"a near miss of sentence {number} has an argument of the wrong type")
    return tuple(given)
