"""What a function with no old version is held to: its docstring's examples, and oracles written from the docstring."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from counterexample.digests import digest
from counterexample.v1.models_pb2 import Prompt
from counterexample_orchestrator.engine.loop import Claim
from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import Example
from counterexample_orchestrator.jobs.review.comparing.confirm import LIMIT, Failure
from counterexample_orchestrator.jobs.review.comparing.function_pair import Callee, CallResults, FunctionPair
from counterexample_orchestrator.jobs.review.comparing.results import Outcome
from counterexample_orchestrator.jobs.review.jails import CallLimits, NotLoaded
from counterexample_orchestrator.jobs.review.preparing import Prepared
from counterexample_orchestrator.languages import fences
from counterexample_orchestrator.models import steps
from counterexample_orchestrator.models.prompting import data, prompt
from counterexample_orchestrator.oracles.oracle_pair import OraclePair
from counterexample_orchestrator.runs.run import Run

if TYPE_CHECKING:  # it loads pydantic
    from counterexample_orchestrator.models.asking import Asker

_LONGEST_TEXT = 20_000
_LIMITS = CallLimits(LIMIT, 2 * LIMIT)
_APPROACHES = (
    "Follow the documentation step by step, with no clever algorithm.",
    "First list for yourself the edge cases that the wording settles, and those that it leaves open.",
)


def stated_trials(
    pair: FunctionPair, callee: Callee, examples: Sequence[Example], *, in_second_jail: bool = False
) -> Iterator[CallResults]:
    """Yields each example's stated result, beside what `callee` gives."""
    for example in examples:
        if example.expected:
            stated = pair.function.jail.call(pair.function.target, [("", example.expected.text)], _LIMITS)()
            given = pair.submit(callee, [example.texts], _LIMITS, in_second_jail=in_second_jail)()
            yield from map(partial(CallResults, example.texts), stated, given)


def broken_example(prepared: Prepared) -> tuple[Claim[Failure] | None, int]:
    """Returns a docstring example that fails, and how many were checked. A method's may rest on earlier calls."""
    pair, calling = prepared.against_itself(), prepared.calling
    examples = [example for example in calling.examples if example.is_documented and not calling.has_receiver]
    examples = [example for example in examples if example.expected and not _has_float(example.expected)]
    for example in examples:
        for found in filter(None, map(pair.difference, stated_trials(pair, pair.function, [example]))):
            if found in map(pair.difference, stated_trials(pair, pair.function, [example], in_second_jail=True)):
                return Claim(Failure(example.texts, found, example.args)), len(examples)
    return None, len(examples)


def _has_float(term: Term) -> bool:
    """A docstring may have rounded a float."""
    return type(term.value) is float or any(map(_has_float, term.parts))


class _Written(NamedTuple):
    source: str
    pair: FunctionPair


class DocstringOracles:
    def __init__(self, prepared: Prepared, asker: "Asker", run: Run) -> None:
        """The first oracle is asked for at once."""
        new = prepared.subject.new
        # The second oracle has disagreed with the first this often.
        self.dissents = 0
        self._prepared = prepared
        self._material = (
            data("heading", f"{new.name}\n{new.heading}"[:_LONGEST_TEXT]),
            data("documentation", new.documentation[:_LONGEST_TEXT]),
            data("types", prepared.copy.version.declarations(new)[:_LONGEST_TEXT]),
        )
        both, label = (steps.ORACLE, steps.SECOND_ORACLE), f" for {prepared.subject.key}"
        self._oracles = OraclePair[_Written](asker, digest(*self._material), both, self._prompt, run.record, label)
        self._oracles.begin()
        self._second: FunctionPair | None = None

    def first(self) -> str:
        """Returns the first oracle's source. Raises NoAnswer."""
        return self._oracles.write(self._vet).source

    def upholds(self, call: CallResults) -> bool:
        """Says whether the second oracle gives what the first did. Raises NoAnswer."""
        pair = self._second = self._second or self._oracles.write(self._vet, second=True).pair
        agrees = any(
            Outcome.read(result[0]).state == "returned" and pair.agree(call.texts, call.expected, result)
            for result in pair.submit(pair.oracle, [call.texts], _LIMITS)()
        )
        self.dissents += not agrees
        return agrees

    def _prompt(self, second: bool) -> Prompt:
        is_python = self._prepared.subject.language == "python"
        has_receiver = self._prepared.calling.has_receiver
        return prompt(
            "review_oracle",
            *self._material,
            approach=_APPROACHES[second],
            language="Python" if is_python else "plain JavaScript, with no types, imports or exports,",
            receiver=", the object first" if has_receiver else ", without any `self` or `cls`" * is_python,
        )

    def _vet(self, reply: str, _step: str) -> _Written:
        """An oracle must give the results that the docstring and the project's tests state."""
        from counterexample_orchestrator.models.replies import Flawed, without_reasoning

        blocks = [block.body for block in fences.blocks(without_reasoning(reply)) if "oracle" in block.body]
        if not blocks:
            raise Flawed("it has no fenced block that defines `oracle`")
        pair, calling = self._prepared.pair(blocks[-1]), self._prepared.calling
        try:
            pair.submit(pair.oracle, [], _LIMITS)()
            for example in () if calling.has_receiver else calling.examples:
                for trial in stated_trials(pair, pair.oracle, [example]):
                    stated, given = Outcome.read(trial.expected[0]), Outcome.read(trial.actual[0])
                    # It may well decline what only a test settles.
                    is_judged = stated.state == "returned" and (given.state == "returned" or example.is_documented)
                    if is_judged and not pair.agree(trial.texts, trial.expected, trial.actual):
                        call, language = calling.script(trial.texts, pair.oracle.form, ())[1], calling.language
                        raise Flawed(f"{call} should give {stated.told(language)}, not {given.told(language)}"[:2000])
        except NotLoaded as error:
            raise Flawed(f"it fails as it loads: {error}") from None
        return _Written(blocks[-1], pair)
